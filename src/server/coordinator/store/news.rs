//! What the log tells the organiser: finds, trouble, a base's end, and what a base is waiting for.

use std::collections::HashMap;

use anyhow::Result;
use lendwatt_nice::Base;
use lendwatt_nice::report::NearMiss;
use rusqlite::params;

use super::super::rules::verdict::Need;
use super::{FieldMode, Store, StoredField, execute, exists, progress, read_place, rows, word};

/// A wait that is over sooner than this is not worth a line.
const NOTABLE_WAIT: i64 = 5;

#[derive(Debug)]
pub enum News {
    NearMiss(String),
    NiceNumber(String),
    Trouble(String),
    Waiting(String),
    Finished(String),
}

impl News {
    pub(super) fn of_find(base: Base, NearMiss { number, num_uniques }: &NearMiss, username: &str) -> Self {
        if *num_uniques == base.get() {
            Self::NiceNumber(format!("A NICE NUMBER in base {base}: {number}, found by {username}."))
        } else {
            Self::NearMiss(format!(
                "A near miss: {number} has {num_uniques} of base {base}'s digits, found by {username}."
            ))
        }
    }

    pub(super) fn of_dispute<'a>(field: &StoredField, names: impl Iterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names).join(" and ");
        Self::Trouble(format!("Results disagree about {field}, from {names}. It will be searched again."))
    }
}

/// For each mode's name and base that has no new field left to give.
#[derive(Default)]
pub struct Waits(HashMap<(&'static str, Base), Wait>);

struct Wait {
    /// `None` if it is for the first results of claimed fields.
    need: Option<Need>,
    since: i64,
    is_told: bool,
}

impl Store {
    /// In this mode, or in another that covers the same.
    pub(super) fn is_finished(&self, mode: FieldMode, base: Base) -> Result<bool> {
        for &cover in mode.covers() {
            if self.is_cover_finished(cover, base)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every field has a result, and nothing is pending that could change that.
    pub(super) fn is_cover_finished(&self, mode: FieldMode, base: Base) -> Result<bool> {
        let query = "SELECT 1 FROM bases WHERE mode = ?1 AND base = ?2 AND is_searched";
        let is_searched = exists(&self.db, query, params![mode.name(), base.get()])?;
        Ok(is_searched && self.greatest_need(mode, base)?.is_none() && !self.has_chores()?)
    }

    fn greatest_need(&self, mode: FieldMode, base: Base) -> Result<Option<Need>> {
        let query = "SELECT 1 FROM checks WHERE mode = ?1 AND base = ?2 AND need = ?3";
        for need in [Need::Dispute, Need::Tally, Need::Second] {
            if exists(&self.db, query, params![mode.name(), base.get(), word(need)?])? {
                return Ok(Some(need));
            }
        }
        Ok(None)
    }

    /// Its end will be announced again.
    pub(super) fn reopen_base(&self, mode: FieldMode, base: Base) -> Result<()> {
        let update = "UPDATE bases SET is_announced = 0 WHERE mode = ?1 AND base = ?2 AND is_announced";
        execute(&self.db, update, params![mode.name(), base.get()]).map(drop)
    }

    /// The bases that are finished, though the log has yet to say so.
    pub fn unannounced_ends(&self) -> Result<Vec<(FieldMode, Base)>> {
        let query = "SELECT mode, base FROM bases WHERE is_searched AND NOT is_announced";
        let mut ends = Vec::new();
        for (mode, base) in rows(&self.db, query, [], read_place)? {
            if self.is_cover_finished(mode, base)? {
                ends.push((mode, base));
            }
        }
        Ok(ends)
    }

    pub fn announce_finished_bases(&mut self) -> Result<()> {
        for (mode, base) in self.unannounced_ends()? {
            let update = "UPDATE bases SET is_announced = 1 WHERE mode = ?1 AND base = ?2";
            execute(&self.db, update, params![mode.name(), base.get()])?;
            let confirmed = progress::confirmed_percent(&self.db, mode, base)?;
            self.news.push(News::Finished(format!(
                "Base {base} is finished, in the {} mode. A second search has confirmed {confirmed}% of it.",
                mode.public().name()
            )));
        }
        Ok(())
    }

    /// Call this at least every second or so. It only reads.
    pub fn note_waits(&mut self, now: i64) -> Result<()> {
        let query = "SELECT mode, base FROM bases WHERE NOT is_announced";
        let mut earlier = std::mem::take(&mut self.waits.0);
        for (mode, base) in rows(&self.db, query, [], read_place)? {
            if !self.is_all_cut(mode, base)? || self.has_chores()? || self.is_finished(mode, base)? {
                continue;
            }
            let need = self.greatest_need(mode, base)?;
            let unchanged = earlier.remove(&(mode.name(), base)).filter(|wait| wait.need == need);
            let mut wait = unchanged.unwrap_or(Wait { need, since: now, is_told: false });
            if !wait.is_told && now - wait.since >= NOTABLE_WAIT {
                wait.is_told = true;
                let what = describe(need, self.policy.has_spare_thread);
                self.news.push(News::Waiting(format!(
                    "Base {base} waits, in the {} mode, for {what}.",
                    mode.name()
                )));
            }
            self.waits.0.insert((mode.name(), base), wait);
        }
        Ok(())
    }
}

fn describe(need: Option<Need>, has_spare_thread: bool) -> &'static str {
    match need {
        None => "the results of its last fields, which go out again if they are late",
        Some(Need::Dispute) if has_spare_thread => "the server's own search to settle a disagreement",
        Some(Need::Dispute) => {
            "a disagreement to be settled. That may take another member, or --no-spare-thread=false"
        }
        Some(Need::Tally) => {
            "fields whose results had no tally to be searched by Lendwatt. --confirm none would trust those results"
        }
        Some(Need::Second | Need::Independent | Need::Appeal) => "second searches",
    }
}
