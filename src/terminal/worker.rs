//! A worker's end of its link with the app.

use std::cell::RefCell;
use std::io::stdin;

use anyhow::{Result, bail};
use clap::ArgMatches;
use lendwatt_client::{Event, Order, Overview, Phase, Proof, RunState};
use lendwatt_console::signals::Signals;
use lendwatt_console::{self as console, Usage};
use lendwatt_control::link::{
    Handover, Instruction, Json, Report, Sliders, Snapshot, WORKER_OPTION, WorkerFailure, fields_of, json_of,
};
use lendwatt_devices::{Choice, NativeWork};
use lendwatt_engine::Work;
use lendwatt_pausing::{Gpu, Verdict};
use lendwatt_settings::{Problem, Refusal};
use tokio::sync::mpsc;

use crate::pace::PaceControl;
use crate::run_control::RunControl;
use crate::{Counts, Presenter, RunOptions};

const GPU_KEYS: [&str; 2] = ["device", "backend"];
const METRICS_HOST_KEY: &str = "metrics-host";
const METRICS_PORT_KEY: &str = "metrics-port";
const NO_METRICS_KEY: &str = "no-metrics";
const NO_APP: &str = "the app that started this process has ended, or is of another release";

/// Whether the app has started this process.
pub fn is_worker(program: &ArgMatches) -> bool {
    program.subcommand().is_some_and(|(_, given)| matches!(given.try_get_one(WORKER_OPTION), Ok(Some(true))))
}

/// The text that a worker uses in place of the settings file.
pub fn read_settings() -> Result<String> {
    match read_instruction() {
        Some(Instruction::Settings(text)) => Ok(text),
        _ => bail!(NO_APP),
    }
}

/// For an error that has ended the worker before its run began.
pub fn report_error(command: &str, error: &anyhow::Error) {
    let problem = match error.downcast_ref::<Refusal>() {
        Some(refusal) => refusal.problem(command),
        None => Problem::general(format!("{error:#}")),
    };
    // A sensor or a port may be missing only for now, as at login.
    send(&Report::Failed(WorkerFailure { problem, may_pass: !error.is::<Usage>() }, Proof::None));
}

fn read_instruction() -> Option<Instruction> {
    serde_json::from_str(&stdin().lines().next()?.ok()?).ok()
}

fn send(report: &Report) {
    console::print(json_of(report).to_string());
}

/// What the app has started this worker for.
pub(crate) enum Task {
    Check { changed_keys: Vec<String> },
    Work(AppLink),
}

impl Task {
    pub fn read() -> Result<Self> {
        match read_instruction() {
            Some(Instruction::Check { changed_keys }) => Ok(Self::Check { changed_keys }),
            Some(Instruction::Begin(Handover { state, sliders, verdict, proof, earlier_counts })) => {
                Ok(Self::Work(AppLink {
                    first_state: state,
                    first_sliders: sliders,
                    first_verdict: verdict,
                    proof,
                    earlier_counts: RefCell::new(earlier_counts),
                }))
            }
            _ => bail!(NO_APP),
        }
    }
}

impl RunOptions {
    /// Finds what a run would find only once it had begun.
    pub(crate) async fn check<W: NativeWork>(
        &self,
        choice: &Choice,
        kinds: &[W::Kind],
        changed_keys: &[String],
    ) -> Result<()> {
        let unusable = |key, fault| Refusal::new(key, format!("this cannot be used here: {fault}"));
        if let Err(fault) = choice.check() {
            let key = match choice {
                Choice { devices, .. } if !devices.is_empty() => "device",
                Choice { kernel: Some(_), .. } if !choice.wants_gpus() => "kernel",
                _ => "backend",
            };
            bail!(unusable(key, fault));
        }
        // Otherwise the cards are open in the worker that this one would replace, and some allow only one process.
        if let Some(key) = GPU_KEYS.into_iter().find(|&key| changed_keys.iter().any(|changed| changed == key))
        {
            choice.check_opening::<W>().await.map_err(|fault| unusable(key, fault))?;
        }
        choice.check_gpu_kernel::<W>(kinds).await.map_err(|fault| unusable("kernel", fault))?;
        let refusal = |why| Refusal::new(METRICS_HOST_KEY, format!("that address cannot be used: {why}"));
        self.metrics.check_host().await.map_err(refusal)?;
        // Otherwise the port is held by the worker that this one would replace.
        if changed_keys.iter().any(|key| key == METRICS_PORT_KEY || key == NO_METRICS_KEY) {
            let refusal = |why| Refusal::new(METRICS_PORT_KEY, format!("that port cannot be used: {why}"));
            self.metrics.check_port().await.map_err(refusal)?;
        }
        Ok(())
    }
}

