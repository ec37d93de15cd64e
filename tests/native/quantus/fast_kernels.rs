//! The kernels that drop carries, each with no exact form to redo its work.

use std::rc::Rc;

use async_trait::async_trait;
use lendwatt_devices::cards::{CardApi, Inventory};
use lendwatt_devices::gpu::{Abilities, GpuWork, adapters, load_with_exact_form};
use lendwatt_devices::{Backend, Choice};
use lendwatt_engine::{
    Batch, Batching, Device, DeviceOpener, DeviceSlot, Engine, Fault, Identity, Kernel, SystemClock, Work,
};
use lendwatt_quantus::{Bytes, Difficulty, Span, SpanFindings, Walk};

use crate::fakes::truth;

/// Whatever mines, but is not trusted with a scan.
fn fast_shaders() -> Vec<&'static str> {
    let exact = Span::gpu_kernels(Walk::Consecutive, Abilities::UNLIMITED);
    let mut kernels = Span::gpu_kernels(Walk::Line, Abilities::UNLIMITED);
    kernels.retain(|kernel| !exact.contains(kernel));
    assert!(!kernels.is_empty() && exact.iter().all(|kernel| Span::exact_form(kernel).is_none()));
    kernels
}

fn line(difficulty: u64) -> Span {
    Span::on_line(Bytes([0x3c; 32]), Difficulty::at_least_one(difficulty).target(), &Bytes([7; 24]), 2)
}

fn api(is_cuda: bool) -> CardApi {
    let choice = Choice { allow_software: true, ..Choice::default() };
    let cards = choice.cards(Inventory::of_this_machine()).unwrap().concat();
    cards.into_iter().flat_map(|card| card.apis).find(|it| (it.backend == Backend::Cuda) == is_cuda).unwrap()
}

async fn search(kernel: &dyn Kernel<Span>, spans: &[Span]) -> Vec<SpanFindings> {
    let mut findings = Vec::new();
    for launch in spans.chunks(200) {
        let batches = Vec::from_iter(launch.iter().map(|&work| Batch { work, sample_at: 0 }));
        findings.extend(kernel.launch(&batches).await.unwrap().into_iter().map(|outcome| outcome.findings));
    }
    findings
}

/// A warp's and a workgroup's size and one more or less, and the ends of a line and of the walk.
async fn assert_right_at_edges(kernel: &dyn Kernel<Span>) {
    let sizes = [1, 31, 33, 127, 128, 129].map(|size| 0..size);
    let ends = [1 << 27, Span::MAX_SIZE].map(|end| end - 70..end);
    let spans = Vec::from_iter(sizes.into_iter().chain(ends).map(|offsets| line(8).slice(offsets)));
    assert_eq!(search(kernel, &spans).await, Vec::from_iter(spans.iter().map(Span::search_plainly)));
}

/// The slices below are too short for a block that loops over its batch to take a second turn. This is the longest batch.
async fn assert_finds_all_through_a_long_batch(kernel: &dyn Kernel<Span>) {
    let size = if crate::has_hardware_gpu() { Span::MAX_BATCH } else { 20_000 };
    let batch = [line(size / 100).slice(0..size)];
    let found = search(kernel, &batch).await.remove(0);
    let exact = search(&*kernel.exact_form().unwrap(), &batch).await.remove(0);
    let missed = exact.candidates.iter().filter(|nonce| !found.candidates.contains(nonce)).count();
    assert!(exact.candidates.len() > 50 && missed <= 1, "{missed} of {}", exact.candidates.len());
    assert_eq!(found.hashes, size);
}

/// A wrong hash shows as a wrong checksum, and the slices are so short that few hold two.
async fn assert_rarely_wrong(device: &dyn Device<Span>, name: &'static str) {
    const SLICE: u64 = 20_000;
    let kernel = device.load(Walk::Line, name).await.unwrap();
    assert_right_at_edges(&*kernel).await;
    assert_finds_all_through_a_long_batch(&*kernel).await;

    let count = if crate::has_hardware_gpu() { 10_000 } else { 50 };
    // Each is on a line of its own.
    let slices = Vec::from_iter((0..count).map(|at| line(5000).slice(at << 27..(at << 27) + SLICE)));
    let found = search(&*kernel, &slices).await;
    let exact = if crate::has_hardware_gpu() {
        search(&*kernel.exact_form().unwrap(), &slices).await
    } else {
        slices.iter().map(truth).collect()
    };

    let right = found.iter().zip(&exact).filter(|(found, exact)| found == exact).count();
    let error_rate = -(right as f64 / count as f64).ln() / SLICE as f64;
    println!("{name}: {right} of {count} slices are right, an error rate of {error_rate:.2e}");
    assert!(error_rate < 1e-5);
}

