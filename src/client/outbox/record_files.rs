//! The outbox records that this run holds the locks of.
//!
//! A run writes its new claims in one record, and takes over any whose run has ended. A claim never moves
//! to another record, so no crash can leave it in two.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::totals_store::{Credit, Gain, TotalsStore};
use super::{ClaimId, format};
use crate::storage::{Storage, Unreadable};
use crate::{Lock, StoreError};
use lendwatt_engine::DeviceTag;

/// More tabs or processes than this, for one server, work without storage.
const MAX_RECORDS: usize = 256;

/// One claim, as it is written.
#[derive(Clone)]
pub struct Line {
    pub pending: ClaimId,
    pub json: String,
    pub is_finished: bool,
    pub devices: Vec<DeviceTag>,
    pub worth: Gain,
}

pub struct Record {
    pub key: String,
    /// What storage has now.
    pub lines: RefCell<Vec<Line>>,
    /// `None` if storage has no such record now.
    credit: Cell<Option<Credit>>,
    /// Gained by claims that have left it, and not yet in its credit.
    unwritten: Cell<Gain>,
    _lock: Lock,
}

pub struct RecordFiles<'a> {
    pub storage: Storage<'a>,
    pub totals: TotalsStore<'a>,
    random: RefCell<fastrand::Rng>,
    server: String,
    prefix: String,
    /// The first takes the new claims.
    records: RefCell<Vec<Rc<Record>>>,
    left_alone: RefCell<Vec<String>>,
}

impl<'a> RecordFiles<'a> {
    pub fn new(
        storage: Storage<'a>,
        totals: TotalsStore<'a>,
        seed: u64,
        workload: &str,
        server: &str,
    ) -> Self {
        let prefix = format::key_prefix(workload, server);
        Self {
            storage,
            totals,
            random: fastrand::Rng::with_seed(seed).into(),
            server: server.into(),
            prefix,
            records: RefCell::default(),
            left_alone: RefCell::default(),
        }
    }

    /// Locks the records that no one holds, and gives each with its lines. Each must then be kept or left alone.
    pub async fn take_stock(&self) -> Vec<(Record, String)> {
        let mut found = Vec::new();
        let Some(keys) = self.storage.keys(&self.prefix).await else { return found };
        if self.records.borrow().is_empty() {
            self.begin_record(&keys).await;
        }
        for key in keys {
            if let Some(Some((record, Some(text)))) = self.open(key).await {
                match format::read(&self.server, &text) {
                    Ok(lines) => found.push((record, lines.into())),
                    Err(why) => self.leave_alone(record, why),
                }
            }
        }
        found
    }

    async fn begin_record(&self, in_use: &[String]) {
        let keys = (0..MAX_RECORDS).map(|number| format!("{}{number}", self.prefix));
        for key in keys.filter(|key| !in_use.contains(key)) {
            match self.open(key).await {
                Some(Some((record, None))) => return drop(self.keep(record)),
                Some(_) => {}
                None => return,
            }
        }
        self.storage.warn(&StoreError::Crowded);
    }

    /// `None` if storage has failed, and `Some(None)` if the record is not to be had.
    async fn open(&self, key: String) -> Option<Option<(Record, Option<String>)>> {
        let is_held = self.records.borrow().iter().any(|record| record.key == key);
        if is_held || self.left_alone.borrow().contains(&key) {
            return Some(None);
        }
        let Some(lock) = self.storage.try_lock(&key).await? else { return Some(None) };
        let text = self.storage.read(&key).await?;
        let credit =
            text.as_deref().map(|text| format::credit_in(text).unwrap_or_else(|| self.new_credit())).into();
        Some(Some((
            Record { key, lines: RefCell::default(), credit, unwritten: Cell::default(), _lock: lock },
            text,
        )))
    }

    fn new_credit(&self) -> Credit {
        Credit { id: self.random.borrow_mut().u32(..), gain: Gain::default() }
    }

    pub fn keep(&self, record: Record) -> Rc<Record> {
        let record = Rc::new(record);
        self.records.borrow_mut().push(record.clone());
        record
    }

