//! The mid-out GPU kernels, against the reference, the CPU's kernel and upstream's counts.

use fearless_simd::Level;
use kernels_u32::SCRATCH_WORDS;
use kernels_u32::nice::midout::buffers::output;
use kernels_u32::nice::midout::{Pass, Plan};
use lendwatt_devices::cards::Inventory;
use lendwatt_devices::gpu::{Abilities, Gpu, GpuWork, adapters};
use lendwatt_devices::{Backend, Choice};
use lendwatt_engine::{Batch, Device, Outcome, Work, check_launch};
use lendwatt_nice::Base;
use lendwatt_nice::midout::{Field, Scheme, gpu, reference};

/// Upstream published its counts in base 64. Those of base 65 come from the definitions alone.
const KNOWN_SLICE: u64 = 712_012_851;
const KNOWN_COUNTS: [(u32, u64, u64); 2] = [(64, 11_768_560, 337_904), (65, 16_497_727, 527_437)];

fn scheme(base: u32) -> Scheme {
    Scheme::usual(crate::base(base)).unwrap()
}

fn usual_schemes() -> Vec<Scheme> {
    let bases = Base::all().filter(|&base| lendwatt_nice::only::has_roots(base));
    bases.filter_map(|base| Scheme::usual(base).ok()).collect()
}

/// A few pieces of the slices that hold the range's ends, with the blocks there, and of a seeded one.
fn cases(scheme: Scheme, pieces: u64) -> Vec<Field> {
    let b = u64::from(scheme.base().get());
    let range = scheme.base().range();
    let mut random = fastrand::Rng::with_seed(b);
    let inside = random.u128(range.clone());
    let case = |n: u128| {
        let digit = (n / scheme.top_weight()) as u64 % b;
        let first = random.u64(..b - 2) * b + digit;
        Field::of_slices(scheme, scheme.slice_of(n), 1).unwrap().slice(first..first + pieces)
    };
    [range.start, range.end - 1, inside].map(case).into()
}

async fn conforms(choice: Choice, cases: &[Field]) {
    let found = crate::search_all(&choice, cases.iter().cloned()).await;
    for (case, findings) in cases.iter().zip(found) {
        assert_eq!(findings, case.search_with_simd(Level::new()), "{case}, {:?}", choice.kernel);
    }
}

async fn conforms_in_full(choice: fn(&str) -> Choice, kernels: &[&str]) {
    let cases = Vec::from_iter(usual_schemes().into_iter().flat_map(|scheme| cases(scheme, 150)));
    for kernel in kernels {
        conforms(choice(kernel), &cases).await;
        let slices = KNOWN_COUNTS.map(|(base, ..)| Field::of_slices(scheme(base), KNOWN_SLICE, 1).unwrap());
        let found = crate::search_all(&choice(kernel), slices).await;
        for (findings, (base, survivors, checked)) in found.iter().zip(KNOWN_COUNTS) {
            let counts = findings.total();
            assert_eq!((counts.survivors, counts.checked), (survivors, checked), "base {base}, {kernel}");
        }
    }
}

async fn open_gpu() -> Gpu {
    let cards = crate::wgpu_choice("").cards(Inventory::of_this_machine()).unwrap().concat();
    let api = cards.iter().flat_map(|card| &card.apis).find(|it| it.backend != Backend::Cuda).unwrap();
    adapters::open(api).await.unwrap()
}

#[test]
fn every_base_with_roots_from_40_to_70_has_a_kernel_for_any_device() {
    let bases =
        Base::all().filter(|&base| (40..=70).contains(&base.get()) && lendwatt_nice::only::has_roots(base));
    for base in bases {
        assert!(!Field::gpu_kernels(scheme(base.get()), Abilities::GUARANTEED).is_empty(), "base {base}");
    }
}

