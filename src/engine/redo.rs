//! Lets a kernel that is allowed a rare wrong answer work under checks that forgive none.

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::checks::check_launch;
use super::{Batch, Fault, Kernel, Outcome, Work};

/// A sound kernel has under one launch in 400 redone, even where every batch lists all the candidates that it can.
const LAUNCHES_FOR_EACH_REDO: u32 = 100;
/// With this many beyond that share, it is not chance.
const SPARE_REDOS: u32 = 10;

pub struct Readback<W: Work> {
    pub outcomes: Vec<Outcome<W>>,
    pub was_redone: bool,
}

/// A launch that would fail the checks is done again by the kernel's exact form, and the device is judged on that.
pub fn launch_or_redo<W: Work>(
    kernel: &dyn Kernel<W>,
    batches: Vec<Batch<W>>,
) -> LocalBoxFuture<'static, Result<Readback<W>, Fault>> {
    let launch = kernel.launch(&batches);
    let exact = kernel.exact_form();
    async move {
        let outcomes = launch.await?;
        match exact {
            Some(exact) if check_launch(batches.iter().map(|batch| &batch.work), &outcomes).is_err() => {
                Ok(Readback { outcomes: exact.launch(&batches).await?, was_redone: true })
            }
            _ => Ok(Readback { outcomes, was_redone: false }),
        }
    }
    .boxed_local()
}

/// Tells a kernel's rare mistakes from a fault. The checks see only a few of a batch's wrong answers, so a kernel
/// that is often redone also misses many solutions in the batches that pass.
#[derive(Default)]
pub struct RedoAllowance {
    /// The good launches that would make up for the redone ones.
    debt: u32,
}

impl RedoAllowance {
    pub fn record(&mut self, was_redone: bool) {
        self.debt = if was_redone { self.debt + LAUNCHES_FOR_EACH_REDO } else { self.debt.saturating_sub(1) };
    }

    pub fn is_exceeded(&self) -> bool {
        self.debt > SPARE_REDOS * LAUNCHES_FOR_EACH_REDO
    }
}
