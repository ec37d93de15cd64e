//! Between the supervisor and the worker processes.

use lendwatt_client::{Proof, RunState};
use lendwatt_control::link::{Handover, Instruction, Report, Snapshot, WorkerFailure};
use lendwatt_settings::Problem;

use super::{Driver, Event};
use crate::process::{News, WorkerProcess};
use crate::supervisor::{Action, Exit, WorkerId};

pub struct LiveWorker {
    pub process: WorkerProcess,
    /// Of the settings that it was started with.
    destination: String,
}

impl Driver {
    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Launch(id, state) => {
                let run = self.run.as_mut().expect("only a run is given workers");
                run.note_launch(id);
                if let Some(problem) = run.lack_in_settings() {
                    tracing::error!("{}", problem.message);
                    self.supervisor.note_incomplete_settings(id, problem);
                } else if let Err(problem) = self.launch(id, state) {
                    tracing::error!("{}", problem.message);
                    self.supervisor.note_failure(id, WorkerFailure { problem, may_pass: true });
                    self.supervisor.note_exit(id, Exit::Clean);
                }
            }
            Action::Tell(id, state) => self.tell(id, Instruction::Enter(state)),
            Action::TryNow(id) => self.tell(id, Instruction::TryNow),
            Action::Kill(id) => {
                if let Some(worker) = self.workers.remove(&id) {
                    tracing::warn!("A worker has stopped answering, and is killed.");
                    worker.process.kill();
                }
            }
        }
    }

    fn tell(&self, id: WorkerId, instruction: Instruction) {
        if let Some(worker) = self.workers.get(&id) {
            worker.process.tell(instruction);
        }
    }

    fn launch(&mut self, id: WorkerId, state: RunState) -> Result<(), Problem> {
        let sliders = self.sliders();
        let run = self.run.as_ref().expect("only a run is given workers");
        let proof = self.saved.proof_for(run.destination());
        self.supervisor.set_proof(proof);
        let Some(settings) = run.settings() else {
            return Err(self.file.problem.clone().expect("only a bad file gives no settings"));
        };
        let events = self.event_sender.clone();
        let process = self
            .launcher
            .start(&run.workload, settings, move |news| drop(events.send(Event::Worker(id, news))))
            .map_err(|why| Problem::general(format!("{why:#}")))?;
        let earlier_counts = run.ledger.sum_before(id);
        let verdict = self.rules.verdict_for_workers();
        process.tell(Instruction::Begin(Handover { state, sliders, verdict, proof, earlier_counts }));
        self.workers.insert(id, LiveWorker { process, destination: run.destination().into() });
        Ok(())
    }

    pub(super) fn take_news(&mut self, id: WorkerId, news: News) {
        match news {
            News::Report(Report::Gpus(gpus)) => self.rules.set_gpus(gpus),
            News::Report(Report::Status(snapshot)) => self.take_status(id, snapshot),
            News::Report(Report::Result(event)) => {
                self.supervisor.note_result();
                if self.run.as_ref().is_some_and(|run| run.owns(id)) {
                    self.results.send_modify(|results| results.add(event));
                }
            }
            News::Report(Report::Failed(mut failure, proof)) => {
                failure.problem.table = self.run.as_ref().map(|run| run.workload.name.into());
                self.note_proof(id, proof);
                self.supervisor.note_failure(id, failure);
            }
            News::Report(Report::Leaving) => self.supervisor.note_leaving(id),
            // Windows sends a hidden process nothing but the end of the session, and to one process after another.
            News::Report(Report::Terminated) if cfg!(windows) => self.supervisor.log_off(),
            News::Report(Report::Terminated) => {
                tracing::info!("The worker has been told to end, so the work stops.");
                self.supervisor.note_termination(id);
            }
            News::Exit(exit) => self.take_exit(id, exit),
        }
    }

    fn take_status(&mut self, id: WorkerId, snapshot: Box<Snapshot>) {
        self.note_proof(id, snapshot.proof);
        self.tell_of_headlines(&snapshot.headlines);
        self.supervisor.note_status(id, snapshot.state, snapshot.is_awaiting_reply);
        self.supervisor.note_work_in_hand(id, snapshot.has_work_in_hand);
        let Some(run) = self.run.as_mut().filter(|run| run.owns(id)) else { return };
        run.note_status(id, snapshot);
        for (&later, worker) in self.workers.range(id.next()..) {
            worker.process.tell(Instruction::EarlierCounts(run.ledger.sum_before(later)));
        }
    }

    fn take_exit(&mut self, id: WorkerId, exit: Exit) {
        if let (Some(_), Exit::Crashed(how)) = (self.workers.remove(&id), &exit) {
            tracing::warn!("The worker has ended ({how}).");
        }
        if let Some(run) = &mut self.run {
            run.ledger.close(id);
        }
        self.supervisor.note_exit(id, exit);
    }

    fn note_proof(&mut self, id: WorkerId, proof: Proof) {
        let (Some(worker), Some(run)) = (self.workers.get(&id), &self.run) else { return };
        self.saved.note_proof(&worker.destination, proof);
        self.supervisor.set_proof(self.saved.proof_for(run.destination()));
    }
}
