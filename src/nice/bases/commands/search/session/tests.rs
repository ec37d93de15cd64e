use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt_client::native::Folder;
use lendwatt_devices::{Backend, Choice};
use lendwatt_engine::{
    Batch, Batching, Device, DeviceOpener, DeviceSlot, Fault, Identity, Kernel, Outcome, Work,
};
use lendwatt_nice::{Base, Mode, Span};
use tempfile::TempDir;

use super::*;
use crate::Part;
use crate::file::Collection;
use crate::merge::Merged;
use crate::testing::subject;

/// It puts counts in the wrong bins, which no check sees. Once some are on the disk, it loses one, which shows.
#[derive(Clone)]
struct WorseningCard {
    file: PathBuf,
    launches: Rc<Cell<u32>>,
}

#[async_trait(?Send)]
impl Device<Span> for WorseningCard {
    fn identity(&self) -> Identity {
        Identity { place: Some("1".into()), ..Identity::new("vulkan", "Card") }
    }

    fn batching(&self) -> Batching {
        Batching { unit: 1000, max_size: 1000, batches_per_launch: 1, flights: 1 }
    }

    fn kernels(&self, _: Base) -> Result<Vec<&'static str>, Fault> {
        Ok(vec!["plain"])
    }

    async fn load(&self, _: Base, _: &'static str) -> Result<Rc<dyn Kernel<Span>>, Fault> {
        Ok(Rc::new(self.clone()))
    }
}

impl Kernel<Span> for WorseningCard {
    fn launch(&self, batches: &[Batch<Span>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<Span>>, Fault>> {
        let mut outcomes =
            Vec::from_iter(batches.iter().map(|it| Outcome::<Span>::complete(it.work.search_plainly())));
        let launches = self.launches.replace(self.launches.get() + 1);
        let bins = &mut outcomes[0].findings.bins;
        // The first launch is the self-test.
        if launches > 0 {
            bins.swap(9, 10);
        }
        bins[9] += u64::from(launches == 5);
        let file = self.file.clone();
        let outcomes = async move {
            while launches == 5 && !fs::read_to_string(&file).unwrap().contains("Card at 1") {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(outcomes)
        };
        outcomes.boxed_local()
    }
}

/// Gives whether the part was done, and what the folder then shows.
async fn search_base_17(folder: &TempDir, has_cpu: bool) -> (bool, Merged) {
    let parts = folder.path().join("parts");
    let file = PartFile::open(&parts, subject(17, Mode::Detailed), Part::WHOLE).unwrap();
    let path = file.path().to_owned();
    let card = WorseningCard { file: path.clone(), launches: Rc::default() };
    let mut groups = vec![vec![DeviceSlot::Gpu(vec![DeviceOpener::new("Card", move || {
        std::future::ready(Ok(card.clone()))
    })])]];
    if has_cpu {
        groups.extend(Choice { backend: Backend::Cpu, threads: Some(1), ..Choice::default() }.groups());
    }
    let engine = lendwatt_offline::new_engine();
    let commands = watch::Sender::new(Command::Run);
    let run = Run::new(&engine, commands.subscribe());
    let store = Folder::new(&folder.path().join("data"));
    let is_done = Session::new(&run, file, &store).search(groups, None, &|_| {}).await;

    assert!(!fs::read_to_string(path).unwrap().contains("Card"));
    let collection = Collection::read(&[parts]).unwrap();
    assert_eq!(collection.failures.len(), 1);
    (is_done, Merged::all_of(collection.searches().next().unwrap()).unwrap().remove(0))
}

#[tokio::test]
async fn what_a_card_wrote_before_it_failed_is_searched_again() {
    let (is_done, merged) = search_base_17(&TempDir::new().unwrap(), true).await;
    assert!(is_done);
    let subject = merged.subject();
    let truth = Span::of(subject, &subject.positions()).unwrap().search_plainly();
    assert_eq!(merged.methods[0].1.counts, Vec::from_iter(truth.bins.into_iter().map(u128::from)));
    assert_eq!(Vec::from_iter(merged.finds), truth.listed);
}

#[tokio::test]
async fn it_is_withdrawn_even_if_no_device_is_left() {
    let (is_done, merged) = search_base_17(&TempDir::new().unwrap(), false).await;
    assert!(!is_done);
    assert_eq!(merged.searched(), 0);
}