    pub fn leave_alone(&self, record: Record, why: Unreadable) {
        self.storage.leave_alone(&record.key, why);
        self.left_alone.borrow_mut().push(record.key);
    }

    /// For a claim that has left this record, or else the one that takes the new claims.
    pub fn credit(&self, key: Option<&str>, gain: Gain) {
        if let Some(record) =
            self.records.borrow().iter().find(|record| key.is_none_or(|key| key == record.key))
        {
            record.unwritten.set(record.unwritten.get() + gain);
        }
    }

    /// What the stored totals lack, if the claims in hand are now worth this much.
    pub fn gain_beyond_totals(&self, worth: Gain) -> Gain {
        let of = |record: &Rc<Record>| {
            let written = record.credit.get().map(|credit| self.totals.not_included(&record.key, credit));
            written.unwrap_or_default() + record.unwritten.get() - worth_of(&record.lines.borrow())
        };
        worth + self.records.borrow().iter().map(of).sum()
    }

    /// `lines_of` is given a record's key, and whether that record takes the new claims.
    pub async fn write(
        &self,
        lines_of: &dyn Fn(&str, bool) -> Vec<Line>,
        distrusted: &dyn Fn(&[DeviceTag]) -> bool,
    ) {
        let records = self.records.borrow().clone();
        for (index, record) in records.iter().enumerate() {
            let lines = lines_of(&record.key, index == 0);
            if let Err(why) = self.replace(record, &lines).await {
                self.storage.warn(&why);
                if record.is_worse_than_none(&lines, distrusted) {
                    // Full storage may still allow this. If not, the next write tries again.
                    let _ = self.remove(record).await;
                }
            } else if index > 0 && record.credit.get().is_none() {
                self.records.borrow_mut().retain(|held| !Rc::ptr_eq(held, record));
            }
        }
    }

    /// This has no time limit, or a write that was given up on could complete after a later one.
    async fn replace(&self, record: &Record, lines: &[Line]) -> Result<(), StoreError> {
        let (text, stored, unwritten) = (joined(lines), record.credit.get(), record.unwritten.get());
        let mut credit = stored.unwrap_or_else(|| self.new_credit());
        credit.gain = credit.gain + unwritten + worth_of(lines) - worth_of(&record.lines.borrow());
        // An empty record stays until the totals have its credit.
        let is_included = |credit| self.totals.not_included(&record.key, credit) == Gain::default();
        if lines.is_empty() && is_included(credit) && stored.is_none_or(is_included) {
            return self.remove(record).await;
        }
        if stored != Some(credit) || text != joined(&record.lines.borrow()) {
            self.storage.store.write(&record.key, &format::write(&self.server, credit, &text)).await?;
            record.lines.replace(lines.into());
            record.credit.set(Some(credit));
            record.unwritten.set(record.unwritten.get() - unwritten);
            self.totals.has_news.set(true);
        }
        Ok(())
    }

    /// Whatever the totals lack of its credit goes into the next record under this key.
    async fn remove(&self, record: &Record) -> Result<(), StoreError> {
        if let Some(credit) = record.credit.get() {
            self.storage.store.remove(&record.key).await?;
            let left_over = self.totals.not_included(&record.key, credit) - worth_of(&record.lines.take());
            record.credit.set(None);
            record.unwritten.set(record.unwritten.get() + left_over);
            self.totals.has_news.set(true);
        }
        Ok(())
    }
}

impl Record {
    /// Whether a later run would send a wrong result from it, or could only repeat one.
    fn is_worse_than_none(&self, current: &[Line], distrusted: &dyn Fn(&[DeviceTag]) -> bool) -> bool {
        let stored = self.lines.borrow();
        let is_open = |line: &Line| current.iter().any(|open| open.pending == line.pending);
        let has_unsent_result = stored.iter().any(|line| line.is_finished && is_open(line));
        stored.iter().any(|line| distrusted(&line.devices) || !is_open(line) && !has_unsent_result)
    }
}

fn worth_of(lines: &[Line]) -> Gain {
    lines.iter().map(|line| line.worth).sum()
}

fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [&line.json, "\n"]).collect()
}
