//! One device's kernels for each kind of work: loading them, testing them, and keeping the best.

use super::checks::self_test;
use super::history::DeviceHistory;
use super::redo::RedoAllowance;
use super::sizer::{Sizer, Timing};
use super::tuner::{Loaded, Tuner, Verdict};
use super::{Device, Engine, Fault, Identity, Mismatch, Work};

/// What the device has learned about one kind of work.
pub struct KernelChoice<W: Work> {
    kind: W::Kind,
    has_choice: bool,
    /// One of the kernels failed its self-test.
    has_wrong_kernel: bool,
    redos: RedoAllowance,
    pub tuner: Tuner<W>,
    pub sizer: Sizer,
}

pub struct KernelSet<'a, W: Work> {
    engine: &'a Engine<W>,
    device: &'a dyn Device<W>,
    history: &'a DeviceHistory,
    choices: Vec<KernelChoice<W>>,
    /// The kernel that is being compiled or given its self-test, if there are others.
    loading: Option<&'static str>,
}

impl<'a, W: Work> KernelSet<'a, W> {
    pub fn new(engine: &'a Engine<W>, device: &'a dyn Device<W>, history: &'a DeviceHistory) -> Self {
        Self { engine, device, history, choices: Vec::new(), loading: None }
    }

    pub fn choice(&mut self, kind: W::Kind) -> Result<&mut KernelChoice<W>, Fault> {
        let place = self.choices.iter().take_while(|choice| choice.kind != kind).count();
        if place == self.choices.len() {
            let (mut kernels, backend) = (self.device.kernels(kind)?, self.device.identity().backend);
            kernels.retain(|kernel| !self.history.shuns(backend, kernel));
            self.choices.push(KernelChoice {
                kind,
                has_choice: kernels.len() > 1,
                has_wrong_kernel: false,
                redos: RedoAllowance::default(),
                tuner: Tuner::new(kernels, self.device.remembered_kernel(kind)),
                sizer: Sizer::new(self.device.batching_for(kind), self.device.batch_time()),
            });
        }
        Ok(&mut self.choices[place])
    }

    /// A kernel that does not compile, or gives wrong answers, is passed over while another might do.
    pub async fn load_next_kernel(&mut self, kind: W::Kind) -> Result<(), Fault> {
        let mut passed_over: Vec<(&str, Fault)> = Vec::new();
        while let Some(name) = self.choice(kind)?.tuner.next_to_try() {
            self.loading = self.choice(kind)?.has_choice.then_some(name);
            let tested = self.load_and_test(kind, name).await?;
            self.loading = None;
            match tested {
                Ok(loaded) => {
                    let choice = self.choice(kind)?;
                    choice.tuner.begin_turn(loaded);
                    choice.redos = RedoAllowance::default();
                    break;
                }
                Err(fault) => passed_over.push((name, fault)),
            }
        }
        if self.choice(kind)?.tuner.current().is_none() {
            // A wrong answer outranks other faults, as it decides whether earlier work stands.
            let faults = passed_over.into_iter().map(|(_, fault)| fault);
            let worst = faults.min_by_key(|fault| !fault.is_wrong());
            return Err(worst.unwrap_or_else(|| Fault::Unavailable("it has no kernel for this work".into())));
        }
        for (name, fault) in passed_over {
            self.choice(kind)?.has_wrong_kernel |= fault.is_wrong();
            self.engine.notify(format!(
                "The kernel {name} is not used on {}: {fault}.",
                self.device.identity().label()
            ));
        }
        self.note_choice(kind)
    }

    pub fn record(&mut self, kind: W::Kind, timing: Timing) -> Result<(), Fault> {
        let KernelChoice { tuner, sizer, .. } = self.choice(kind)?;
        sizer.record(timing);
        tuner.record(timing, sizer);
        self.note_choice(kind)
    }

    /// A kernel that is redone too often is dropped for this run, and the choice is made again among the others.
    /// Returns whether it is still in use. With no other, as when the user has named it, the device is dropped.
    pub fn record_redo(
        &mut self,
        kind: W::Kind,
        kernel: &'static str,
        was_redone: bool,
    ) -> Result<bool, Fault> {
        let backend = self.device.identity().backend;
        if self.history.shuns(backend, kernel) {
            return Ok(false);
        }
        let redos = &mut self.choice(kind)?.redos;
        redos.record(was_redone);
        if !redos.is_exceeded() {
            return Ok(true);
        }
        self.history.shun(backend, kernel);
        self.choices.retain(|choice| choice.kind != kind);
        self.engine.notify(format!(
            "The kernel {kernel} is not used on {}: too many of its batches were wrong and had to be redone. \
             If the card is overclocked, lower its clocks.",
            self.device.identity().label()
        ));
        if self.device.kernels(kind)?.iter().all(|other| self.history.shuns(backend, other)) {
            return Err(Fault::WrongAnswer(Mismatch::OftenRedone(kernel)));
        }
        Ok(false)
    }

    /// A kernel that has yet to prove itself, on a device that has others.
    pub fn kernel_on_trial(&self) -> Option<&'static str> {
        let mut choices = self.choices.iter().rev().filter(|choice| choice.has_choice);
        self.loading.or_else(|| choices.find_map(|choice| choice.tuner.on_trial()))
    }

    /// The outer fault is the device's, and the inner one the kernel's.
    async fn load_and_test(
        &self,
        kind: W::Kind,
        name: &'static str,
    ) -> Result<Result<Loaded<W>, Fault>, Fault> {
        let kernel = match self.device.load(kind, name).await {
            Ok(kernel) => kernel,
            Err(fault) => return Ok(Err(fault)),
        };
        let answers = self.engine.known_answers.borrow_mut().of(kind);
        match self_test(&*kernel, answers).await {
            Err(lost) if !lost.is_wrong() => Err(lost),
            tested => Ok(tested.map(|()| Loaded { name, kernel })),
        }
    }

    fn note_choice(&mut self, kind: W::Kind) -> Result<(), Fault> {
        if let Some(Verdict { kernel, reason }) = self.choice(kind)?.tuner.take_verdict() {
            let Identity { backend, name, .. } = self.device.identity();
            tracing::info!("{name} ({backend}) runs the kernel {kernel}, {reason}.");
            // The next run gives a kernel that was wrong or dropped another chance, since the card may have been
            // overclocked. The choice would also bind the card's twins.
            if !self.choice(kind)?.has_wrong_kernel && !self.history.shuns_any(backend) {
                self.device.remember_kernel(kind, kernel);
            }
        }
        Ok(())
    }
}
