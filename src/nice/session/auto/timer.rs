//! Finds out how long a server's nice-only fields take this machine, and remembers that.
//!
//! A server tells a field's size only by handing it out. The public search's sizes are known, so there a field like
//! its own is timed, and none is claimed in vain.

use std::cell::RefCell;
use std::time::{Duration, UNIX_EPOCH};

use super::super::lateness::in_words;
use super::super::{Allowed, PendingClaim, Session};
use super::report::Report;
use super::rule::{FieldSeconds, Machine, REASONABLE_SECONDS, Timing, Timings, is_to_be_given_up};
use crate::cut::{Cut, NiceOnlyField};
use crate::{Base, Search, midout, only};
use lendwatt_client::{Command, Stage, fingerprint, read_record, write_record};
use lendwatt_engine::{Job, Work};

const RECORD_VERSION: u32 = 1;
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const TIMING: Duration = Duration::from_secs(3);
/// Launches that are out have ended after this long.
const COMPLETION_TIME: Duration = Duration::from_secs(1);
/// A GPU compiles and tries each of its kernels first.
const LONGEST_TUNING: Duration = Duration::from_secs(60);

pub struct Timer<'s, 'a> {
    session: &'s Session<'a, NiceOnlyField>,
    report: &'s Report<'s>,
    timings: RefCell<Timings>,
}

impl<'s, 'a> Timer<'s, 'a> {
    pub fn new(session: &'s Session<'a, NiceOnlyField>, report: &'s Report<'s>) -> Self {
        Self { session, report, timings: RefCell::default() }
    }

    fn key(&self) -> String {
        format!("timings-{}", fingerprint(&self.session.api.client.root))
    }

    /// A record that cannot be read costs only another timing.
    pub async fn recall(&self) {
        let text = self.session.storage.read(&self.key()).await.flatten();
        self.timings
            .replace(text.and_then(|text| read_record(&text, RECORD_VERSION).ok()).unwrap_or_default());
    }

    pub fn field_seconds(&self) -> FieldSeconds {
        self.timings.borrow().on(&self.machine())
    }

    fn machine(&self) -> Machine {
        let engine = self.session.run.engine;
        let now = engine.clock.date().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        engine.read(|state| {
            let device = state.devices.opened().cloned().unwrap_or_default();
            let threads = if device.backend == "cpu" { state.devices.wanted_threads().max(1) } else { 1 };
            let effort = threads as f64 * f64::from(state.devices.pace().intensity) / 100.0;
            Machine { device: device.name, effort, now }
        })
    }

    fn note(&self, field: &NiceOnlyField, seconds: f64) {
        let timing = Some(Timing::new(self.machine(), seconds));
        match field {
            Cut::Consecutive(_) => self.timings.borrow_mut().consecutive = timing,
            Cut::MidOut(_) => self.timings.borrow_mut().midout = timing,
        }
    }

    async fn keep(&self) {
        let record = write_record(&*self.timings.borrow(), RECORD_VERSION);
        self.session.storage.write(&self.key(), &record).await;
    }

    pub fn needs_trial(&self) -> bool {
        let FieldSeconds { consecutive, midout } = self.field_seconds();
        self.session.api.is_public() && (consecutive.is_none() || midout.is_none())
    }

    pub async fn try_public_fields(&self) {
        let run = self.session.run;
        run.check_again();
        for field in public_fields() {
            let job = run.engine.add(field.clone());
            let seconds = tokio::select! {
                biased;
                _ = job.findings() => 0.0,
                seconds = self.time(&job, field.size()) => seconds,
            };
            self.note(&field, seconds);
        }
        // The batches that are still out are no contribution either.
        run.engine.clock.sleep(COMPLETION_TIME).await;
        run.enter(Stage::Working);
        self.keep().await;
    }