pub(crate) struct AppLink {
    pub first_state: RunState,
    pub first_sliders: Sliders,
    pub first_verdict: Verdict,
    pub proof: Proof,
    earlier_counts: RefCell<Json>,
}

impl AppLink {
    pub fn report_gpus(&self, gpus: &[Gpu]) {
        send(&Report::Gpus(gpus.to_vec()));
    }

    /// It never returns.
    pub async fn obey<W: Work>(
        &self,
        signals: &mut Signals,
        control: &RunControl<'_, W>,
        pace: &PaceControl<'_, W>,
    ) {
        let (sender, mut instructions) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            // If the app dies, its work must not go on unseen.
            let last = Instruction::Enter(RunState::Leaving);
            std::iter::from_fn(read_instruction).chain([last]).try_for_each(|given| sender.send(given).ok())
        });
        loop {
            tokio::select! {
                Some(instruction) = instructions.recv() => match instruction {
                    Instruction::Enter(state) => {
                        if state == RunState::Leaving {
                            send(&Report::Leaving);
                        }
                        control.enter(state);
                    }
                    Instruction::TryNow => control.obey(Order::TryNow),
                    Instruction::Sliders(sliders) => pace.set_sliders(sliders),
                    Instruction::Rules(verdict) => control.take_verdict(verdict),
                    Instruction::EarlierCounts(counts) => *self.earlier_counts.borrow_mut() = counts,
                    Instruction::Settings(_) | Instruction::Check { .. } | Instruction::Begin(_) => {}
                },
                _ = signals.next() => {
                    send(&Report::Terminated);
                    control.obey(Order::Leave);
                }
            }
        }
    }

    /// A status is first given the counts of the whole run, which the log and the metrics then show too.
    pub fn report<W: Work, P: Presenter>(
        &self,
        event: &mut Event<P::Status, P::Accepted>,
        control: &RunControl<W>,
    ) {
        send(&match event {
            Event::Status(status) => {
                let own_counts = P::counts(status);
                let mut counts: P::Counts =
                    serde_json::from_str(self.earlier_counts.borrow().get()).unwrap_or_default();
                counts.add(&own_counts);
                P::set_counts(status, counts);
                Report::Status(Box::new(snapshot::<W, P>(status.clone(), &own_counts, control)))
            }
            Event::Accepted(accepted) => Report::Result(json_of(&console::event("result", accepted))),
            Event::Failed(failure) => {
                let problem = Problem::general(failure.message.clone());
                Report::Failed(WorkerFailure { problem, may_pass: failure.may_pass }, control.run.proof())
            }
        });
    }
}

fn snapshot<W: Work, P: Presenter>(
    mut status: P::Status,
    own_counts: &P::Counts,
    control: &RunControl<W>,
) -> Snapshot {
    let overview = P::overview_mut(&mut status);
    // On a page, only a run that its user can resume is called paused.
    if overview.state == Phase::Paused && !control.state().is_paused() {
        overview.state = Phase::Waiting;
    }
    let Overview { state: phase, message, rate, lifetime, .. } = overview.clone();
    Snapshot {
        status: fields_of(&status),
        own_counts: json_of(own_counts),
        state: control.state(),
        proof: control.run.proof(),
        is_awaiting_reply: control.run.is_awaiting_reply(),
        has_work_in_hand: P::has_work_in_hand(&status),
        phase,
        message,
        rate,
        // These outlast the worker, unlike those of the rules and of keeping awake.
        notices: control.run.engine.notices(),
        lifetime,
        credited: P::credited(&status).map(String::from),
        figures: P::figures(&status),
        headlines: P::headlines(&status),
    }
}
