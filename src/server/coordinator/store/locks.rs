//! The locks by which programs share a data folder. Each is held until its file is closed.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use lendwatt_nice::wire::DATABASE_FILE;

const FOLDER_LOCK: &str = "coordinator.lock";
const OPENING_LOCK: &str = "coordinator.opening.lock";
const MAX_WAIT: Duration = Duration::from_secs(15);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
#[error("another program is still checking or upgrading {DATABASE_FILE}. Try again once it has started")]
pub struct BeingOpened;

/// Not yet locked. The programs that have the database open share it.
pub fn folder_lock(folder: &Path) -> Result<File> {
    open(&folder.join(FOLDER_LOCK))
}

/// Programs open the database one at a time. To one of them, files that another is making, upgrading or giving a
/// log would seem lost, or locked.
pub fn wait_for_turn(folder: &Path) -> Result<File> {
    let lock = open(&folder.join(OPENING_LOCK))?;
    let began = Instant::now();
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) if began.elapsed() < MAX_WAIT => std::thread::sleep(RETRY_INTERVAL),
            Err(TryLockError::WouldBlock) => bail!(BeingOpened),
            Err(TryLockError::Error(why)) => return Err(why.into()),
        }
    }
}

fn open(file: &Path) -> Result<File> {
    Ok(File::options().create(true).truncate(false).read(true).write(true).open(file)?)
}

#[cfg(test)]
mod tests {
    use super::super::{Inspection, Store, is_locked};
    use super::*;

    #[test]
    fn a_program_gives_up_on_one_that_never_finishes_opening() {
        let folder = tempfile::tempdir().unwrap();
        let _turn = wait_for_turn(folder.path()).unwrap();
        let refusal = Store::open(folder.path(), Inspection::None).err().unwrap();
        assert!(refusal.is::<BeingOpened>() && is_locked(&refusal), "{refusal:#}");
        assert!(!folder.path().join(DATABASE_FILE).exists());
    }
}
