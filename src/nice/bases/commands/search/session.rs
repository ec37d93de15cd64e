//! A run of `base search`: waits for the part, feeds the devices, saves every second, and withdraws what a failed
//! device has searched.

use std::cell::{Cell, RefCell};
use std::future::pending;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::join;
use jiff::Timestamp;
use lendwatt_client::{Command, Event, Phase, Run, Stage, Storage, Store};
use lendwatt_engine::{FallbackGroup, State, until};
use lendwatt_nice::Find;
use tokio::sync::watch;

use super::finds::Finds;
use super::in_hand::{InHand, is_first_finished};
use super::presenter::{RunCounts, Status, TimeLeft};
use super::{KernelLog, LOCK_INTERVAL};
use crate::commands::words::so_many;
use crate::file::{Contents, Failure, FileError, PartFile, this_host};
use crate::work::PieceWork;
use crate::{Assignment, Subject};

const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// For keeping finds, once a run has been told to end.
const LAST_KEEPING_TIME: Duration = Duration::from_secs(3);

pub struct Session<'a, W: PieceWork> {
    run: &'a Run<'a, W>,
    subject: Subject,
    assignment: Assignment,
    /// It is used on other threads, so that a slow disk never starves a device.
    file: Arc<Mutex<PartFile>>,
    in_hand: RefCell<InHand<'a, W>>,
    is_waiting_for_part: Cell<bool>,
    /// How many of the engine's distrusted devices have been withdrawn.
    withdrawn: Cell<usize>,
    /// `None` until the part's file has been read.
    pieces_saved: Cell<Option<u64>>,
    finds: Finds<'a>,
    time_left: RefCell<TimeLeft>,
}

/// Why the pieces in hand are put down.
enum Interruption {
    PartDone,
    Stopped,
    DeviceFailed,
}

impl<'a, W: PieceWork> Session<'a, W> {
    pub fn new(run: &'a Run<'a, W>, file: PartFile, store: &'a dyn Store) -> Self {
        let subject = file.subject();
        let assignment = file.assignment().clone();
        Self {
            run,
            subject,
            in_hand: RefCell::new(InHand::new(run, subject, assignment.clone())),
            assignment,
            file: Arc::new(Mutex::new(file)),
            is_waiting_for_part: Cell::default(),
            withdrawn: Cell::default(),
            pieces_saved: Cell::default(),
            finds: Finds::new(subject.base, Storage::new(run.engine, store)),
            time_left: RefCell::default(),
        }
    }

    /// Returns whether the part is done.
    pub async fn search(
        &self,
        groups: Vec<FallbackGroup<W>>,
        deadline: Option<Instant>,
        emit: &dyn Fn(Event<Status, ()>),
    ) -> bool {
        let has_ended = watch::Sender::new(false);
        let time_limit = async {
            match deadline {
                Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
                None => pending().await,
            }
        };
        let devices_are_wanted = async {
            tokio::select! {
                () = until(&has_ended, |&has| has) => {}
                // Nothing is owed to anyone, so finishing is saving.
                () = self.run.commanded(|command| command == Command::Finish) => {}
                () = time_limit => tracing::info!("The time limit has come."),
            }
            Ok::<(), FileError>(())
        };
        // This outlives the devices, so that it saves whatever has ended their work.
        let keep_file = async {
            let ending = self.keep_file().await;
            if ending.is_err() {
                // The devices end now, since nothing more of theirs can be saved.
                has_ended.send_replace(true);
            }
            self.keep_last_finds().await;
            has_ended.send_replace(true);
            ending
        };
        let conduct = self.run.conduct(groups, devices_are_wanted, async {}, || self.status(), emit);
        let (ending, ()) = join(keep_file, conduct).await;
        if let Err(why) = &ending {
            emit(Event::Failed(lendwatt_client::Failure::lasting(format!(
                "The search has ended: {why:#}. Run again, it goes on from what was saved."
            ))));
        }
        emit(Event::Status(self.status()));
        ending.unwrap_or(false)
    }

    async fn keep_file(&self) -> Result<bool> {
        while !self.with_file(|file| Ok(file.try_lock())).await? {
            self.is_waiting_for_part.set(true);
            self.run.enter(Stage::Working);
            tokio::select! {
                biased;
                () = self.run.stopped() => return Ok(false),
                () = self.run.engine.clock.sleep(LOCK_INTERVAL) => {}
            }
        }
        self.is_waiting_for_part.set(false);
        loop {
            self.load().await?;
            let is_done = match self.search_what_remains().await? {
                Interruption::DeviceFailed => continue,
                Interruption::PartDone => true,
                Interruption::Stopped => false,
            };
            self.with_file(move |file| file.close(is_done)).await?;
            return Ok(is_done);
        }
    }

    async fn load(&self) -> Result<()> {
        let (contents, saved) = self.with_file(|file| Ok((file.load()?, file.unfinished()))).await?;
        let Contents { remaining, finds, damaged, withdrawn } = contents;
        let engine = self.run.engine;
        if damaged > 0 {
            engine.notify(format!("Took {} out of the part's file.", so_many(damaged, "damaged line")));
        }
        self.tell_of_withdrawal(withdrawn);
        self.note_finds(finds);
        self.in_hand.borrow_mut().begin(remaining, saved);
        self.pieces_saved.set(Some(self.in_hand.borrow().pieces_done as u64));
        self.time_left.take();
        if self.run.stage() == Stage::Starting {
            self.run.enter(Stage::Working);
        }
        Ok(())
    }

