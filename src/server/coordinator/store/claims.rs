//! Which field a caller gets next.

use anyhow::Result;
use lendwatt_nice::wire::CLAIM_SECONDS;
use lendwatt_nice::{Base, Mode, only};
use rusqlite::params;

use super::super::stored_field::field_size;
use super::{Store, StoredField, execute, progress, read_field, rows, value};

/// When nothing else is left, a held field goes to someone else after this long. That doubles each time, so that a
/// whole group does not end up on one slow field.
const FIRST_WAIT: i64 = 10;
/// Likewise for a second search.
const CHECK_WAIT: i64 = 60;

/// Which bases a server hands out, and in what pieces.
#[derive(Clone, Copy)]
pub struct Course {
    pub first: Base,
    pub stays: bool,
    pub field_size: Option<u64>,
}

impl Course {
    fn bases(self, mode: Mode) -> impl Iterator<Item = Base> {
        let has_work = move |base: Base| mode == Mode::Detailed || only::has_roots(base);
        Base::all().filter(move |&base| {
            base == self.first || !self.stays && base.get() > self.first.get() && has_work(base)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub contributor: i64,
    /// It has shown its secret. Otherwise that is one which it is about to be given, and may ignore.
    pub is_known: bool,
    pub origin: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoField {
    Held(Base),
    Finished(Base),
}

impl Store {
    /// The one that is named is remembered. With none, it is the one from before, if any.
    pub fn first_base(&self, named: Option<Base>) -> Result<Option<Base>> {
        if let Some(base) = named {
            execute(&self.db, "REPLACE INTO settings VALUES ('first base', ?1)", [base.get()])?;
        }
        Ok(value::<u32>(&self.db, "SELECT value FROM settings WHERE name = 'first base'", [])?
            .map(Base::try_from)
            .transpose()?)
    }

    pub fn claim(
        &mut self,
        mode: Mode,
        course: Course,
        caller: Caller,
        now: i64,
    ) -> Result<Result<(i64, StoredField), NoField>> {
        self.whole(|store| {
            let id = match store.next_field(mode, course, caller, now)? {
                Ok(id) => id,
                Err(why) => return Ok(Err(why)),
            };
            // A client may hold a claim from an earlier database at this address. Ids begin from the time, so that
            // its result is never taken for another field's.
            let insert =
                "INSERT INTO claims SELECT coalesce(max(id), ?2 * 1000000) + 1, ?1, ?2, ?3 FROM claims";
            execute(&store.db, insert, params![id, now, caller.is_known.then_some(caller.contributor)])?;
            Ok(Ok((store.db.last_insert_rowid(), store.field(id)?)))
        })
    }

    fn next_field(
        &self,
        mode: Mode,
        course: Course,
        caller: Caller,
        now: i64,
    ) -> Result<Result<i64, NoField>> {
        if let Some(id) = self.take_check(mode, caller, now, now)? {
            return Ok(Ok(id));
        }
        let searched =
            rows(&self.db, "SELECT base FROM bases WHERE mode = ?1 AND is_searched", [mode.name()], |row| {
                Ok(row.get(0)?)
            })?;
        // No one waits for a base's last checks while there is another base to begin.
        let unsearched = course.bases(mode).find(|base| !searched.contains(&base.get()));
        if let Some(id) =
            unsearched.map(|base| self.open_field(mode, base, course, caller, now)).transpose()?.flatten()
        {
            let hold =
                "UPDATE fields SET held_until = ?2, holder = ?3, handouts = handouts + 1 WHERE id = ?1";
            return execute(&self.db, hold, [id, now + CLAIM_SECONDS, caller.contributor]).map(|_| Ok(id));
        }
        if let Some(id) = self.take_check(mode, caller, now + CLAIM_SECONDS - CHECK_WAIT, now)? {
            return Ok(Ok(id));
        }
        for base in course.bases(mode) {
            if Some(base) == unsearched || self.has_checks(mode, base)? {
                return Ok(Err(NoField::Held(base)));
            }
        }
        Ok(Err(NoField::Finished(course.bases(mode).last().unwrap_or(course.first))))
    }

    /// One whose claim has run out, or else a new one, or else the one that has been held longest.
    fn open_field(
        &self,
        mode: Mode,
        base: Base,
        course: Course,
        caller: Caller,
        now: i64,
    ) -> Result<Option<i64>> {
        let expired = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND held_until <= ?3 ORDER BY held_until LIMIT 1";
        if let Some(id) = value(&self.db, expired, params![mode.name(), base.get(), now])? {
            return Ok(Some(id));
        }
        let newest = "SELECT * FROM fields WHERE mode = ?1 AND base = ?2 ORDER BY id DESC LIMIT 1";
        let start = match rows(&self.db, newest, params![mode.name(), base.get()], read_field)?.pop() {
            Some(field) => field.numbers.end,
            None => progress::begin(&self.db, mode, base).map(|()| base.range().start)?,
        };
        if let size @ 1.. = (base.range().end - start).min(field_size(mode, course.field_size).into()) {
            let insert = "INSERT INTO fields (mode, base, start, size, handouts) VALUES (?1, ?2, ?3, ?4, 0)";
            execute(&self.db, insert, params![mode.name(), base.get(), start.to_string(), size as i64])?;
            return Ok(Some(self.db.last_insert_rowid()));
        }
        let oldest = "SELECT id FROM (
                SELECT * FROM fields WHERE mode = ?1 AND base = ?2 AND held_until IS NOT NULL ORDER BY held_until LIMIT 256
            ) WHERE holder IS NOT ?3 AND held_until + (?4 << min(handouts - 1, 10)) <= ?5 ORDER BY held_until LIMIT 1";
        value(
            &self.db,
            oldest,
            params![mode.name(), base.get(), caller.contributor, FIRST_WAIT, now + CLAIM_SECONDS],
        )
    }

    /// Someone else's result to search again. Holds that end by `free_by` count as over.
    fn take_check(&self, mode: Mode, caller: Caller, free_by: i64, now: i64) -> Result<Option<i64>> {
        let is_doubted = value::<bool>(
            &self.db,
            "SELECT passes_owed > 0 FROM contributors WHERE id = ?1",
            [caller.contributor],
        )?;
        // A client that has no secret may send no witnesses either.
        if is_doubted == Some(true) || mode == Mode::NiceOnly && !caller.is_known {
            return Ok(None);
        }
        let release = "UPDATE checks SET held_until = 0 WHERE mode = ?1 AND held_until BETWEEN 1 AND ?2 AND (NOT is_dispute OR held_until <= ?3)";
        execute(&self.db, release, params![mode.name(), free_by, now])?;
        let (column, own) =
            if caller.is_known { ("contributor", caller.contributor) } else { ("origin", caller.origin) };
        // Two ranges of an index, so that the caller's own checks are never read, however many there are.
        for side in ["<", ">"] {
            let query = format!(
                "SELECT field_id FROM checks WHERE mode = ?1 AND held_until = 0 AND {column} {side} ?2
                 AND NOT EXISTS (SELECT 1 FROM submissions WHERE field_id = checks.field_id AND +{column} = ?2) LIMIT 1"
            );
            if let Some(id) = value(&self.db, &query, params![mode.name(), own])? {
                return self.hold_check(id, now).map(|()| Some(id));
            }
        }
        Ok(None)
    }

    fn hold_check(&self, field: i64, now: i64) -> Result<()> {
        execute(
            &self.db,
            "UPDATE checks SET held_until = ?2 WHERE field_id = ?1",
            [field, now + CLAIM_SECONDS],
        )
        .map(drop)
    }

    pub(super) fn has_checks(&self, mode: Mode, base: Base) -> Result<bool> {
        let query = "SELECT 1 FROM checks WHERE mode = ?1 AND base = ?2 LIMIT 1";
        Ok(value::<bool>(&self.db, query, params![mode.name(), base.get()])?.is_some())
    }

    /// For the server's own thread: a dispute, a check that no one holds, or one that keeps a base from finishing.
    pub fn take_own_check(&self, now: i64) -> Result<Option<(i64, StoredField)>> {
        for query in [
            "SELECT field_id FROM checks WHERE is_dispute AND ?1 LIMIT 1",
            "SELECT field_id FROM checks WHERE mode IN ('detailed', 'niceonly') AND held_until <= ?1 LIMIT 1",
            "SELECT field_id FROM bases CROSS JOIN checks USING (mode, base) WHERE is_searched AND ?1 LIMIT 1",
        ] {
            if let Some(id) = value(&self.db, query, [now])? {
                self.hold_check(id, now)?;
                return Ok(Some((id, self.field(id)?)));
            }
        }
        Ok(None)
    }

    pub fn is_check_pending(&self, field: i64) -> Result<bool> {
        Ok(value::<bool>(&self.db, "SELECT 1 FROM checks WHERE field_id = ?1", [field])?.is_some())
    }
}
