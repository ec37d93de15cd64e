//! What an organiser can do to the database, whether or not a server has it open.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lendwatt_nice::progress::CreditedFind;
use lendwatt_nice::wire::DATABASE_FILE;
use rusqlite::{Connection, OpenFlags};

use super::{Store, execute, progress, rows, value};

fn database_in(folder: &Path) -> Result<PathBuf> {
    let file = folder.join(DATABASE_FILE);
    ensure!(
        file.is_file(),
        "{} has no {DATABASE_FILE}. Give the server's folder with --data",
        folder.display()
    );
    Ok(file)
}

/// One whole file, as of one moment. An older format is copied as it is.
pub fn backup(folder: &Path, to: &Path) -> Result<()> {
    let db = Connection::open_with_flags(database_in(folder)?, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let to = std::path::absolute(to)?;
    ensure!(!to.exists(), "{} exists already. Name a new file", to.display());
    // A copy that is cut short must not pass for a backup.
    let copy = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(&to))
        .with_context(|| format!("{} cannot be written", to.display()))?;
    db.execute("VACUUM INTO ?1", [copy.path().to_str().context("the file's name is not Unicode")?])?;
    copy.as_file().sync_all()?;
    Ok(copy.persist_noclobber(to).map(drop)?)
}

impl Store {
    pub fn open_existing(folder: &Path) -> Result<Self> {
        database_in(folder).and_then(|_| Self::open(folder))
    }

    pub fn finds(&self) -> Result<Vec<CreditedFind>> {
        rows(
            &self.db,
            "SELECT * FROM finds ORDER BY base, length(number), number, mode",
            [],
            progress::read_find,
        )
    }

    /// Anyone can type a name, so its results are not voided but searched again. Gives how many, or `None` if it has none at all.
    pub fn ban(&mut self, username: &str) -> Result<Option<usize>> {
        self.together(|store| {
            execute(&store.db, "INSERT OR IGNORE INTO bans VALUES (?1)", [username])?;
            let check = "INSERT OR IGNORE INTO checks (field_id, mode, base, contributor, origin)
                SELECT field_id, mode, base, coalesce(contributor, 0), coalesce(origin, 0)
                FROM submissions JOIN fields ON fields.id = field_id WHERE username = ?1 AND standing = 'searched' AND own_answer IS NULL";
            let is_known = value::<bool>(&store.db, "SELECT 1 FROM totals WHERE username = ?1", [username])?.is_some();
            is_known.then(|| execute(&store.db, check, [username])).transpose()
        })?
    }

    /// Returns whether it was banned.
    pub fn unban(&self, username: &str) -> Result<bool> {
        Ok(execute(&self.db, "DELETE FROM bans WHERE username = ?1", [username])? > 0)
    }

    /// Gives how many fields were held. A late result for one is still accepted.
    pub fn release(&mut self, now: i64) -> Result<usize> {
        self.together(|store| {
            let fields = execute(
                &store.db,
                "UPDATE fields SET held_until = 0, handouts = 0 WHERE held_until > ?1",
                [now],
            )?;
            Ok(fields + execute(&store.db, "UPDATE checks SET held_until = 0 WHERE held_until > ?1", [now])?)
        })?
    }
}
