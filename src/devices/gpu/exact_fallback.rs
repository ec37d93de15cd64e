//! Pairs a kernel that is allowed a rare wrong answer with the one that is not. The engine decides which runs.

use std::rc::Rc;

use futures_util::future::LocalBoxFuture;

use super::work::{GpuKernel, GpuWork, Program};
use lendwatt_engine::{Batch, Fault, Kernel, Outcome};

pub async fn load_with_exact_form<W: GpuWork>(
    name: &'static str,
    compile: impl AsyncFn(&'static str) -> Result<Rc<dyn Program>, Fault>,
) -> Result<Rc<dyn Kernel<W>>, Fault> {
    let kernel = GpuKernel(compile(name).await?);
    Ok(match W::exact_form(name) {
        Some(exact) => {
            Rc::new(WithExactForm { fast: kernel, exact: Rc::new(GpuKernel(compile(exact).await?)) })
        }
        None => Rc::new(kernel),
    })
}

struct WithExactForm {
    fast: GpuKernel,
    exact: Rc<GpuKernel>,
}

impl<W: GpuWork> Kernel<W> for WithExactForm {
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>> {
        self.fast.launch(batches)
    }

    fn exact_form(&self) -> Option<Rc<dyn Kernel<W>>> {
        Some(self.exact.clone())
    }
}
