//! Listing what the server has: each submission, each field's result, and the finds.

use std::ops::Range;

use anyhow::Result;
use lendwatt_nice::progress::CreditedFind;
use lendwatt_nice::{AcceptedField, Mode};
use rusqlite::Row;
use serde::Serialize;

use super::super::answer::Answer;
use super::super::names;
use super::super::rules::verdict::{Standing, Vote};
use super::super::stored_field::MidoutTally;
use super::results::read_answer;
use super::{
    Store, StoredField, first_row, json, progress, read_field, read_place, read_word, rows, value, word,
};

const RESULTS_PER_PAGE: i64 = 1000;

#[derive(Debug, Serialize)]
pub struct StoredResult {
    /// The server's own search has none.
    pub id: Option<i64>,
    pub username: String,
    pub client_version: String,
    pub submitted_at: Option<i64>,
    pub mode: Mode,
    /// `searched`, `confirmed` or `void`.
    pub standing: String,
    #[serde(flatten)]
    pub result: AcceptedField,
    #[serde(flatten)]
    pub tally: Option<WitnessTally>,
    #[serde(flatten)]
    pub midout: Option<MidoutTally>,
}

/// As `scan` gives it.
#[derive(Debug, Serialize)]
pub struct WitnessTally {
    pub witnesses: u64,
    pub checksum: u32,
    pub witness_definition: u32,
}

/// The one result that a field counts as searched by.
#[derive(Debug, Serialize)]
pub struct FieldRecord {
    #[serde(flatten)]
    pub result: StoredResult,
    /// The others whose searches agreed with it, the server among them.
    pub confirmed_by: Vec<String>,
    /// Any member could take the server's name, but none can set this.
    pub searched_by_server: bool,
}

impl StoredResult {
    fn by_server(field: StoredField, answer: Answer, at: Option<i64>) -> Self {
        let tally = answer.witnesses.map(|it| WitnessTally {
            witnesses: it.count,
            checksum: it.checksum,
            witness_definition: it.definition,
        });
        Self {
            id: None,
            username: names::SERVER.into(),
            client_version: String::new(),
            submitted_at: at,
            mode: field.mode.public(),
            midout: answer.midout,
            standing: String::new(),
            result: AcceptedField { field: field.describe(), bins: answer.bins, numbers: answer.numbers },
            tally,
        }
    }

    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            username: row.get("username")?,
            client_version: names::plain(row.get_ref("client_version")?.as_str()?),
            standing: word(read_word::<Standing>(row, "standing")?.public())?,
            ..Self::by_server(read_field(row)?, read_answer(row)?, row.get("submitted_at")?)
        })
    }
}

const SUBMISSIONS: &str = "SELECT submissions.*, mode, base, start, size, coordinate FROM submissions JOIN fields ON fields.id = field_id";

impl Store {
    /// For the public: a page of those that stand, without banned names.
    pub fn results_after(&self, id: i64) -> Result<Vec<StoredResult>> {
        let query = format!(
            "{SUBMISSIONS} WHERE submissions.id > ?1 AND standing NOT IN ('void', 'wrong') ORDER BY submissions.id LIMIT ?2"
        );
        rows(&self.db, &query, [id, RESULTS_PER_PAGE], |row| {
            let result = StoredResult::read(row)?;
            Ok(StoredResult { username: self.shown_name(result.username)?, ..result })
        })
    }

    /// One at a time, since there may be millions.
    pub fn for_each_submission(&self, mut visit: impl FnMut(StoredResult) -> Result<()>) -> Result<()> {
        let mut query = self.db.prepare(&format!("{SUBMISSIONS} ORDER BY submissions.id"))?;
        query.query_and_then([], StoredResult::read)?.try_for_each(|result| visit(result?))
    }

    /// Each that counts towards its base's progress, once.
    pub fn for_each_field(&self, mut visit: impl FnMut(FieldRecord) -> Result<()>) -> Result<()> {
        let covers = self.leading_covers()?;
        let mut query = self.db.prepare("SELECT id, mode, base FROM fields WHERE is_searched ORDER BY id")?;
        let mut fields = query.query([])?;
        while let Some(row) = fields.next()? {
            if covers.contains(&read_place(row)?) {
                visit(self.field_record(row.get("id")?)?)?;
            }
        }
        Ok(())
    }

    /// Every search that stands, the server's own among them, in order of base and of place in the base. Each has
    /// its field's numbers, or its slices. A banned name's stands only if someone else has confirmed it.
    pub fn for_each_search(
        &self,
        mut visit: impl FnMut(StoredResult, Range<u128>) -> Result<()>,
    ) -> Result<()> {
        let standing = format!(
            "{SUBMISSIONS} WHERE field_id = ?1 AND standing NOT IN ('void', 'wrong')
                AND (standing = 'confirmed' OR username NOT IN bans)"
        );
        let mut query =
            self.db.prepare("SELECT * FROM fields WHERE is_searched ORDER BY base, length(start), start")?;
        let mut fields = query.query([])?;
        while let Some(row) = fields.next()? {
            let field = read_field(row)?;
            let mut results = rows(&self.db, &standing, [row.get::<_, i64>("id")?], StoredResult::read)?;
            if let Some(answer) = json(row, "own_answer")? {
                results.push(StoredResult::by_server(field.clone(), answer, row.get("own_answer_at")?));
            }
            results.into_iter().try_for_each(|result| visit(result, field.range.clone()))?;
        }
        Ok(())
    }

    fn field_record(&self, id: i64) -> Result<FieldRecord> {
        let state = self.field_state(id)?;
        let votes = self.votes(id)?;
        let counted = votes.iter().find(|vote| Some(vote.id) == state.result);
        let mut confirmers: Vec<&Vote> = Vec::from_iter(counted);
        for vote in votes.iter().filter(|vote| vote.standing == Standing::Confirmed) {
            if !confirmers.iter().any(|other| other.sender.may_be(&vote.sender)) {
                confirmers.push(vote);
            }
        }
        let mut confirmed_by =
            Vec::from_iter(confirmers.iter().skip(1).map(|vote| vote.sender.username.clone()));
        let searched_by_server = state.server_answer.is_some();
        if searched_by_server && state.is_confirmed {
            confirmed_by.push(names::SERVER.into());
        }

        let query = format!("{SUBMISSIONS} WHERE submissions.id = ?1");
        let mut result =
            match (first_row(&self.db, &query, [state.result], StoredResult::read)?, state.server_answer) {
                (Some(result), _) => result,
                (None, Some(answer)) => {
                    let at = value(&self.db, "SELECT own_answer_at FROM fields WHERE id = ?1", [id])?;
                    StoredResult::by_server(state.field, answer, at)
                }
                (None, None) => anyhow::bail!("{} counts as searched, but has no result", state.field),
            };
        result.standing = word(if state.is_confirmed { Standing::Confirmed } else { Standing::Searched })?;
        Ok(FieldRecord { result, confirmed_by, searched_by_server })
    }

    pub fn finds(&self) -> Result<Vec<CreditedFind>> {
        rows(
            &self.db,
            "SELECT * FROM finds ORDER BY base, length(number), number, mode",
            [],
            progress::read_find,
        )
    }
}
