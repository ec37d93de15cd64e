//! Each base's running sums, and the report that is made of them.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use lendwatt_nice::Base;
use lendwatt_nice::progress::{BaseProgress, CreditedFind};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use super::super::names;
use super::{FieldMode, Store, StoredField, execute, json, leaders, read_field, read_place, rows};

const MAP_PARTS: u128 = 100;
const ACTIVE_SECONDS: i64 = 600;
/// Someone who sends a result and claims no more within this time has stopped.
const BETWEEN_FIELDS: i64 = 2;
/// With no result for this much more than twice the longest recent gap, those who hold fields have stopped too.
const GRACE: i64 = 10;
const MOST_CLAIMS_READ: i64 = 5000;
const MOST_ACTIVE: i64 = 50;
const MOST_FINDS: i64 = 10;

/// What a field adds to its base's sums.
#[derive(PartialEq)]
pub struct Counted {
    /// `None` for the server's own.
    pub result: Option<i64>,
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
    /// The longest time between two results, from each of those marks to the next.
    #[serde(default)]
    longest_gaps: [i64; 2],
    last_at: i64,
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
    fn new(mode: FieldMode, base: Base) -> Self {
        let bins = if mode == FieldMode::Detailed { vec![0; base.get() as usize] } else { Vec::new() };
        Self { map: parts(base).map(|_| [0; 2]).collect(), bins, ..Self::default() }
    }

    fn read(db: &Connection, mode: FieldMode, base: Base) -> Result<Self> {
        let query = "SELECT sums FROM bases WHERE mode = ?1 AND base = ?2";
        Ok(rows(db, query, params![mode.name(), base.get()], |row| json(row, "sums"))?
            .pop()
            .unwrap_or_else(|| Self::new(mode, base)))
    }

    fn write(&self, db: &Connection, mode: FieldMode, base: Base) -> Result<()> {
        let upsert = "INSERT INTO bases (mode, base, is_searched, sums) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET is_searched = ?3, sums = ?4";
        execute(
            db,
            upsert,
            params![mode.name(), base.get(), self.searched() == size_of(base), serde_json::to_string(self)?],
        )
        .map(drop)
    }

    fn searched(&self) -> u128 {
        self.map.iter().map(|[searched, _]| searched).sum()
    }

    fn confirmed(&self) -> u128 {
        self.map.iter().map(|[_, confirmed]| confirmed).sum()
    }

    fn apply(&mut self, field: &StoredField, counted: &Counted, change: fn(u128, u128) -> u128) {
        let place = field.place_in_base();
        for (part, [searched, confirmed]) in parts(field.base).zip(&mut self.map) {
            let overlap = part.end.min(place.end).saturating_sub(part.start.max(place.start));
            *searched = change(*searched, overlap);
            *confirmed = change(*confirmed, if counted.is_confirmed { overlap } else { 0 });
        }
        self.bins.iter_mut().zip(&counted.bins).for_each(|(sum, &count)| *sum = change(*sum, count.into()));
    }

    fn note_time(&mut self, now: i64) {
        let mark = (now, self.searched());
        let gap = now - self.last_at;
        self.longest_gaps[1] = self.longest_gaps[1].max(gap);
        if gap > ACTIVE_SECONDS {
            self.marks = [mark; 2];
            self.longest_gaps = [0; 2];
        } else if now - self.marks[1].0 >= ACTIVE_SECONDS / 2 {
            self.marks = [self.marks[1], mark];
            self.longest_gaps = [self.longest_gaps[1], 0];
        }
        self.last_at = now;
    }

    fn rate(&self, now: i64) -> f64 {
        let (since, before) = self.marks[0];
        let longest_gap = self.longest_gaps[0].max(self.longest_gaps[1]);
        let is_active = now > since && now - self.last_at <= ACTIVE_SECONDS.min(2 * longest_gap + GRACE);
        if is_active { self.searched().saturating_sub(before) as f64 / (now - since) as f64 } else { 0.0 }
    }
}

pub fn begin(db: &Connection, mode: FieldMode, base: Base) -> Result<()> {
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
    if let Some(counted) = &before {
        sums.apply(field, counted, u128::saturating_sub);
    }
    if let Some(counted) = &after {
        sums.apply(field, counted, u128::saturating_add);
        sums.note_time(now);
    }
    sums.write(db, field.mode, field.base)
}

/// Rounded down, so that 100 means all.
pub fn confirmed_percent(db: &Connection, mode: FieldMode, base: Base) -> Result<f64> {
    let confirmed = Sums::read(db, mode, base)?.confirmed();
    let tenths = (1000.0 * confirmed as f64 / size_of(base) as f64).floor();
    Ok(if confirmed == size_of(base) { 100.0 } else { tenths.min(999.0) / 10.0 })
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
                &Counted { result: Some(result), is_confirmed: false, bins: json(row, "bins")? },
                u128::saturating_add,
            );
        }
    }
    all.into_iter().try_for_each(|((_, base), (mode, sums))| sums.write(db, mode, base))
}