    async fn search_what_remains(&self) -> Result<Interruption> {
        let is_fed = watch::Sender::new(false);
        let trouble = Cell::new(None);
        let feed = async {
            trouble.set(self.feed().await.err());
            is_fed.send_replace(true);
            pending().await
        };
        let interruption = tokio::select! {
            biased;
            never = feed => never,
            interruption = self.keep_saving(&is_fed) => interruption?,
        };
        trouble.take().map_or(Ok(interruption), Err)
    }

    /// Returns when every piece has been searched.
    async fn feed(&self) -> Result<()> {
        let engine = self.run.engine;
        loop {
            let has_room = self.in_hand.borrow_mut().turn_over()?;
            if self.in_hand.borrow().is_part_done() {
                return Ok(());
            }
            // Pieces that are ruled out at once would otherwise leave no time for anything else.
            tokio::task::yield_now().await;
            if !has_room {
                tokio::select! {
                    () = engine.until(is_first_finished) => {}
                    () = engine.clock.sleep(KernelLog::INTERVAL) => {}
                }
            }
        }
    }

    async fn keep_saving(&self, is_fed: &watch::Sender<bool>) -> Result<Interruption> {
        let engine = self.run.engine;
        let has_new_failure = |state: &State<W>| state.queue.distrusted().len() > self.withdrawn.get();
        loop {
            let keep_finds = async {
                self.finds.keep().await;
                pending().await
            };
            tokio::select! {
                never = keep_finds => never,
                () = engine.clock.sleep(SAVE_INTERVAL) => {}
                () = self.run.stopped() => {}
                () = until(is_fed, |&is| is) => {}
                () = engine.until(has_new_failure) => {}
            }
            let is_last = *is_fed.borrow() || self.run.stage() == Stage::Stopped;
            let is_part_done = self.in_hand.borrow().is_part_done();
            self.note_finds(self.in_hand.borrow().finds());
            let has_failure = engine.read(has_new_failure);
            if has_failure {
                self.withdraw().await?;
            }
            self.save().await?;
            if has_failure {
                return Ok(Interruption::DeviceFailed);
            }
            if is_last && !engine.read(has_new_failure) {
                return Ok(if is_part_done { Interruption::PartDone } else { Interruption::Stopped });
            }
        }
    }

    async fn save(&self) -> Result<()> {
        self.note_finds(self.in_hand.borrow().finds());
        let (finished, unfinished) = self.in_hand.borrow_mut().take_for_saving();
        let pieces_done = self.in_hand.borrow().pieces_done as u64;
        self.with_file(move |file| file.save(finished, &unfinished)).await?;
        self.pieces_saved.set(Some(pieces_done));
        Ok(())
    }

    async fn withdraw(&self) -> Result<()> {
        let all = self.run.engine.read(|state| state.queue.distrusted().to_vec());
        let devices = all[self.withdrawn.replace(all.len())..].iter().map(ToString::to_string).collect();
        let failure = Failure { host: this_host(), devices, time: Timestamp::now() };
        self.tell_of_withdrawal(self.with_file(|file| file.withdraw(failure)).await?);
        Ok(())
    }

    fn tell_of_withdrawal(&self, pieces: u64) {
        if pieces > 0 {
            let pieces = so_many(pieces, "piece");
            self.run
                .engine
                .notify(format!("Took out {pieces} by a device that has failed a check, to search again."));
        }
    }

    fn note_finds(&self, finds: Vec<Find>) {
        self.finds.note(finds, |news| self.run.engine.notify(news));
    }

    /// The part's files have them all, so whatever is left is kept by the next run.
    async fn keep_last_finds(&self) {
        let out_of_time = async {
            self.run.stopped().await;
            self.run.engine.clock.sleep(LAST_KEEPING_TIME).await;
        };
        tokio::select! {
            () = self.finds.keep() => {}
            () = out_of_time => {}
        }
    }

    async fn with_file<T: Send + 'static>(
        &self,
        action: impl FnOnce(&mut PartFile) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T> {
        let file = self.file.clone();
        let act = move || action(&mut file.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(tokio::task::spawn_blocking(act).await.context("writing the part's file failed")??)
    }

    fn status(&self) -> Status {
        let base = self.subject.base;
        let part = self.assignment.part;
        let doing = if self.is_waiting_for_part.get() {
            format!("Another task has part {part} of base {base}. Waiting for it to end.")
        } else if part.count() == 1 {
            format!("Searching base {base}.")
        } else {
            format!("Searching part {part} of base {base}.")
        };
        let mut overview = self.run.overview(Ok(doing.clone()), false);
        if self.is_waiting_for_part.get() && overview.state == Phase::Searching {
            overview.state = Phase::Waiting;
            overview.summary.clone_from(&doing);
            overview.message = doing;
        }
        let in_hand = self.in_hand.borrow();
        let pieces = self.assignment.pieces();
        let progress = if pieces == 0 { 1.0 } else { in_hand.progress_in_pieces() / pieces as f64 };
        let is_working = overview.state == Phase::Searching && self.run.searched() > 0;
        Status {
            seconds_left: self.time_left.borrow_mut().update(
                self.run.engine.clock.now(),
                is_working,
                progress,
            ),
            overview,
            base,
            mode: self.subject.mode(),
            part: part.to_string(),
            pieces: pieces.to_string(),
            pieces_done: self.pieces_saved.get(),
            progress,
            counts: RunCounts { searched: self.run.searched() },
            nice: self.finds.nice(),
        }
    }
}

#[cfg(test)]
mod tests;