#[tokio::test]
async fn each_fast_shader_is_wrong_less_than_once_in_100_000() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    for kernel in fast_shaders() {
        assert_rarely_wrong(&gpu, kernel).await;
    }
}

/// Has one kernel, which is already loaded.
#[derive(Clone)]
struct OneKernel(Rc<dyn Kernel<Span>>);

#[async_trait(?Send)]
impl Device<Span> for OneKernel {
    fn identity(&self) -> Identity {
        Identity::new("test", "Card")
    }

    fn batching(&self) -> Batching {
        Batching { unit: Span::PER_WORKGROUP, max_size: Span::MAX_BATCH, batches_per_launch: 1, flights: 1 }
    }

    fn kernels(&self, _: Walk) -> Result<Vec<&'static str>, Fault> {
        Ok(vec!["broken"])
    }

    async fn load(&self, _: Walk, _: &'static str) -> Result<Rc<dyn Kernel<Span>>, Fault> {
        Ok(self.0.clone())
    }
}

async fn assert_fails_self_test(kernel: Rc<dyn Kernel<Span>>) {
    assert_right_at_edges(&*kernel.exact_form().unwrap()).await;
    let opener = DeviceOpener::new("Card", move || std::future::ready(Ok(OneKernel(kernel.clone()))));
    let engine = Engine::new(Rc::new(SystemClock::default()), 1);
    let loss =
        engine.scan(vec![vec![DeviceSlot::Gpu(vec![opener])]], line(8).slice(0..200)).await.unwrap_err();
    assert!(loss.to_string().contains("it failed its self-test"), "{loss}");
}

/// A kernel's text, with the line's slope of 35 made 36.
fn broken(text: &str, slope: &str) -> String {
    assert!(text.contains(slope));
    text.replace(slope, &slope.replace("35", "36"))
}

#[tokio::test]
async fn each_fast_shader_fails_its_self_test_when_broken() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    for kernel in fast_shaders() {
        let compile = async |name| {
            let text = Span::wgsl(Walk::Line, name)?;
            let text = if name == kernel { broken(&text, "(35)") } else { text };
            gpu.compile(vec![text], Span::output_words(Walk::Line)).await
        };
        assert_fails_self_test(load_with_exact_form(kernel, compile).await.unwrap()).await;
    }
}

/// Such a kernel has every hash right. It would find no share at a pool's difficulty, or list every near miss.
#[tokio::test]
async fn a_shader_that_misjudges_a_hashs_second_word_fails_its_self_test() {
    let gpu = adapters::open(&api(false)).await.unwrap();
    let kernel = fast_shaders()[0];
    for comparison in [" < ", " >= "] {
        let compile = async |name| {
            let text = Span::wgsl(Walk::Line, name)?;
            assert_eq!(text.matches(" <= ").count(), 1);
            let text = if name == kernel { text.replace(" <= ", comparison) } else { text };
            gpu.compile(vec![text], Span::output_words(Walk::Line)).await
        };
        assert_fails_self_test(load_with_exact_form(kernel, compile).await.unwrap()).await;
    }
}

#[cfg(feature = "cuda")]
mod cuda {
    use lendwatt_devices::cuda::{Cuda, CudaWork};

    use super::*;

    /// The card, and the fast kernels that it can run.
    async fn open() -> (Cuda, Vec<&'static str>) {
        let cuda = Cuda::open(&api(true), Default::default(), None).await.unwrap();
        let mut kernels = Device::<Span>::kernels(&cuda, Walk::Line).unwrap();
        kernels.retain(|kernel| Span::exact_form(kernel).is_some());
        assert!(!kernels.is_empty());
        // It is offered only where it may win, and runs wherever `cuda-tensor` does.
        if kernels.contains(&"cuda-tensor") && !kernels.contains(&"cuda-blackwell") {
            kernels.push("cuda-blackwell");
        }
        (cuda, kernels)
    }

    #[tokio::test]
    #[ignore = "needs an NVIDIA card"]
    async fn each_fast_kernel_is_wrong_less_than_once_in_100_000() {
        let (cuda, kernels) = open().await;
        for kernel in kernels {
            assert_rarely_wrong(&cuda, kernel).await;
        }
    }

    #[tokio::test]
    #[ignore = "needs an NVIDIA card"]
    async fn each_fast_kernel_fails_its_self_test_when_broken() {
        let (cuda, kernels) = open().await;
        for kernel in kernels {
            let compile = async |name| {
                let mut source = Span::cuda_source(Walk::Line, name)?;
                if name == kernel {
                    source.text = broken(&source.text, "{-35,");
                }
                cuda.compile(source, Span::output_words(Walk::Line)).await
            };
            assert_fails_self_test(load_with_exact_form(kernel, compile).await.unwrap()).await;
        }
    }
}
