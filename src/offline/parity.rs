//! A check that a device gives the reference's answer.

use anyhow::{Result, ensure};
use lendwatt_devices::{Choice, NativeWork};

use crate::with_engine;

pub struct Parity<W: NativeWork> {
    pub work: W,
    /// Brute force is slow, so one answer serves every path and kernel.
    expected: W::Findings,
}

impl<W: NativeWork> Parity<W> {
    pub fn new(work: W) -> Self {
        Self { expected: work.search_plainly(), work }
    }

    pub async fn check(&self, choice: &Choice) -> Result<()> {
        let Self { work, expected } = self;
        let (found, redone) = with_engine(choice, async |engine, groups| {
            let (_, found) = engine.scan(groups, work.clone()).await?;
            Ok((found, engine.read(|state| state.devices.redone_batches())))
        })
        .await?;
        ensure!(redone == 0, "the exact kernel had to redo its work for {work}");
        ensure!(W::agree(&found, expected), "the reference has another answer for {work}");
        Ok(())
    }
}