pub fn read_find(row: &Row) -> Result<CreditedFind> {
    let ((mode, base), number) = (read_place(row)?, row.get("number")?);
    Ok(CreditedFind {
        mode: mode.public(),
        base,
        number,
        num_uniques: row.get("num_uniques")?,
        username: row.get("username")?,
        found_at: row.get("found_at")?,
    })
}

/// A recent claim that has no result yet.
struct OpenClaim {
    mode: FieldMode,
    base: Base,
    username: String,
}

impl Store {
    /// Of each mode and base that has been begun.
    pub fn progress(&self, now: i64) -> Result<Vec<BaseProgress>> {
        let claims = self.open_claims(now)?;
        let report = |(mode, base): (FieldMode, Base)| {
            let sums = Sums::read(&self.db, mode, base)?;
            let size = size_of(base);
            let searched = sums.searched();
            let holders =
                claims.iter().filter(|claim| claim.mode.public() == mode.public() && claim.base == base);
            let holders = Vec::from_iter(holders.map(|claim| claim.username.clone()));
            let is_worked_on = !holders.is_empty() || now - sums.last_at <= BETWEEN_FIELDS;
            let rate = if is_worked_on && searched < size { sums.rate(now) } else { 0.0 };
            let share = |(part, counts): (Range<u128>, &[u128; 2])| {
                counts.map(|count| count as f64 / (part.end - part.start) as f64)
            };
            Ok(BaseProgress {
                mode: mode.public(),
                base,
                finished: self.is_finished(mode, base)?,
                size: size.to_string(),
                searched: searched.to_string(),
                confirmed: sums.confirmed().to_string(),
                bins: (mode == FieldMode::Detailed).then(|| sums.bins.iter().map(u128::to_string).collect()),
                map: parts(base).zip(&sums.map).map(share).collect(),
                active: self.active_names(mode, base, holders, now)?,
                rate,
                seconds_left: (rate > 0.0).then(|| (size - searched) as f64 / rate),
                best: self.best_finds(mode, base)?,
            })
        };
        self.leading_covers()?.into_iter().map(report).collect()
    }

    /// Where a base is searched both in consecutive fields and in mid-out ones, it has come as far as the better.
    pub(super) fn leading_covers(&self) -> Result<Vec<(FieldMode, Base)>> {
        let query = "SELECT * FROM bases ORDER BY mode != 'detailed', base, mode";
        let mut covers = rows(&self.db, query, [], |row| {
            let (mode, base) = read_place(row)?;
            Ok((mode, base, (self.is_cover_finished(mode, base)?, json::<Sums>(row, "sums")?.searched())))
        })?;
        covers.dedup_by(|later, earlier| {
            let is_same_search = later.0.public() == earlier.0.public() && later.1 == earlier.1;
            if is_same_search && later.2 > earlier.2 {
                *earlier = *later;
            }
            is_same_search
        });
        Ok(covers.into_iter().map(|(mode, base, _)| (mode, base)).collect())
    }

    /// The latest first, and none of a banned name.
    fn open_claims(&self, now: i64) -> Result<Vec<OpenClaim>> {
        let query = "SELECT mode, base, coalesce(username, ?3) AS username FROM (
                SELECT field_id, username, claimed_at FROM claims WHERE is_open AND claimed_at >= ?1 ORDER BY claimed_at DESC LIMIT ?2
            ) CROSS JOIN fields ON fields.id = field_id
            GROUP BY 1, 2, 3 HAVING coalesce(username, ?3) NOT IN bans ORDER BY max(claimed_at) DESC";
        rows(&self.db, query, params![now - ACTIVE_SECONDS, MOST_CLAIMS_READ, names::NEWCOMER], |row| {
            let (mode, base) = read_place(row)?;
            Ok(OpenClaim { mode, base, username: row.get("username")? })
        })
    }

    /// Those who hold a field, and then those who have lately sent a result.
    fn active_names(
        &self,
        mode: FieldMode,
        base: Base,
        holders: Vec<String>,
        now: i64,
    ) -> Result<Vec<String>> {
        let query = "SELECT username FROM base_totals WHERE mode = ?1 AND base = ?2 AND last_at >= ?3
                     AND username NOT IN bans ORDER BY last_at DESC LIMIT ?4";
        let values = params![mode.public().name(), base.get(), now - ACTIVE_SECONDS, MOST_ACTIVE];
        let mut names = Vec::new();
        for name in holders.into_iter().chain(rows(&self.db, query, values, |row| Ok(row.get(0)?))?) {
            if names.len() < MOST_ACTIVE as usize && !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }

    fn best_finds(&self, mode: FieldMode, base: Base) -> Result<Vec<CreditedFind>> {
        let query = "SELECT * FROM finds WHERE mode = ?1 AND base = ?2 ORDER BY num_uniques DESC LIMIT ?3";
        rows(&self.db, query, params![mode.public().name(), base.get(), MOST_FINDS], |row| {
            let find = read_find(row)?;
            Ok(CreditedFind { username: self.shown_name(find.username)?, ..find })
        })
    }
}
