//! The mid-out kernels under CUDA, with no card.

use lendwatt_devices::cuda::CudaWork;
use lendwatt_devices::gpu::GpuWork;
use lendwatt_nice::midout::{Field, Scheme};
use lendwatt_nice::shipped_ptx::heading;

use super::{ptx_for, spilled};

const SHIPPED: &str = "generated/midout.ptx.gz";

fn scheme(base: u32) -> Scheme {
    Scheme::usual(crate::base(base)).unwrap()
}

#[test]
fn the_shipped_ptx_of_the_bases_in_use_matches_the_source() {
    let mut all = String::new();
    let mut is_current = true;
    for scheme in [57, 58, 60, 62, 64, 65].map(scheme) {
        let kernels = Field::cuda_kernels(scheme);
        // The public bases have the second kernel too. It differs only in the pass that has its name.
        let second = (scheme.base().get() >= 64).then_some(kernels[1]);
        for pass in Field::passes(scheme, kernels[0]).into_iter().chain(second) {
            let ptx = ptx_for(61, &Field::cuda_source(scheme, pass).unwrap());
            is_current &= Field::shipped_ptx(scheme, pass) == Some(&ptx);
            all += &(heading(scheme, pass) + &ptx);
        }
    }
    if std::env::var_os("LENDWATT_RENEW").is_some() {
        let mut packed = flate2::read::GzEncoder::new(all.as_bytes(), flate2::Compression::best());
        std::io::copy(&mut packed, &mut std::fs::File::create(SHIPPED).unwrap()).unwrap();
    } else {
        assert!(is_current, "{SHIPPED} is out of date. Run the tests with LENDWATT_RENEW=1");
    }
}

#[test]
fn the_likeliest_join_spills_few_registers() {
    let scheme = scheme(65);
    let bytes = spilled(&Field::cuda_source(scheme, Field::cuda_kernels(scheme)[0]).unwrap(), "sm_75");
    assert!(bytes <= 128, "{bytes}");
}
