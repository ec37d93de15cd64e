//! The same passes under CUDA.

use std::sync::LazyLock;

use kernels_u32::nice::midout::Plan;
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, GpuWork};
use lendwatt_engine::Fault;

use super::{pass_named, sizes};
use crate::midout::{Field, Scheme};
use crate::shipped_ptx;

/// This leaves a thread 64 registers. The join then spills a few outside its inner loop, and still gains.
const THREADS_PER_MULTIPROCESSOR: u32 = 1024;

impl CudaWork for Field {
    fn cuda_kernels(scheme: Scheme) -> Vec<&'static str> {
        // A workgroup of 1,024 would be alone on its multiprocessor, which would idle at each barrier.
        Self::gpu_kernels(scheme, Abilities { workgroup_threads: 512, ..Abilities::CUDA })
    }

    fn cuda_source(scheme: Scheme, name: &str) -> Result<Source, Fault> {
        let (Some(pass), Some(sizes)) = (pass_named(name), sizes(scheme)) else {
            return Source::of(None, 0, 0);
        };
        let shader = pass.shader(Plan { is_cuda: true, ..sizes.plan });
        Source::of(Some(shader), pass.threads(), THREADS_PER_MULTIPROCESSOR / pass.threads())
    }

    fn shipped_ptx(scheme: Scheme, pass: &str) -> Option<&'static str> {
        static ALL: LazyLock<String> =
            LazyLock::new(|| shipped_ptx::unpack(include_bytes!("../../../../generated/midout.ptx.gz")));
        shipped_ptx::find_in(&ALL, scheme, pass)
    }
}