/// A second would list the residues again, and leave each piece half of its tops.
#[test]
fn a_slice_of_a_public_base_is_one_dispatch() {
    for base in [64, 65] {
        let work = Field::of_slices(scheme(base), KNOWN_SLICE, 1).unwrap();
        assert_eq!(Field::encode(&Batch { work, sample_at: 0 }).len(), 1, "base {base}");
    }
}

#[tokio::test]
async fn every_wgpu_kernel_conforms() {
    let gpu = open_gpu().await;
    if crate::has_hardware_gpu() {
        return conforms_in_full(crate::wgpu_choice, &Device::<Field>::kernels(&gpu, scheme(64)).unwrap())
            .await;
    }
    println!("A software GPU searches a few pieces of three bases");
    for base in [45, 70] {
        conforms(crate::wgpu_choice(smallest_kernel()), &cases(scheme(base), 2)).await;
    }
    // Mesa's software driver offers too little workgroup memory for this one, but takes what a shader needs.
    let kernel = Device::<Field>::load(&gpu, scheme(64), "u32-bytes").await.unwrap();
    for work in cases(scheme(64), 2) {
        let outcomes = kernel.launch(&[Batch { work: work.clone(), sample_at: 1 }]).await.unwrap();
        check_launch([&work].into_iter(), &outcomes).unwrap();
        assert_eq!(outcomes[0].findings, work.search_with_simd(Level::new()), "{work}");
    }
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn every_cuda_kernel_conforms() {
    use lendwatt_devices::cuda::CudaWork;

    conforms_in_full(crate::cuda_choice, &Field::cuda_kernels(scheme(64))).await;
}

#[tokio::test]
async fn a_piece_with_more_to_list_than_a_device_has_room_for_loses_nothing() {
    let case = Field::known_answer_cases(scheme(64)).remove(0).with_cutoff(0);
    assert!(case.search_with_simd(Level::new()).listed.len() > 2 * output::LIST_CAPACITY);
    conforms(crate::wgpu_choice(smallest_kernel()), &[case]).await;
}

fn smallest_kernel() -> &'static str {
    Field::gpu_kernels(scheme(64), Abilities::GUARANTEED)[0]
}

const BINDINGS: &str = "@group(0) @binding(0) var<storage, read_write> input: array<u32>;
    @group(0) @binding(1) var<storage, read_write> output: array<u32>;
    @group(0) @binding(2) var<storage, read_write> scratch: array<vec4<u32>>;";
const SABOTEURS: u32 = 1024;

/// A pass that inverts the first two words of each record that starts with the two at the input's end. Run again, it
/// puts them back.
fn saboteur() -> String {
    format!(
        "{BINDINGS}
        @compute @workgroup_size(256)
        fn search(@builtin(global_invocation_id) id: vec3<u32>) {{
            _ = output[0];
            let wanted = vec2(input[arrayLength(&input) - 2], input[arrayLength(&input) - 1]);
            for (var at = id.x; at < {}; at += 256 * {SABOTEURS}) {{
                let record = scratch[at];
                if all(record.xy == wanted) || all(record.xy == ~wanted) {{ scratch[at] = vec4(~record.xy, record.zw); }}
            }}
        }}",
        SCRATCH_WORDS / 4
    )
}

