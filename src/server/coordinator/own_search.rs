//! The server's own search of a field. Its answer overrules every member's, so it is held to the checks that a
//! member's device must pass.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fearless_simd::Level;
use lendwatt_nice::Search;

use super::answer::Answer;

/// Between looks at whether the answer is still wanted.
const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct OwnSearch {
    /// The kinds of work that have passed the self-test.
    tested: HashSet<String>,
}

impl OwnSearch {
    pub fn run<W: Search>(
        &mut self,
        work: &W,
        slice: u64,
        is_wanted: impl FnMut() -> bool,
    ) -> Result<Option<Answer>> {
        let findings = self.findings(work, slice, is_wanted)?;
        Ok(findings.map(|findings| Answer::new(W::tally(&findings), work.witnesses(&findings))))
    }

    /// Searches `slice` pieces at a time. It fails only if this machine computes wrongly.
    pub fn findings<W: Search>(
        &mut self,
        work: &W,
        slice: u64,
        mut is_wanted: impl FnMut() -> bool,
    ) -> Result<Option<W::Findings>> {
        if work.size() > 0 && self.tested.insert(format!("{} {:?}", W::NAME, work.kind())) {
            self_test(&W::known_answer_cases(work.kind()), |case| case.search_with_simd(Level::new()))?;
        }
        let mut findings = W::Findings::default();
        let mut done = 0;
        let mut looked_at = Instant::now();
        while done < work.size() {
            let end = work.size().min(done + slice.min(work.longest_batch(done)));
            W::merge(&mut findings, &work.slice(done..end).search_with_simd(Level::new()));
            done = end;
            if looked_at.elapsed() > INTERVAL {
                if !is_wanted() {
                    return Ok(None);
                }
                looked_at = Instant::now();
            }
        }
        work.verify(&findings, false)?;
        Ok(Some(findings))
    }
}

fn self_test<W: Search>(cases: &[W], search: impl Fn(&W) -> W::Findings) -> Result<()> {
    ensure!(!cases.is_empty(), "it found nothing to test itself with");
    for case in cases {
        ensure!(W::agree(&case.search_plainly(), &search(case)), "it failed its self-test on {case}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use lendwatt_engine::Work;
    use lendwatt_nice::Span;

    use super::*;

    #[test]
    fn a_kernel_that_miscounts_fails_the_self_test() {
        let cases = Span::known_answer_cases(40.try_into().unwrap());
        let miscount = |case: &Span| {
            let mut tally = case.search_with_simd(Level::new());
            tally.bins.swap(24, 25);
            tally
        };
        assert!(self_test(&cases, |case| case.search_with_simd(Level::new())).is_ok());
        assert!(self_test(&cases, miscount).is_err() && self_test(&[], miscount).is_err());
    }
}
