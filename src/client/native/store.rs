//! Records as files, one for each key.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use atomic_write_file::AtomicWriteFile;
use backon::{BlockingRetryable, ConstantBuilder};
use tokio::sync::Mutex;

use crate::{Lock, Store, StoreError};

/// No write takes this long, so a temporary file of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub struct Folder {
    records: PathBuf,
    locks: PathBuf,
    /// A task goes on after its caller has stopped waiting, and must not complete after a later one for the same
    /// key. So each key has a lane, in which tasks take turns.
    lanes: [Arc<Mutex<()>>; 32],
    hasher: RandomState,
}

impl Folder {
    /// Nothing is made on disk until it is needed.
    pub fn new(data: &Path) -> Self {
        let (records, locks) = (data.join("records"), data.join("locks"));
        Self { records, locks, lanes: Default::default(), hasher: RandomState::new() }
    }

    /// Off the engine's thread, which must keep the devices fed while the disk is waited for.
    async fn with_file<T: Send + 'static>(
        &self,
        folder: &Path,
        name: &str,
        task: impl Fn(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let lane = self.hasher.hash_one(name) as usize % self.lanes.len();
        let turn = self.lanes[lane].clone().lock_owned().await;
        let path = folder.join(name);
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            once_free(|| task(&path))
        });
        done.await
            .unwrap_or_else(|panic| Err(panic.into()))
            .map_err(|why| StoreError::File(folder.into(), why))
    }
}

#[async_trait(?Send)]
impl Store for Folder {
    async fn keys(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        let mut keys = self.with_file(&self.records, "", list).await?;
        keys.retain(|key| key.starts_with(prefix));
        keys.sort();
        Ok(keys)
    }

    /// A damaged record is for its reader to judge, and no fault of the storage.
    async fn read(&self, key: &str) -> Result<Option<String>, StoreError> {
        let bytes = self.with_file(&self.records, key, |path| if_present(fs::read(path))).await?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    async fn write(&self, key: &str, value: &str) -> Result<(), StoreError> {
        let value = value.to_owned();
        let write = move |path: &Path| {
            make_folder_for(path)?;
            let mut file = AtomicWriteFile::open(path)?;
            file.write_all(value.as_bytes())?;
            file.commit()
        };
        self.with_file(&self.records, key, write).await
    }

    async fn remove(&self, key: &str) -> Result<(), StoreError> {
        self.with_file(&self.records, key, |path| if_present(fs::remove_file(path)).map(drop)).await
    }

    /// The file stays for good: were it removed, two processes could each lock a file of that name.
    async fn try_lock(&self, name: &str) -> Result<Option<Lock>, StoreError> {
        let lock = |path: &Path| {
            make_folder_for(path)?;
            let file = File::create(path)?;
            match file.try_lock() {
                Ok(()) => Ok(Some(file)),
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        Ok(self.with_file(&self.locks, name, lock).await?.map(|file| Box::new(file) as Lock))
    }
}

/// On Windows a virus scanner or an indexer opens each new file for a moment, and nothing can replace it meanwhile.
pub fn once_free<T>(task: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    let is_held = |error: &io::Error| {
        cfg!(windows)
            && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
    };
    let tries = ConstantBuilder::new().with_delay(Duration::from_millis(50)).with_max_times(80);
    task.retry(tries).sleep(std::thread::sleep).when(is_held).call()
}

/// Temporary files, whose names begin with a dot, are left out, and abandoned ones are swept up.
fn list(folder: &Path) -> io::Result<Vec<String>> {
    let mut keys = Vec::new();
    for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        match entry.file_name().into_string() {
            Ok(key) if !key.starts_with('.') => keys.push(key),
            Ok(_) if age() > Some(ABANDONED_AFTER) => drop(fs::remove_file(entry.path())),
            _ => {}
        }
    }
    Ok(keys)
}

fn make_folder_for(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn records_are_listed_without_what_a_killed_writer_left() {
        let data = tempfile::tempdir().unwrap();
        let store = Folder::new(&data.path().join("not yet made"));
        assert_eq!((store.keys("").await.unwrap(), store.read("a").await.unwrap()), (vec![], None));
        for (key, value) in [("a.2", "old"), ("a.2", "néw"), ("a.1", ""), ("a.3", ""), ("b", "")] {
            store.write(key, value).await.unwrap();
        }
        assert!(store.remove("a.3").await.is_ok() && store.remove("a.3").await.is_ok());
        let [old, fresh] = [".a.1.old", ".a.1.fresh"].map(|name| store.records.join(name));
        File::create(&old).unwrap().set_modified(SystemTime::now() - 2 * ABANDONED_AFTER).unwrap();
        File::create(&fresh).unwrap();

        assert_eq!(store.keys("a.").await.unwrap(), ["a.1", "a.2"]);
        assert_eq!(store.keys("").await.unwrap().len(), 3);
        assert_eq!(store.read("a.2").await.unwrap().unwrap(), "néw");
        assert_eq!((old.exists(), fresh.exists()), (false, true));
    }

    #[tokio::test]
    async fn an_abandoned_write_does_not_bring_a_removed_record_back() {
        let data = tempfile::tempdir().unwrap();
        let store = Folder::new(data.path());
        store.write("a", &"x".repeat(1 << 20)).now_or_never();
        store.remove("a").await.unwrap();
        assert_eq!(fs::read_dir(&store.records).unwrap().count(), 0);
    }

    #[tokio::test]
    async fn a_lock_has_one_holder_at_a_time() {
        let data = tempfile::tempdir().unwrap();
        let (first, second) = (Folder::new(data.path()), Folder::new(data.path()));
        let held = first.try_lock("a").await.unwrap().unwrap();
        assert!(
            second.try_lock("a").await.unwrap().is_none() && first.try_lock("a").await.unwrap().is_none()
        );
        assert!(second.try_lock("b").await.unwrap().is_some());
        drop(held);
        assert!(second.try_lock("a").await.unwrap().is_some());
    }
}
