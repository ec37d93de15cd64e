//! Making a backup, and putting one in the database's place.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use lendwatt_nice::wire::DATABASE_FILE;
use rusqlite::{Connection, OpenFlags};
use tempfile::NamedTempFile;

use super::super::now;
use super::files::{self, Inspection, beside};
use super::{locks, upgrade};

const IN_USE: &str = "a server is using this folder's database. Stop it, and then restore";

/// One whole file, as of one moment. An older format stays as it is, but for the hashes of addresses.
pub fn backup(folder: &Path, to: &Path) -> Result<()> {
    let file = files::database_in(folder)?;
    let to = std::path::absolute(to)?;
    ensure!(!to.exists(), "{} exists already. Name a new file", to.display());
    // A copy that is cut short must not pass for a backup.
    let copy = NamedTempFile::new_in(to.parent().unwrap_or(&to))
        .with_context(|| format!("{} cannot be written", to.display()))?;
    files::read_file(&file, |db| copy_into(&db, &copy)).map_err(files::name_the_cure)?;
    upgrade::forget_addresses_in(&Connection::open(copy.path())?)?;
    copy.as_file().sync_all()?;
    copy.persist_noclobber(to)?;
    Ok(())
}

/// Gives where the database that was there is kept, if there was one. The folder holds one or the other, whole,
/// at every moment.
pub fn restore(folder: &Path, from: &Path) -> Result<Option<PathBuf>> {
    ensure!(from.is_file(), "there is no file {}", from.display());
    fs::create_dir_all(folder)?;
    let folder_lock = locks::folder_lock(folder)?;
    match folder_lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!(IN_USE),
        outcome => outcome?,
    }
    let file = folder.join(DATABASE_FILE);
    let is_itself = file.exists() && file.canonicalize()? == from.canonicalize()?;
    ensure!(!is_itself, "{} is the database itself. Name a backup", from.display());

    let copy = NamedTempFile::new_in(folder)?;
    files::read_file(from, |db| check(&db, from).and_then(|()| copy_into(&db, &copy)))
        .with_context(|| format!("nothing was changed, since {} cannot be restored", from.display()))?;
    copy.as_file().sync_all()?;

    let kept = if file.exists() { Some(keep(&file)?) } else { None };
    for suffix in ["-wal", "-shm", "-journal"] {
        if beside(&file, suffix).exists() {
            fs::remove_file(beside(&file, suffix))?;
        }
    }
    copy.persist(file)?;
    Ok(kept)
}

fn copy_into(db: &Connection, copy: &NamedTempFile) -> Result<()> {
    db.execute("VACUUM INTO ?1", [copy.path().to_str().context("the folder's name is not Unicode")?])?;
    Ok(())
}

fn check(db: &Connection, file: &Path) -> Result<()> {
    files::inspect(db, file, Inspection::Full).context("it is corrupt, or is no database")?;
    let has_tables = db.prepare("SELECT start, claimed_at, bins FROM fields, claims, submissions").is_ok();
    ensure!(has_tables && upgrade::version_of(db)? > 0, "it is not a Lendwatt server's database");
    Ok(())
}

/// Copies the database to a new name, with any log that it still needs.
fn keep(file: &Path) -> Result<PathBuf> {
    files::set_foreign_log_aside(file)?;
    match fold_log_into(file) {
        // Such as a server of a release that takes no lock on the folder.
        Err(why) if files::is_locked(&why) => bail!(IN_USE),
        Err(why) if !files::is_damage(&why) => return Err(why),
        _ => {}
    }
    let names = (now()..).map(|time| file.with_file_name(format!("coordinator.replaced-{time}.sqlite")));
    let kept = names.into_iter().find(|name| !name.exists()).context("no name is free")?;
    for suffix in ["", "-wal"] {
        if beside(file, suffix).exists() {
            let mut copy = File::create_new(beside(&kept, suffix))?;
            copy.set_permissions(file.metadata()?.permissions())?;
            std::io::copy(&mut File::open(beside(file, suffix))?, &mut copy)?;
            copy.sync_all()?;
        }
    }
    Ok(kept)
}

/// This fails if there is any other connection.
fn fold_log_into(file: &Path) -> Result<()> {
    let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(Duration::ZERO)?;
    files::lock_others_out(&db)?;
    files::stop_using_log(&db)
}
