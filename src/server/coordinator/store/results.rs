//! Keeping results, and listing them.

use anyhow::Result;
use lendwatt_nice::{AcceptedField, Mode};
use rusqlite::params;
use serde::Serialize;

use super::super::answer::Answer;
use super::{News, Store, StoredField, execute, json, leaders, read_field, rows, value};

const RESULTS_PER_PAGE: i64 = 1000;
/// A new contributor's first results are all searched again, and then one in this many.
const FIRST_RESULTS: i64 = 5;
const ONE_IN: u32 = 20;

pub struct Entry<'a> {
    pub claim: i64,
    pub username: &'a str,
    pub version: &'a str,
    pub contributor: i64,
    pub origin: i64,
    pub answer: Answer,
}

#[derive(Debug, PartialEq)]
pub enum Recorded {
    /// Now or before.
    Kept,
    /// The claim has another result.
    Different,
    NotTheirs,
    Banned,
}

#[derive(Debug, Serialize)]
pub struct StoredResult {
    pub id: i64,
    pub username: String,
    pub client_version: String,
    pub submitted_at: i64,
    pub mode: Mode,
    /// `searched`, `confirmed` or `void`.
    pub standing: String,
    #[serde(flatten)]
    pub result: AcceptedField,
}

impl Store {
    /// A claim stays good after it has expired: late work is still work.
    pub fn claimed_field(&self, claim: i64) -> Result<Option<StoredField>> {
        value(&self.db, "SELECT field_id FROM claims WHERE id = ?1", [claim])?
            .map(|id| self.field(id))
            .transpose()
    }

    /// Keeps a claim's first result. The claim must exist.
    pub fn record(&mut self, entry: &Entry, now: i64) -> Result<Recorded> {
        let claim = "SELECT field_id, contributor FROM claims WHERE id = ?1";
        let (id, owner): (i64, Option<i64>) =
            self.db.prepare_cached(claim)?.query_one([entry.claim], |row| row.try_into())?;
        if owner.is_some_and(|owner| owner != entry.contributor) {
            return Ok(Recorded::NotTheirs);
        }
        if let Some(kept) =
            rows(&self.db, "SELECT * FROM submissions WHERE claim_id = ?1", [entry.claim], Answer::read)?
                .pop()
        {
            return Ok(if kept.agrees_with(&entry.answer) { Recorded::Kept } else { Recorded::Different });
        }
        if value::<bool>(&self.db, "SELECT 1 FROM bans WHERE username = ?1", [entry.username])?.is_some() {
            return Ok(Recorded::Banned);
        }
        self.whole(|store| store.add(id, entry, now)).map(|()| Recorded::Kept)
    }

    fn add(
        &mut self,
        id: i64,
        Entry { claim, username, version, contributor, origin, answer }: &Entry,
        now: i64,
    ) -> Result<()> {
        let (field, witnesses) =
            (self.field(id)?, answer.witnesses.as_ref().map(serde_json::to_string).transpose()?);
        let (bins, numbers) = (serde_json::to_string(&answer.bins)?, serde_json::to_string(&answer.numbers)?);
        execute(
            &self.db,
            "INSERT INTO submissions (claim_id, field_id, username, client_version, contributor, origin, bins, numbers, witnesses, submitted_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            params![claim, id, username, version, contributor, origin, bins, numbers, witnesses, now],
        )?;
        leaders::credit(&self.db, username, &field, now)?;
        self.keep_finds(&field, answer, username, now)?;

        let count =
            "INSERT INTO contributors VALUES (?1, 1, 0) ON CONFLICT DO UPDATE SET results = results + 1
                     RETURNING results <= ?2 OR passes_owed > 0";
        if value(&self.db, count, [*contributor, FIRST_RESULTS])? == Some(true)
            || self.random.u32(..ONE_IN) == 0
        {
            let check = "INSERT OR IGNORE INTO checks (field_id, mode, base, contributor, origin) VALUES (?1, ?2, ?3, ?4, ?5)";
            execute(&self.db, check, params![id, field.mode.name(), field.base.get(), contributor, origin])?;
        }
        self.settle(id, now)
    }

    pub fn record_own_answer(&mut self, id: i64, answer: &Answer, now: i64) -> Result<()> {
        self.whole(|store| {
            execute(
                &store.db,
                "UPDATE fields SET own_answer = ?2 WHERE id = ?1",
                params![id, serde_json::to_string(answer)?],
            )?;
            store.keep_finds(&store.field(id)?, answer, "the server", now)?;
            store.settle(id, now)
        })
    }

    fn keep_finds(
        &mut self,
        StoredField { mode, base, .. }: &StoredField,
        answer: &Answer,
        username: &str,
        now: i64,
    ) -> Result<()> {
        for find in &answer.numbers {
            let values = params![mode.name(), base.get(), find.number, find.num_uniques, username, now];
            if execute(&self.db, "INSERT OR IGNORE INTO finds VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values)? > 0 {
                self.news.push(if find.num_uniques == base.get() {
                    News::NiceNumber(format!(
                        "A NICE NUMBER in base {base}: {}, found by {username}.",
                        find.number
                    ))
                } else {
                    News::NearMiss(format!(
                        "A near miss: {} has {} of base {base}'s digits, found by {username}.",
                        find.number, find.num_uniques
                    ))
                });
            }
        }
        Ok(())
    }

    pub fn results_after(&self, id: i64, with_void: bool) -> Result<Vec<StoredResult>> {
        let query = "SELECT submissions.*, mode, base, start, size FROM submissions JOIN fields ON fields.id = field_id
                     WHERE submissions.id > ?1 AND (?2 OR standing != 'void') ORDER BY submissions.id LIMIT ?3";
        rows(&self.db, query, params![id, with_void, RESULTS_PER_PAGE], |row| {
            let StoredField { mode, base, numbers } = read_field(row)?;
            Ok(StoredResult {
                mode,
                id: row.get("id")?,
                username: row.get("username")?,
                client_version: row.get("client_version")?,
                submitted_at: row.get("submitted_at")?,
                standing: row.get("standing")?,
                result: AcceptedField {
                    field: (base, numbers).into(),
                    bins: json(row, "bins")?,
                    numbers: json(row, "numbers")?,
                },
            })
        })
    }
}

impl Answer {
    pub(super) fn read(row: &rusqlite::Row) -> Result<Self> {
        Ok(Self {
            bins: json(row, "bins")?,
            numbers: json(row, "numbers")?,
            witnesses: json(row, "witnesses")?,
        })
    }
}
