//! The GPUs that a run has open, so that its kinds of work need not each open their own.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use lendwatt_engine::Fault;
use tokio::sync::Mutex;

use super::card_api::CardApi;

/// Locked while the GPU is being opened.
type Entry = Rc<Mutex<Option<Weak<dyn Any>>>>;

/// It keeps none open: a GPU is closed when its last user lets go.
#[derive(Clone, Default)]
pub struct OpenGpus(Rc<RefCell<Vec<(CardApi, Entry)>>>);

impl OpenGpus {
    pub async fn share_or_open<Gpu: 'static>(
        &self,
        api: &CardApi,
        open: impl Future<Output = Result<Gpu, Fault>>,
    ) -> Result<Rc<Gpu>, Fault> {
        let entry = self.entry(api);
        let mut entry = entry.lock().await;
        if let Some(gpu) = entry.as_ref().and_then(|gpu| gpu.upgrade()?.downcast().ok()) {
            return Ok(gpu);
        }
        let gpu = Rc::new(open.await?);
        *entry = Some(Rc::<Gpu>::downgrade(&gpu));
        Ok(gpu)
    }

    fn entry(&self, api: &CardApi) -> Entry {
        let mut entries = self.0.borrow_mut();
        if let Some((_, entry)) = entries.iter().find(|(known, _)| known == api) {
            return entry.clone();
        }
        let entry = Entry::default();
        entries.push((api.clone(), entry.clone()));
        entry
    }
}
