//! Opening the database: to serve from it, or only to read it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use lendwatt_nice::wire::DATABASE_FILE;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode};

use super::super::now;
use super::{Store, journal, locks, upgrade};

const LOG_HEADER_SIZE: u64 = 32;
/// Where a database's header says whether it uses a write-ahead log, and what it has there if not.
const LOG_FLAG_OFFSET: usize = 18;
const WITHOUT_LOG: u8 = 1;
const USE_LOG: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

/// How hard to look for damage.
#[derive(Clone, Copy)]
pub enum Inspection {
    None,
    /// Every page must be sound.
    Quick,
    /// Every index must also match its table, which takes a few times longer.
    Full,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Damage(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "{DATABASE_FILE} must be upgraded, but another program has it open. If that is a server of an earlier release, \
     stop it and try again"
)]
struct OldAndInUse;

impl Store {
    pub fn open(folder: &Path, inspection: Inspection) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let _turn = locks::wait_for_turn(folder)?;
        let folder_lock = locks::folder_lock(folder)?;
        folder_lock.lock_shared()?;
        Ok(Self { folder_lock: Some(folder_lock), ..Self::open_files(folder, inspection)? })
    }

    fn open_files(folder: &Path, inspection: Inspection) -> Result<Self> {
        let file = folder.join(DATABASE_FILE);
        warn_if_lost(&file, &folder.join(journal::FILE));
        set_foreign_log_aside(&file)?;
        let open = || {
            let mut db = Connection::open(&file)?;
            inspect(&db, &file, inspection)?;
            if upgrade::is_due(&db)? {
                upgrade_alone(db)?;
                db = Connection::open(&file)?;
            }
            db.execute_batch(USE_LOG)?;
            Self::prepare(db, &uri(&folder.join(journal::FILE))?)
        };
        open().map_err(name_the_cure)
    }

    /// Lets `task` write to a database that exists, which a server may be using.
    pub fn change<T>(folder: &Path, task: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        database_in(folder)?;
        let mut store = Self::open(folder, Inspection::None)?;
        let outcome = task(&mut store);
        store.leave_like_a_backup();
        outcome
    }

    /// People copy a stopped server's file as their backup, so the last program to close it marks it as using no
    /// log: see [`has_foreign_log`]. If that fails, as on a full disk, the database is as whole as before.
    pub(super) fn leave_like_a_backup(self) {
        let Some(folder_lock) = &self.folder_lock else { return };
        // Under wine this reports an error though it has worked.
        let _ = folder_lock.unlock();
        if folder_lock.try_lock().is_ok() {
            let _ = stop_using_log(&self.db);
        }
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?, ":memory:")
    }

    pub(in crate::coordinator) fn prepare(mut db: Connection, journal_uri: &str) -> Result<Self> {
        db.execute_batch("PRAGMA foreign_keys = ON")?;
        upgrade::run(&mut db)?;
        let mut store = Self::around(db)?;
        store.attach_journal(journal_uri)?;
        store.adopt_policy(store.policy)?;
        Ok(store)
    }

    /// Shows `task` the database as of one moment, and writes nothing. An older format is upgraded in memory.
    pub fn read<T>(folder: &Path, task: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let outcome = read_file(&database_in(folder)?, |db| {
            if upgrade::version_of(&db)? == upgrade::VERSION {
                db.execute_batch("BEGIN")?;
                return task(&Self::around(db)?);
            }
            let place = format!("file:copy-{}?mode=memory&cache=shared", getrandom::u64()?);
            let copy = Connection::open(&place)?;
            copy.execute_batch("PRAGMA temp_store = MEMORY")?;
            db.execute("VACUUM INTO ?1", [&place])?;
            let mut store = Self::prepare(copy, ":memory:")?;
            while store.do_chore(now())? {}
            task(&store)
        });
        outcome.map_err(name_the_cure)
    }
}

fn upgrade_alone(mut db: Connection) -> Result<()> {
    db.execute_batch(USE_LOG)?;
    lock_others_out(&db).map_err(|why| if is_locked(&why) { OldAndInUse.into() } else { why })?;
    upgrade::run(&mut db)
}

fn warn_if_lost(file: &Path, journal: &Path) {
    let state = match file.metadata() {
        Ok(found) if found.len() == 0 => "empty",
        Err(_) if journal.exists() => "gone",
        _ => return,
    };
    tracing::warn!(
        "{DATABASE_FILE} is {state}, so the search begins afresh. If it had results, restore a backup."
    );
}

/// Until `db` is closed. It also notices a server of an earlier release, which takes no lock on the folder, and would
/// go on writing its own format.
pub(super) fn lock_others_out(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA main.locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")?)
}

/// Moves the log into the database's own file. This fails at once if there is any other connection.
pub(super) fn stop_using_log(db: &Connection) -> Result<()> {
    db.busy_timeout(Duration::ZERO)?;
    Ok(db.execute_batch("PRAGMA main.journal_mode = DELETE")?)
}

pub(super) fn database_in(folder: &Path) -> Result<PathBuf> {
    let file = folder.join(DATABASE_FILE);
    ensure!(
        file.is_file(),
        "{} has no {DATABASE_FILE}. Give the server's folder with --data",
        folder.display()
    );
    Ok(file)
}

