//! Banned names, and the results that come under them.

use anyhow::Result;
use rusqlite::params;

use super::super::names;
use super::chores::{BATCH, Chore};
use super::{Entry, Store, execute, exists, json, rows, value};

impl Store {
    pub(super) fn is_banned(&self, username: &str) -> Result<bool> {
        exists(&self.db, "SELECT 1 FROM bans WHERE username = ?1", [username])
    }

    pub(super) fn shown_name(&self, username: String) -> Result<String> {
        Ok(if self.is_banned(&username)? { names::HIDDEN.into() } else { username })
    }

    /// Anyone can type a name, so its results are not voided but searched again. Gives how many, or `None` if it
    /// has none at all.
    pub fn ban(&mut self, username: &str, now: i64) -> Result<Option<u32>> {
        // This reads every result, so it is done while the server may still write.
        let count = "SELECT count(DISTINCT field_id), min(id) FROM submissions
            WHERE username = ?1 AND standing IN ('searched', 'repeated')";
        let (unconfirmed, first): (u32, Option<i64>) =
            self.db.query_one(count, [username], |row| row.try_into())?;
        let is_known = exists(&self.db, "SELECT 1 FROM totals WHERE username = ?1", [username])?;
        let after = first.map_or(self.newest_result()?, |first| first - 1);
        self.change_ban(now, |store| {
            execute(&store.db, "INSERT OR IGNORE INTO bans VALUES (?1)", [username])?;
            store.add_chore(&Chore::Recheck {
                username: username.into(),
                after,
                up_to: store.newest_result()?,
            })
        })?;
        Ok(is_known.then_some(unconfirmed))
    }

    /// Gives how many withheld results now go in, or `None` if the name was not banned.
    pub fn unban(&mut self, username: &str, now: i64) -> Result<Option<u32>> {
        if !self.is_banned(username)? {
            return Ok(None);
        }
        let withheld =
            value(&self.db, "SELECT count(*) FROM withheld_results WHERE username = ?1", [username])?;
        self.change_ban(now, |store| {
            execute(&store.db, "DELETE FROM bans WHERE username = ?1", [username])?;
            store.drop_chores(
                |chore| matches!(chore, Chore::Recheck { username: name, .. } if name == username),
            )?;
            store.add_chore(&Chore::Admit { username: username.into() })
        })?;
        Ok(withheld)
    }

    /// The first batch of the chore is done at once, which is usually all of it. A server does the rest.
    fn change_ban(&mut self, now: i64, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.together(|store| store.whole(change).and_then(|()| store.do_chore(now)))?.map(drop)
    }

    /// The client keeps the result too, but it has stopped, and may never start again.
    pub(super) fn withhold(&self, entry: &Entry, now: i64) -> Result<()> {
        let values = params![entry.claim, entry.sender.username, serde_json::to_string(entry)?];
        execute(&self.db, "INSERT OR IGNORE INTO withheld_results VALUES (?1, ?2, ?3)", values)?;
        // So that their next claim is refused, even if it bears no name.
        let note_name = "UPDATE contributors SET username = ?2 WHERE id = ?1";
        execute(&self.db, note_name, params![entry.sender.contributor, entry.sender.username])?;
        let release = "UPDATE fields SET held_until = ?2, retry_at = ?2
            WHERE id = (SELECT field_id FROM claims WHERE id = ?1) AND held_until > ?2";
        execute(&self.db, release, [entry.claim, now]).map(drop)
    }

    /// Returns whether any may be left.
    pub(super) fn admit_some(&mut self, username: &str, now: i64) -> Result<bool> {
        let query = "SELECT entry FROM withheld_results WHERE username = ?1 AND ?1 NOT IN bans LIMIT ?2";
        let entries: Vec<Entry> = rows(&self.db, query, params![username, BATCH], |row| json(row, "entry"))?;
        for entry in &entries {
            execute(&self.db, "DELETE FROM withheld_results WHERE claim_id = ?1", [entry.claim])?;
            if self.answer_to(entry.claim)?.is_none() {
                self.add(entry, now)?;
            }
        }
        Ok(entries.len() == BATCH as usize)
    }
}
