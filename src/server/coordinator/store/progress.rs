//! Each base's running sums, and the report that is made of them.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use lendwatt_nice::progress::{BaseProgress, CreditedFind};
use lendwatt_nice::{Base, Mode};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use super::{Store, StoredField, execute, json, leaders, read_field, read_place, rows, value};

const MAP_PARTS: u128 = 100;
const ACTIVE_SECONDS: i64 = 600;
const MOST_ACTIVE: i64 = 50;
const MOST_FINDS: i64 = 10;

/// What a field adds to its base's sums.
#[derive(PartialEq)]
pub struct Counted {
    pub result: i64,
    pub is_confirmed: bool,
    pub bins: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Sums {
    /// The numbers that are searched and confirmed, in each part of the base.
    map: Vec<[u128; 2]>,
    bins: Vec<u128>,
    /// Two recent times, the earlier first, each with the numbers that were searched by then.
    marks: [(i64, u128); 2],
    last_at: i64,
    /// The log has said that it is finished.
    is_announced: bool,
}

fn size_of(base: Base) -> u128 {
    base.range().end - base.range().start
}

fn parts(base: Base) -> impl Iterator<Item = Range<u128>> {
    let (Range { start, end }, width) = (base.range(), size_of(base).div_ceil(MAP_PARTS));
    (0..size_of(base).div_ceil(width))
        .map(move |part| start + part * width..end.min(start + (part + 1) * width))
}

impl Sums {
    fn new(mode: Mode, base: Base) -> Self {
        let bins = if mode == Mode::Detailed { vec![0; base.get() as usize] } else { Vec::new() };
        Self { map: parts(base).map(|_| [0; 2]).collect(), bins, ..Self::default() }
    }

    fn read(db: &Connection, mode: Mode, base: Base) -> Result<Self> {
        let query = "SELECT sums FROM bases WHERE mode = ?1 AND base = ?2";
        Ok(rows(db, query, params![mode.name(), base.get()], |row| json(row, "sums"))?
            .pop()
            .unwrap_or_else(|| Self::new(mode, base)))
    }

    fn write(&self, db: &Connection, mode: Mode, base: Base) -> Result<()> {
        let upsert =
            "INSERT INTO bases VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET is_searched = ?3, sums = ?4";
        execute(
            db,
            upsert,
            params![mode.name(), base.get(), self.total(0) == size_of(base), serde_json::to_string(self)?],
        )
        .map(drop)
    }

    /// Of the searched numbers, for 0, or the confirmed ones.
    fn total(&self, which: usize) -> u128 {
        self.map.iter().map(|part| part[which]).sum()
    }

    fn apply(&mut self, field: &StoredField, counted: &Counted, change: fn(u128, u128) -> u128) {
        for (part, [searched, confirmed]) in parts(field.base).zip(&mut self.map) {
            let overlap = part.end.min(field.numbers.end).saturating_sub(part.start.max(field.numbers.start));
            *searched = change(*searched, overlap);
            *confirmed = change(*confirmed, if counted.is_confirmed { overlap } else { 0 });
        }
        self.bins.iter_mut().zip(&counted.bins).for_each(|(sum, &count)| *sum = change(*sum, count.into()));
    }

    fn note_time(&mut self, now: i64) {
        let mark = (now, self.total(0));
        if now - self.last_at > ACTIVE_SECONDS {
            self.marks = [mark; 2];
        } else if now - self.marks[1].0 >= ACTIVE_SECONDS / 2 {
            self.marks = [self.marks[1], mark];
        }
        self.last_at = now;
    }

