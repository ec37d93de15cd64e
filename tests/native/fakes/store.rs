//! Storage that several tabs can share.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::{Rc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{Lock, Store, StoreError};
use tokio::time::sleep;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// Only writes fail.
    Full,
    Forbidden,
    /// Calls wait until the trouble is over.
    Silent,
}

#[derive(Default)]
pub struct Disk {
    pub records: RefCell<BTreeMap<String, String>>,
    pub trouble: Cell<Option<Trouble>>,
    pub latency: Cell<Duration>,
    pub writes: Cell<u32>,
    locks: RefCell<HashMap<String, Weak<()>>>,
}

#[derive(Clone, Default)]
pub struct FakeStore {
    pub disk: Rc<Disk>,
    /// Through this handle or its clones.
    pub has_met_trouble: Rc<Cell<bool>>,
}

impl FakeStore {
    pub fn keys_with(&self, prefix: &str) -> Vec<String> {
        self.disk.records.borrow().keys().filter(|key| key.starts_with(prefix)).cloned().collect()
    }

    /// The effect comes halfway through, so a crash may fall on either side of it.
    async fn call<T>(&self, needs_room: bool, effect: impl FnOnce(&Disk) -> T) -> Result<T, StoreError> {
        self.pause().await;
        while let Some(trouble) = self.disk.trouble.get().filter(|&it| needs_room || it != Trouble::Full) {
            self.has_met_trouble.set(true);
            if trouble != Trouble::Silent {
                return Err(StoreError::Browser(format!("it is {trouble:?}")));
            }
            sleep(Duration::from_secs(1)).await;
        }
        let value = effect(&self.disk);
        self.pause().await;
        Ok(value)
    }

    async fn pause(&self) {
        if !self.disk.latency.get().is_zero() {
            sleep(self.disk.latency.get() / 2).await;
        }
    }
}

#[async_trait(?Send)]
impl Store for FakeStore {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.call(false, |_| self.keys_with(prefix)).await
    }

    async fn read(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.call(false, |disk| disk.records.borrow().get(key).cloned()).await
    }

    async fn write(&self, key: &str, value: &str) -> Result<(), StoreError> {
        assert!(
            key.len() < 64 && key.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-')),
            "{key}"
        );
        self.disk.writes.set(self.disk.writes.get() + 1);
        self.call(true, |disk| drop(disk.records.borrow_mut().insert(key.into(), value.into()))).await
    }

    async fn remove(&self, key: &str) -> Result<(), StoreError> {
        self.call(false, |disk| drop(disk.records.borrow_mut().remove(key))).await
    }

    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, StoreError> {
        let take = |disk: &Disk| {
            let (mut locks, lock) = (disk.locks.borrow_mut(), Rc::new(()));
            let holder = locks.entry(name.into()).or_default();
            (holder.strong_count() == 0).then(|| {
                *holder = Rc::downgrade(&lock);
                Box::new(lock) as Lock
            })
        };
        self.call(false, take).await
    }
}
