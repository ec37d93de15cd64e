//! Lets a kernel with rare wrong answers work under checks that forgive none.

use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::work::{GpuKernel, GpuWork, Program};
use lendwatt_engine::{Batch, Fault, Kernel, Outcome, Work, check_launch};

pub async fn load_with_exact_form<W: GpuWork>(
    name: &'static str,
    compile: impl AsyncFn(&'static str) -> Result<Rc<dyn Program>, Fault>,
) -> Result<Rc<dyn Kernel<W>>, Fault> {
    let kernel = Rc::new(GpuKernel(compile(name).await?));
    Ok(match W::exact_form(name) {
        Some(exact) => {
            Rc::new(WithExactFallback { fast: kernel, exact: Rc::new(GpuKernel(compile(exact).await?)) })
        }
        None => kernel,
    })
}

/// A launch that would fail the engine's checks is done again exactly, and the device is judged on that.
pub struct WithExactFallback<W> {
    pub fast: Rc<dyn Kernel<W>>,
    pub exact: Rc<dyn Kernel<W>>,
}

impl<W: Work> Kernel<W> for WithExactFallback<W> {
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>> {
        let (landing, exact, batches) = (self.fast.launch(batches), self.exact.clone(), batches.to_vec());
        async move {
            let outcomes = landing.await?;
            match check_launch(batches.iter().map(|batch| &batch.work), &outcomes) {
                Ok(()) => Ok(outcomes),
                Err(_) => exact.launch(&batches).await,
            }
        }
        .boxed_local()
    }
}
