//! The same passes under CUDA.

use std::sync::LazyLock;

use kernels_u32::nice::midout::{Pass, Plan};
use lendwatt_devices::cuda::{CudaWork, Source};
use lendwatt_devices::gpu::{Abilities, GpuWork};
use lendwatt_engine::Fault;

use super::{pass_named, sizes};
use crate::midout::{Field, Scheme};
use crate::shipped_ptx;

impl CudaWork for Field {
    fn cuda_kernels(scheme: Scheme) -> Vec<&'static str> {
        Self::gpu_kernels(scheme, Abilities::CUDA)
    }

    fn cuda_source(scheme: Scheme, name: &str) -> Result<Source, Fault> {
        let (Some(pass), Some(sizes)) = (pass_named(name), sizes(scheme)) else {
            return Source::of(None, 0, 0);
        };
        let threads_per_multiprocessor = match pass {
            Pass::Join(join) if join.held > 12 => 768,
            _ => 1024,
        };
        let shader = pass.shader(Plan { is_cuda: true, ..sizes.plan });
        Source::of(Some(shader), pass.threads(), threads_per_multiprocessor / pass.threads())
    }

    fn shipped_ptx(scheme: Scheme, pass: &str) -> Option<&'static str> {
        static ALL: LazyLock<String> =
            LazyLock::new(|| shipped_ptx::unpack(include_bytes!("../../../../generated/midout.ptx.gz")));
        shipped_ptx::find_in(&ALL, scheme, pass)
    }
}
