//! A check that a device gives the reference's answer.

use anyhow::{Result, ensure};
use lendwatt_engine::{FallbackGroup, Work};

use crate::new_engine;

pub struct Parity<W: Work> {
    pub work: W,
    /// Brute force is slow, so one answer serves every path and kernel.
    expected: W::Findings,
}

impl<W: Work> Parity<W> {
    pub fn new(work: W) -> Self {
        Self { expected: work.search_plainly(), work }
    }

    pub async fn check(&self, groups: Vec<FallbackGroup<W>>) -> Result<()> {
        let Self { work, expected } = self;
        let engine = new_engine();
        let (_, found) = engine.scan(groups, work.clone()).await?;
        let redone = engine.read(|state| state.devices.redone_batches());
        ensure!(redone == 0, "the exact kernel had to redo its work for {work}");
        ensure!(W::agree(&found, expected), "the reference has another answer for {work}");
        Ok(())
    }
}