    fn rate(&self, now: i64) -> f64 {
        let (since, before) = self.marks[0];
        let is_active = now > since && now - self.last_at <= ACTIVE_SECONDS;
        if is_active { self.total(0).saturating_sub(before) as f64 / (now - since) as f64 } else { 0.0 }
    }
}

pub fn begin(db: &Connection, mode: Mode, base: Base) -> Result<()> {
    Sums::new(mode, base).write(db, mode, base)
}

pub fn change(
    db: &Connection,
    field: &StoredField,
    before: Option<Counted>,
    after: Option<Counted>,
    now: i64,
) -> Result<()> {
    let mut sums = Sums::read(db, field.mode, field.base)?;
    before.iter().for_each(|counted| sums.apply(field, counted, u128::saturating_sub));
    after.iter().for_each(|counted| sums.apply(field, counted, u128::saturating_add));
    sums.note_time(now);
    sums.is_announced &= after.is_some();
    sums.write(db, field.mode, field.base)
}

/// Returns whether that is news.
pub fn note_if_finished(
    db: &Connection,
    mode: Mode,
    base: Base,
    has_checks: impl FnOnce() -> Result<bool>,
) -> Result<bool> {
    let query = "SELECT is_searched FROM bases WHERE mode = ?1 AND base = ?2";
    if value(db, query, params![mode.name(), base.get()])? != Some(true) || has_checks()? {
        return Ok(false);
    }
    let sums = Sums::read(db, mode, base)?;
    let is_news = !sums.is_announced;
    Sums { is_announced: true, ..sums }.write(db, mode, base).map(|()| is_news)
}

/// Format version 1 had no sums for a base. Its results count as searched.
pub fn sum_up_earlier_results(db: &Connection) -> Result<()> {
    let mut all = HashMap::new();
    let mut query = db.prepare(
        "SELECT mode, base, start, size, result_id, submissions.id, username, bins, submitted_at
         FROM fields LEFT JOIN submissions ON field_id = fields.id",
    )?;
    let mut found = query.query([])?;
    while let Some(row) = found.next()? {
        let field = read_field(row)?;
        let (_, sums) = all
            .entry((field.mode.name(), field.base))
            .or_insert_with(|| (field.mode, Sums::new(field.mode, field.base)));
        let Some(result) = row.get("id")? else { continue };
        leaders::credit_in_base(db, row.get_ref("username")?.as_str()?, &field, row.get("submitted_at")?)?;
        if row.get::<_, i64>("result_id")? == result {
            sums.apply(
                &field,
                &Counted { result, is_confirmed: false, bins: json(row, "bins")? },
                u128::saturating_add,
            );
        }
    }
    all.into_iter().try_for_each(|((_, base), (mode, sums))| sums.write(db, mode, base))
}

pub fn read_find(row: &Row) -> Result<CreditedFind> {
    let ((mode, base), number) = (read_place(row)?, row.get("number")?);
    Ok(CreditedFind {
        mode,
        base,
        number,
        num_uniques: row.get("num_uniques")?,
        username: row.get("username")?,
        found_at: row.get("found_at")?,
    })
}

impl Store {
    /// Of each mode and base that has been begun.
    pub fn progress(&self, now: i64) -> Result<Vec<BaseProgress>> {
        rows(&self.db, "SELECT * FROM bases ORDER BY mode, base", [], |row| {
            let ((mode, base), sums): (_, Sums) = (read_place(row)?, json(row, "sums")?);
            let (size, searched, rate) = (size_of(base), sums.total(0), sums.rate(now));
            let active = "SELECT username FROM base_totals WHERE mode = ?1 AND base = ?2 AND last_at >= ?3
                          AND username NOT IN bans ORDER BY last_at DESC LIMIT ?4";
            let best = "SELECT * FROM finds WHERE mode = ?1 AND base = ?2 ORDER BY num_uniques DESC LIMIT ?3";
            let share = |(part, counts): (Range<u128>, &[u128; 2])| {
                counts.map(|count| count as f64 / (part.end - part.start) as f64)
            };
            Ok(BaseProgress {
                mode,
                base,
                finished: searched == size && !self.has_checks(mode, base)?,
                size: size.to_string(),
                searched: searched.to_string(),
                confirmed: sums.total(1).to_string(),
                bins: (mode == Mode::Detailed).then(|| sums.bins.iter().map(u128::to_string).collect()),
                map: parts(base).zip(&sums.map).map(share).collect(),
                active: rows(
                    &self.db,
                    active,
                    params![mode.name(), base.get(), now - ACTIVE_SECONDS, MOST_ACTIVE],
                    |row| Ok(row.get(0)?),
                )?,
                rate,
                seconds_left: (rate > 0.0 && searched < size).then(|| (size - searched) as f64 / rate),
                best: rows(&self.db, best, params![mode.name(), base.get(), MOST_FINDS], read_find)?,
            })
        })
    }
}