    pub async fn deliver_unless_too_long(&self, pending: PendingClaim<'a, NiceOnlyField>) {
        let session = self.session;
        let searched = || pending.job.checkpoint().covered(&pending.work);
        let searched_before = searched();
        let mut kept = Vec::new();
        let seconds = tokio::select! {
            biased;
            () = session.follow(&pending, &mut kept) => 0.0,
            seconds = self.time(&pending.job, pending.work.size()) => seconds,
        };
        if seconds > REASONABLE_SECONDS {
            self.note(&pending.work, seconds);
            // A turn that is ending stays so.
            if session.allowed.get() != Allowed::NONE {
                session.allowed.set(self.field_seconds().allowed());
            }
            self.keep().await;
        }
        let progress = pending.job.searched() as f64 / pending.work.size() as f64;
        let has_finds = !NiceOnlyField::listed(&pending.job.findings_so_far()).is_empty();
        let field = Some(fingerprint(&pending.work.to_string()));
        let was_kept = self.timings.borrow().field_to_finish == field;
        if was_kept || has_finds || !is_to_be_given_up(seconds, progress) {
            session.tell_if_long(seconds, progress);
            if seconds > 0.0 && !was_kept {
                self.timings.borrow_mut().field_to_finish = field;
                self.keep().await;
            }
            return session.deliver(pending).await;
        }
        session.run.engine.notify(format!(
            "A nice-only field would take about {} here, so it is left for a faster machine.",
            in_words(seconds)
        ));
        self.report.discard(searched().saturating_sub(searched_before));
        session.fields_taken.set(session.fields_taken.get().saturating_sub(1));
        session.outbox.delete(pending);
    }

    /// Seconds for the whole job. One bad figure may be a busy moment's, so it takes two.
    async fn time(&self, job: &Job<'_, NiceOnlyField>, size: u64) -> f64 {
        let seconds = self.time_at_one_pace(job, size).await;
        if seconds <= REASONABLE_SECONDS {
            seconds
        } else {
            seconds.min(self.time_at_one_pace(job, size).await)
        }
    }

    async fn time_at_one_pace(&self, job: &Job<'_, NiceOnlyField>, size: u64) -> f64 {
        let run = self.session.run;
        loop {
            run.commanded(|command| command != Command::Pause).await;
            let pace = run.engine.read(|state| state.devices.pace());
            tokio::select! {
                biased;
                () = run.commanded(|command| command == Command::Pause) => {}
                rate = self.pieces_per_second(job) => {
                    // It is 0 if a faulty device's work has been dropped.
                    if rate > 0.0 && pace == run.engine.read(|state| state.devices.pace()) {
                        return size as f64 / rate;
                    }
                }
            }
        }
    }

    async fn pieces_per_second(&self, job: &Job<'_, NiceOnlyField>) -> f64 {
        let engine = self.session.run.engine;
        // From one completion to another, so that no work is counted without its time.
        let next_completion = async || {
            let before = job.searched();
            while job.searched() == before {
                engine.clock.sleep(LOOK_INTERVAL).await;
            }
            (job.searched(), engine.clock.now())
        };
        next_completion().await;
        tokio::select! {
            biased;
            () = engine.until(|state| state.devices.is_tuned()) => {}
            () = engine.clock.sleep(LONGEST_TUNING) => {}
        }
        let (before, began) = next_completion().await;
        engine.clock.sleep(TIMING).await;
        let (after, ended) = next_completion().await;
        after.saturating_sub(before) as f64 / (ended - began).as_secs_f64()
    }
}

/// A mid-out field of base 64, and a dense one of base 62, from upstream's window `b62_msd_weak`.
fn public_fields() -> [NiceOnlyField; 2] {
    const SLICES: u64 = 4096;
    let base = |base: u32| Base::try_from(base).expect("it has a range");
    let scheme = midout::Scheme::usual(base(64)).expect("base 64 has a shape");
    let midout =
        midout::Field::of_slices(scheme, scheme.slices() / 2, SLICES).expect("it has so many slices");
    let consecutive = only::Field::new(base(62), 4_473_156_762_334_864_396_992, 10u128.pow(17));
    [Cut::MidOut(midout), Cut::Consecutive(consecutive.expect("it lies in the range"))]
}