#[tokio::test]
async fn a_witness_that_any_pass_drops_or_a_workgroup_that_never_ends_is_noticed() {
    let scheme = scheme(45);
    let k = scheme.shape().residue_digits;
    let pieces = Field::known_answer_cases(scheme).remove(0);
    let mut halves = [pieces.slice(0..1), pieces.slice(1..2)].into_iter();
    let (work, witness) =
        halves.find_map(|half| Some((half.clone(), half.search_plainly().listed.first()?.number))).unwrap();
    let top = (witness / scheme.top_weight()) as u32;
    let low = (witness % u128::from(scheme.lows())) as u32;
    let words = |set: Option<u128>| [set.unwrap() as u32, (set.unwrap() >> 32) as u32];
    let certificate = words(reference::certificate(scheme, top, scheme.slice_of(witness), k));
    let residue = words(reference::lowest_digits(scheme.base(), witness, k - 1));

    // A saboteur follows each pass, and is idle unless it is given workgroups.
    let passes = Field::passes(scheme, smallest_kernel());
    let texts = passes.iter().flat_map(|pass| [Field::wgsl(scheme, pass).unwrap(), saboteur()]).collect();
    let gpu = open_gpu().await;
    let program = gpu.compile(texts, output::WORDS).await.unwrap();
    let batch = Batch { work, sample_at: 0 };
    let search = async |record: [u32; 2], sabotaged: &[usize], cut_short: Option<usize>| -> Outcome<Field> {
        let mut dispatches = Field::encode(&batch);
        for dispatch in &mut dispatches {
            let with_saboteur = |(pass, &workgroups): (usize, &u32)| {
                [
                    workgroups - u32::from(cut_short == Some(pass)),
                    if sabotaged.contains(&pass) { SABOTEURS } else { 0 },
                ]
            };
            dispatch.workgroups = dispatch.workgroups.iter().enumerate().flat_map(with_saboteur).collect();
            dispatch.input.extend(record);
        }
        Field::decode(&batch, &program.run(&dispatches).await.unwrap())
    };
    let has_witness =
        |outcome: &Outcome<Field>| outcome.findings.listed.iter().any(|find| find.number == witness);
    let passes_checks = |outcome| check_launch([&batch.work].into_iter(), &[outcome]).is_ok();

    let untouched = search([0, 0], &[], None).await;
    assert!(has_witness(&untouched) && passes_checks(untouched));
    for (stage, record, sabotaged) in [
        ("its top", certificate, &[0][..]),
        ("its residue", residue, &[1]),
        ("its residue's mark", residue, &[1, 2]),
        ("its pairing", residue, &[2]),
        ("its final test", [top, low], &[3]),
    ] {
        let outcome = search(record, sabotaged, None).await;
        assert!(!has_witness(&outcome) && !passes_checks(outcome), "{stage}");
    }
    for (pass, name) in passes.iter().enumerate() {
        assert_eq!(search([0, 0], &[], Some(pass)).await.findings.pieces, 0, "{name}");
    }
}

#[tokio::test]
async fn every_list_that_overflows_says_so() {
    let scheme = scheme(45);
    let plan = gpu::sizes(scheme).unwrap().plan;
    let batch = Batch { work: Field::known_answer_cases(scheme).remove(0), sample_at: 0 };
    let pass = |name| Field::wgsl(scheme, name).unwrap();
    let cramped_tops = Pass::Tops.shader(Plan { top_room: 1, ..plan }).wgsl().unwrap();
    // This makes a list seem full before any pass has written to it.
    let filling = |counter: usize| {
        format!(
            "{BINDINGS} @compute @workgroup_size(1) fn search() {{ _ = input[0]; _ = scratch[0]; output[{counter}] = 1u << 30; }}"
        )
    };
    let class = batch.work.rows().next().unwrap().class as usize;
    let gpu = open_gpu().await;
    for (list, filler, tops) in [
        ("tops", filling(output::WORDS - 1), cramped_tops),
        ("residues", filling(output::RESIDUES + class), pass("tops")),
        ("checked", filling(output::CHECKED), pass("tops")),
    ] {
        let mut texts = vec![filler, tops];
        texts.extend(Field::passes(scheme, smallest_kernel())[1..].iter().map(|name| pass(name)));
        let program = gpu.compile(texts, output::WORDS).await.unwrap();
        let mut dispatches = Field::encode(&batch);
        for dispatch in &mut dispatches {
            dispatch.workgroups.insert(0, 1);
        }
        let words = program.run(&dispatches).await.unwrap();
        assert_ne!(words[output::OVERFLOWED], 0, "{list}");
        assert!(Field::decode(&batch, &words).truncated, "{list}");
    }
}
