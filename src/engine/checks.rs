//! How a device earns trust and keeps it.
//!
//! Recomputing candidates cannot reveal one that was missed, or a count in the wrong bin. So a kernel
//! must also give known answers before it gets real work, and a sample of each batch is recomputed.
//! A sample is counted apart from its batch, so a known answer after each launch guards the main counts.

use std::error::Error;
use std::rc::Rc;
use std::sync::Arc;

use fearless_simd::Level;

use super::{Batch, Fault, Kernel, Outcome, Work};

/// How a device's output was found wrong. Each text names the work.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("no case with a known answer was found")]
    NoKnownAnswers,
    #[error("the answer for {0} is not the known one")]
    KnownAnswer(String),
    #[error("the CPU got another answer for {0}")]
    Sample(String),
    #[error("{batches} batches gave {outcomes} outcomes")]
    Count { batches: usize, outcomes: usize },
    #[error("one candidate cannot fill the list, in {0}")]
    Truncated(String),
    /// From an API that does not say when a GPU has restarted, and leaves that as the only sign.
    #[error("its output for {0} was all zeros")]
    Blank(String),
    #[error("too many batches of {0} were wrong, and it has no other kernel to use")]
    OftenRedone(&'static str),
    #[error("{0}, in {1}")]
    Findings(Arc<dyn Error + Send + Sync>, String),
}

type Answers<W> = Rc<[(W, <W as Work>::Findings)]>;

/// The reference's answers, worked out once for all devices.
pub struct KnownAnswers<W: Work>(Vec<(W::Kind, Answers<W>)>);

impl<W: Work> Default for KnownAnswers<W> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<W: Work> KnownAnswers<W> {
    pub fn of(&mut self, kind: W::Kind) -> Answers<W> {
        if let Some((_, answers)) = self.0.iter().find(|(known, _)| *known == kind) {
            return answers.clone();
        }
        let answer = |case: W| (case.clone(), case.search_plainly());
        let answers: Answers<W> = W::known_answer_cases(kind).into_iter().map(answer).collect();
        self.0.push((kind, answers.clone()));
        answers
    }
}

/// A known-answer case that is run after a launch's real batches.
pub struct Canary<W: Work> {
    answers: Answers<W>,
    index: usize,
}

impl<W: Work> Canary<W> {
    /// They take turns, so that a buffer left over from the last launch does not pass.
    pub fn new(answers: Answers<W>, turn: usize) -> Option<Self> {
        Some(Self { index: turn.checked_rem(answers.len())?, answers })
    }

    pub fn batch(&self) -> Batch<W> {
        Batch { work: self.answers[self.index].0.clone(), sample_at: 0 }
    }

    pub fn check(&self, outcome: Option<Outcome<W>>) -> Result<(), Mismatch> {
        let (case, expected) = &self.answers[self.index];
        match outcome {
            Some(outcome) if W::agree(expected, &outcome.findings) => Ok(()),
            _ => Err(Mismatch::KnownAnswer(case.to_string())),
        }
    }
}

/// A kernel and its exact form each answer alone.
pub async fn self_test<W: Work>(kernel: &dyn Kernel<W>, answers: Answers<W>) -> Result<(), Fault> {
    test_alone(kernel, &answers).await?;
    match kernel.exact_form() {
        Some(exact) => test_alone(&*exact, &answers).await,
        None => Ok(()),
    }
}

async fn test_alone<W: Work>(kernel: &dyn Kernel<W>, answers: &Answers<W>) -> Result<(), Fault> {
    // A workload may pick its cases with the CPU kernel, and one that finds nothing picks none.
    if answers.is_empty() {
        return Err(Fault::SelfTest(Mismatch::NoKnownAnswers));
    }
    let batches: Vec<_> =
        answers.iter().map(|(case, _)| Batch { work: case.clone(), sample_at: 0 }).collect();
    let outcomes = kernel.launch(&batches).await?;
    check_launch(batches.iter().map(|batch| &batch.work), &outcomes).map_err(Fault::SelfTest)?;
    for ((case, expected), outcome) in answers.iter().zip(&outcomes) {
        if !W::agree(expected, &outcome.findings) {
            return Err(Fault::SelfTest(Mismatch::KnownAnswer(case.to_string())));
        }
    }
    Ok(())
}

pub fn check_launch<'a, W: Work>(
    batches: impl ExactSizeIterator<Item = &'a W>,
    outcomes: &[Outcome<W>],
) -> Result<(), Mismatch> {
    if batches.len() != outcomes.len() {
        return Err(Mismatch::Count { batches: batches.len(), outcomes: outcomes.len() });
    }
    batches.zip(outcomes).try_for_each(|(work, outcome)| check(work, outcome))
}

fn check<W: Work>(work: &W, outcome: &Outcome<W>) -> Result<(), Mismatch> {
    if outcome.truncated && work.size() < 2 {
        return Err(Mismatch::Truncated(work.to_string()));
    }
    work.verify(&outcome.findings, outcome.truncated)
        .map_err(|why| Mismatch::Findings(Arc::new(why), work.to_string()))?;
    match &outcome.sample {
        Some((sample, found)) if !W::agree(found, &sample.search_with_simd(Level::new())) => {
            Err(Mismatch::Sample(sample.to_string()))
        }
        _ => Ok(()),
    }
}
