//! Changes that may touch a million results. Each is stored, and is made a batch at a time between requests.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::super::rules::Policy;
use super::penalties::Suspects;
use super::verdicts::Cause;
use super::{Store, change_setting, execute, exists, json, rows, setting, value, word};

/// So many fields take some tens of milliseconds. The tests' few results must take several batches too.
pub const BATCH: i64 = if cfg!(test) { 4 } else { 128 };
/// The setting that says under which `--confirm` the fields have been judged.
const JUDGED_UNDER: &str = "judged under";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chore {
    Void(Suspects),
    /// Have a banned name's unconfirmed results searched again: those with ids in this range.
    Recheck {
        username: String,
        after: i64,
        up_to: i64,
    },
    /// Take in what was withheld during a ban.
    Admit {
        username: String,
    },
    /// Judge the fields with ids in this range again.
    Review {
        after: i64,
        up_to: i64,
    },
}

impl Store {
    /// The fields are reviewed if they were judged under another `--confirm`, or by an earlier release.
    pub fn adopt_policy(&mut self, policy: Policy) -> Result<()> {
        self.policy = policy;
        let confirm = word(policy.confirm)?;
        if setting(&self.db, JUDGED_UNDER)?.as_ref() == Some(&confirm) {
            return Ok(());
        }
        self.together(|store| {
            store.whole(|store| {
                store.drop_chores(|chore| matches!(chore, Chore::Review { .. }))?;
                if let Some(up_to) = value(&store.db, "SELECT max(id) FROM fields", [])? {
                    store.add_chore(&Chore::Review { after: 0, up_to })?;
                }
                change_setting(&store.db, JUDGED_UNDER, &confirm)
            })
        })?
    }

    pub fn has_chores(&self) -> Result<bool> {
        exists(&self.db, "SELECT 1 FROM chores", [])
    }

    pub(super) fn chores(&self) -> Result<Vec<(i64, Chore)>> {
        rows(&self.db, "SELECT * FROM chores ORDER BY id", [], |row| {
            Ok((row.get("id")?, json(row, "chore")?))
        })
    }

    pub(super) fn add_chore(&self, chore: &Chore) -> Result<()> {
        execute(&self.db, "INSERT INTO chores (chore) VALUES (?1)", [serde_json::to_string(chore)?]).map(drop)
    }

    pub(super) fn drop_chores(&self, is_unwanted: impl Fn(&Chore) -> bool) -> Result<()> {
        for (id, _) in self.chores()?.iter().filter(|(_, chore)| is_unwanted(chore)) {
            execute(&self.db, "DELETE FROM chores WHERE id = ?1", [id])?;
        }
        Ok(())
    }

    /// Does one batch, and returns whether there was one. Chores take turns, so a long one holds up no other.
    pub fn do_chore(&mut self, now: i64) -> Result<bool> {
        self.whole(|store| {
            let Some((id, chore)) = store.chores()?.into_iter().next() else { return Ok(false) };
            if let Some(rest) = store.do_batch(chore, now)? {
                store.add_chore(&rest)?;
            }
            execute(&store.db, "DELETE FROM chores WHERE id = ?1", [id])?;
            Ok(true)
        })
    }

    /// Gives what is left of the chore.
    fn do_batch(&mut self, chore: Chore, now: i64) -> Result<Option<Chore>> {
        let read_id = |row: &rusqlite::Row| Ok(row.get(0)?);
        Ok(match chore {
            Chore::Void(suspects) => self.void_some(suspects, now)?.then_some(Chore::Void(suspects)),
            Chore::Admit { username } => {
                self.admit_some(&username, now)?.then_some(Chore::Admit { username })
            }
            Chore::Recheck { username, after, up_to } => {
                let end = up_to.min(after + BATCH);
                let query = "SELECT field_id FROM submissions
                    WHERE id > ?1 AND id <= ?2 AND username = ?3 AND standing IN ('searched', 'repeated')";
                for field in rows(&self.db, query, params![after, end, username], read_id)? {
                    self.settle(field, Cause::Draw, now)?;
                }
                (end < up_to).then_some(Chore::Recheck { username, after: end, up_to })
            }
            Chore::Review { after, up_to } => {
                let end = up_to.min(after + BATCH);
                for field in
                    rows(&self.db, "SELECT id FROM fields WHERE id > ?1 AND id <= ?2", [after, end], read_id)?
                {
                    self.settle(field, Cause::Review, now)?;
                }
                (end < up_to).then_some(Chore::Review { after: end, up_to })
            }
        })
    }
}