/// One of the files that SQLite keeps beside a database, such as `-wal`.
pub(super) fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn uri(file: &Path) -> Result<String> {
    let path = std::path::absolute(file)?;
    Ok(format!("file:{}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC)))
}

/// Makes no file and changes none, so it works on a full disk. Even a plain read-only connection would make two.
pub(super) fn read_file<T>(file: &Path, task: impl FnOnce(Connection) -> Result<T>) -> Result<T> {
    let open = |how: &str| -> Result<Connection> {
        let db = Connection::open(format!("{}?mode=ro&{how}", uri(file)?))?;
        db.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(db)
    };
    // A kill can leave a log of only its header. It holds no change, and SQLite cannot read it without writing.
    let needs_log = beside(file, "-wal").metadata().is_ok_and(|log| log.len() != LOG_HEADER_SIZE);
    if needs_log && !has_foreign_log(file)? {
        return task(open(if beside(file, "-shm").exists() { "readonly_shm=1" } else { "" })?);
    }
    // The file is whole by itself. This takes no lock, so a program that writes to it meanwhile is noticed afterwards.
    let modified = file.metadata()?.modified()?;
    let outcome = task(open("immutable=1")?);
    ensure!(
        file.metadata()?.modified()? == modified,
        "{} changed while it was read. Try again",
        file.display()
    );
    outcome
}

fn has_log(file: &Path) -> bool {
    beside(file, "-wal").metadata().is_ok_and(|log| log.len() > 0)
}

/// A backup uses no log until it is served from. So a log beside one was left by the database that it was copied
/// over, and SQLite would mix the two.
fn has_foreign_log(file: &Path) -> Result<bool> {
    if !has_log(file) || !file.exists() {
        return Ok(false);
    }
    let mut header = Vec::new();
    File::open(file)?.take(LOG_FLAG_OFFSET as u64 + 1).read_to_end(&mut header)?;
    Ok(header.get(LOG_FLAG_OFFSET) == Some(&WITHOUT_LOG))
}

pub(super) fn set_foreign_log_aside(file: &Path) -> Result<()> {
    if has_foreign_log(file)? {
        let aside = beside(file, &format!("-wal.replaced-{}", now()));
        fs::rename(beside(file, "-wal"), &aside)
            .context("the log of the database that was replaced is in the way")?;
        tracing::warn!(
            "{DATABASE_FILE} has been replaced by a backup. The earlier one's log is now {}.",
            aside.display()
        );
    }
    Ok(())
}

pub(super) fn inspect(db: &Connection, file: &Path, inspection: Inspection) -> Result<()> {
    let query = match inspection {
        Inspection::None => return Ok(()),
        Inspection::Quick => "PRAGMA quick_check(1)",
        Inspection::Full => "PRAGMA integrity_check(1)",
    };
    let report: String = db.query_row(query, [], |row| row.get(0))?;
    if report != "ok" {
        bail!(Damage(report.lines().last().unwrap_or_default().into()));
    }
    // SQLite reads what is missing of a last page as zeros, which may pass its check. A log may still hold that page.
    let page_size: u32 = db.query_row("PRAGMA page_size", [], |row| row.get(0))?;
    if !file.metadata()?.len().is_multiple_of(page_size.into()) && !has_log(file) {
        bail!(Damage("its end is cut off".into()));
    }
    Ok(())
}

fn code_of(error: &Error) -> Option<ErrorCode> {
    error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code)
}

/// Whether opening failed only because another program is using the database.
pub fn is_locked(error: &Error) -> bool {
    error.is::<OldAndInUse>()
        || error.is::<locks::BeingOpened>()
        || matches!(code_of(error), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

pub(super) fn is_damage(error: &Error) -> bool {
    error.is::<Damage>()
        || matches!(code_of(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub(super) fn name_the_cure(error: Error) -> Error {
    if !is_damage(&error) {
        return error;
    }
    anyhow::anyhow!(
        "{DATABASE_FILE} is corrupt ({error}). Put a backup in its place with `lendwatt admin restore FILE`"
    )
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use lendwatt_nice::wire::Contributor;

    use super::*;

    #[test]
    fn programs_that_start_together_in_a_fresh_folder_all_open_one_database() {
        const PROGRAMS: usize = 4;
        let secret = Contributor("ab".repeat(16));
        for _ in 0..5 {
            let folder = tempfile::tempdir().unwrap();
            let start = Barrier::new(PROGRAMS);
            let open = || {
                start.wait();
                Store::open(folder.path(), Inspection::Quick).unwrap()
            };
            let stores = std::thread::scope(|scope| {
                [(); PROGRAMS].map(|()| scope.spawn(open)).map(|thread| thread.join().unwrap())
            });
            let members = stores.map(|store| store.keys.contributor(&secret));
            assert_eq!(members, [members[0]; PROGRAMS]);
        }
    }

    #[test]
    fn a_database_is_read_after_a_kill_that_left_only_the_header_of_its_log() {
        let [running, killed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let store = Store::open(running.path(), Inspection::None).unwrap();
        store.db.execute_batch("PRAGMA main.wal_checkpoint(TRUNCATE)").unwrap();
        store.try_writing().unwrap();
        let [from, to] = [&running, &killed].map(|folder| folder.path().join(DATABASE_FILE));
        for suffix in ["", "-wal", "-shm"] {
            fs::copy(beside(&from, suffix), beside(&to, suffix)).unwrap();
        }
        File::options().write(true).open(beside(&to, "-wal")).unwrap().set_len(LOG_HEADER_SIZE).unwrap();

        let secret = Contributor("ab".repeat(16));
        let member = Store::read(killed.path(), |copy| Ok(copy.keys.contributor(&secret))).unwrap();
        assert_eq!(member, store.keys.contributor(&secret));
    }
}
