//! How a device earns trust and keeps it.
//!
//! Recomputing candidates cannot reveal one that was missed, or a count in the wrong bin. So a kernel
//! must also give known answers before it gets real work, and a sample of each batch is recomputed.
//! A sample is counted apart from its batch, so a known answer after each flight guards the main counts.

use std::rc::Rc;

use fearless_simd::Level;

use super::{Batch, Fault, Kernel, Outcome, Work};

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

/// A known-answer case that is launched after a flight's real batches.
pub struct Rearguard<W: Work> {
    answers: Answers<W>,
    index: usize,
}

impl<W: Work> Rearguard<W> {
    /// They take turns, so that a buffer left over from the last flight does not pass.
    pub fn new(answers: Answers<W>, turn: usize) -> Option<Self> {
        Some(Self { index: turn.checked_rem(answers.len())?, answers })
    }

    pub fn batch(&self) -> Batch<W> {
        Batch { work: self.answers[self.index].0.clone(), sample_at: 0 }
    }

    pub fn check(&self, outcome: Option<Outcome<W>>) -> Result<(), String> {
        let (case, expected) = &self.answers[self.index];
        match outcome {
            Some(outcome) if W::agree(expected, &outcome.findings) => Ok(()),
            _ => Err(format!("the answer for {case} is no longer the known one")),
        }
    }
}

pub async fn self_test<W: Work>(kernel: &dyn Kernel<W>, answers: Answers<W>) -> Result<(), Fault> {
    let failed = |why: String| Fault::Disagreed(format!("it failed its self-test: {why}"));
    // A workload may pick its cases with the CPU kernel, and one that finds nothing picks none.
    if answers.is_empty() {
        return Err(failed("no case with a known answer was found".into()));
    }
    let batches: Vec<_> =
        answers.iter().map(|(case, _)| Batch { work: case.clone(), sample_at: 0 }).collect();
    let outcomes = kernel.launch(&batches).await?;
    check_flight(batches.iter().map(|batch| &batch.work), &outcomes).map_err(failed)?;
    for ((case, expected), outcome) in answers.iter().zip(&outcomes) {
        if !W::agree(expected, &outcome.findings) {
            return Err(failed(format!("the answer for {case} is not the known one")));
        }
    }
    Ok(())
}

pub fn check_flight<'a, W: Work>(
    batches: impl ExactSizeIterator<Item = &'a W>,
    outcomes: &[Outcome<W>],
) -> Result<(), String> {
    if batches.len() != outcomes.len() {
        return Err(format!("{} batches gave {} outcomes", batches.len(), outcomes.len()));
    }
    batches.zip(outcomes).try_for_each(|(work, outcome)| check(work, outcome))
}

fn check<W: Work>(work: &W, outcome: &Outcome<W>) -> Result<(), String> {
    if outcome.truncated && work.size() < 2 {
        return Err(format!("one candidate cannot fill the list, in {work}"));
    }
    work.verify(&outcome.findings, outcome.truncated).map_err(|why| format!("{why}, in {work}"))?;
    match &outcome.sample {
        Some((sample, found)) if !W::agree(found, &sample.search_with_simd(Level::new())) => {
            Err(format!("the CPU got another answer for {sample}"))
        }
        _ => Ok(()),
    }
}
