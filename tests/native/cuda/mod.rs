//! What can be shown of CUDA with no card. `./x test` puts NVRTC on the library path.

mod midout;

use std::process::{Command, Output};

use lendwatt_devices::cache::Cache;
use lendwatt_devices::cuda::{CudaWork, Nvrtc, Source};
use lendwatt_devices::probe::Chain;
use lendwatt_nice as nice;
use lendwatt_nice::only::Scheme;
use lendwatt_quantus::{self as quantus, Walk};
use serde_json::{Value, json};

use crate::command_line::program;

const NICE_SCAN: &str = "scan nice --base 10 --start 47 --size 53 --json";

fn nvrtc() -> &'static Nvrtc {
    &Nvrtc::all().unwrap()[0]
}

/// Most kernels use nothing new, so the header may admit older drivers and cards than NVRTC's does.
fn ptx_for(oldest_card: u32, source: &Source) -> String {
    let (version, suffix) = if source.is_for_one_architecture { ("8.0", "a") } else { ("7.0", "") };
    let target = format!("compute_{}{suffix}", oldest_card.max(75));
    let ptx = source.compile(nvrtc(), &target, &[]).unwrap().ptx().unwrap();
    let (_, body) = ptx.split_once(".address_size").unwrap();
    let lines =
        body.lines().map(|line| line.split("//").next().unwrap().trim()).filter(|line| !line.is_empty());
    format!(
        ".version {version}\n.target sm_{oldest_card}{suffix}\n.address_size {}\n",
        Vec::from_iter(lines).join("\n")
    )
}

fn poseidon(kernel: &str) -> Source {
    quantus::Span::cuda_source(Walk::Line, kernel).unwrap()
}

/// The most bytes that any function spills, for the cards that people have.
fn spilled(source: &Source, oldest: &str) -> u32 {
    let logs = [oldest, "sm_86", "sm_90", "sm_120"]
        .map(|target| source.compile(nvrtc(), target, &["--ptxas-options=-v"]).unwrap().log().unwrap());
    let amounts =
        logs.iter().flat_map(|log| log.split(", ")).filter_map(|it| it.strip_suffix(" bytes spill stores"));
    amounts.map(|bytes| bytes.parse().unwrap()).max().unwrap()
}

#[test]
fn the_kernels_that_need_most_registers_spill_few_or_none() {
    let join = |base| {
        nice::only::Field::cuda_source(*Scheme::all(crate::base(base)).last().unwrap(), "u32-join").unwrap()
    };
    let poseidons = [(poseidon("cuda-fast"), "sm_75"), (poseidon("cuda-tensor"), "sm_80")];
    for (source, oldest) in poseidons.into_iter().chain([58, 62].map(|base| (join(base), "sm_75"))) {
        assert!(spilled(&source, oldest) <= 64, "{}", spilled(&source, oldest));
    }
}

/// Short of registers, the assembler would wait for each multiplication on the tensor cores before the next.
#[test]
fn the_hopper_kernel_has_all_the_registers_that_it_needs() {
    let compiled = poseidon("cuda-hopper").compile(nvrtc(), "sm_90a", &["--ptxas-options=-v"]).unwrap();
    let log = compiled.log().unwrap();
    assert!(log.contains(" 0 bytes spill stores") && !log.contains("serialized"), "{log}");
}

#[test]
fn the_other_kernels_compile() {
    let mut sources = Vec::from(Chain::ALL.map(Chain::cuda));
    for base in [10, 50, 64, 97].map(crate::base) {
        let source = |kernel| nice::Span::cuda_source(base, kernel).unwrap();
        sources.extend(nice::Span::cuda_kernels(base).into_iter().map(source));
    }
    for scheme in [Scheme::all(crate::base(70))[0], Scheme::stride(crate::base(97))] {
        sources.push(
            nice::only::Field::cuda_source(scheme, nice::only::Field::cuda_kernels(scheme)[0]).unwrap(),
        );
    }
    for source in sources {
        assert!(source.cubin(nvrtc(), (9, 0), &Cache::default()).unwrap().starts_with(b"\x7fELF"));
    }
}

#[test]
fn the_shipped_ptx_matches_the_source() {
    let heading =
        "// Compiled from src/quantus/gpu/cuda. To renew it, run the tests with LENDWATT_RENEW=1.\n";
    for (file, kernel, oldest) in [
        ("poseidon2", "cuda-fast", 52),
        ("poseidon2-tensor", "cuda-tensor", 80),
        ("poseidon2-hopper", "cuda-hopper", 90),
        ("poseidon2-blackwell", "cuda-blackwell", 80),
    ] {
        let ptx = heading.to_owned() + &ptx_for(oldest, &poseidon(kernel));
        crate::assert_generated(&format!("generated/{file}.ptx"), &ptx);
    }
}

/// If the base has that kernel.
fn check_shipped<W: CudaWork>(kind: W::Kind, kernel: &str, all: &mut String) -> bool {
    let Ok(source) = W::cuda_source(kind, kernel) else { return true };
    let ptx = ptx_for(61, &source);
    *all += &(nice::shipped_ptx::heading(kind, kernel) + &ptx);
    W::shipped_ptx(kind, kernel) == Some(&ptx)
}

#[test]
fn the_shipped_ptx_of_nice_numbers_matches_the_source() {
    let (mut all, mut is_current) = (String::new(), true);
    for base in nice::Base::all().filter(|base| nice::shipped_ptx::BASES.contains(&base.get())) {
        // Which wins depends on how much shared memory a card has.
        for kernel in ["u32-planes", "u32-halves"] {
            is_current &= check_shipped::<nice::Span>(base, kernel, &mut all);
        }
        for scheme in Scheme::all(base) {
            let likeliest = nice::only::Field::cuda_kernels(scheme)[0];
            is_current &= check_shipped::<nice::only::Field>(scheme, likeliest, &mut all);
        }
    }
    if std::env::var_os("LENDWATT_RENEW").is_some() {
        let mut packed = flate2::read::GzEncoder::new(all.as_bytes(), flate2::Compression::best());
        std::io::copy(&mut packed, &mut std::fs::File::create("generated/nice.ptx.gz").unwrap()).unwrap();
    } else {
        assert!(is_current, "generated/nice.ptx.gz is out of date. Run the tests with LENDWATT_RENEW=1");
    }
    assert!(std::fs::metadata("generated/nice.ptx.gz").unwrap().len() < 2_000_000);
}

#[test]
fn a_compiled_kernel_is_cached_and_a_damaged_one_is_not_believed() {
    let folder = tempfile::tempdir().unwrap();
    let compile = || Chain::Alu.cuda().cubin(nvrtc(), (9, 0), &Cache(Some(folder.path().into()))).unwrap();
    let first = compile();
    let file = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let written = || std::fs::metadata(&file).unwrap().modified().unwrap();
    let before = written();
    assert!(compile() == first && written() == before);

    std::fs::write(&file, &std::fs::read(&file).unwrap()[..100]).unwrap();
    assert!(compile() == first && std::fs::metadata(&file).unwrap().len() > 100);
}

/// Empty files in front of the real libraries make them fail to load.
fn with_libraries(has_idle_driver: bool, arguments: &str) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    for name in
        ["libcuda.so", "libcuda.so.1", "libnvrtc.so", "libnvrtc.so.11.2", "libnvrtc.so.12", "libnvrtc.so.13"]
    {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    if has_idle_driver {
        let mut compiler = Command::new("cc");
        compiler
            .args(["-shared", "-fPIC", "tests/native/cuda/idle_driver.c", "-o"])
            .arg(folder.path().join("libcuda.so"));
        assert!(compiler.status().unwrap().success());
    }
    let mut command = program(arguments);
    command.arg("--data").arg(folder.path()).env("LD_LIBRARY_PATH", folder.path());
    let output = command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none").output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, errors)
}

#[test]
fn a_missing_or_idle_part_of_cuda_is_passed_over_or_is_an_error_when_named() {
    let quantus_scan =
        format!("scan quantus --header {} --nonce 0 --count 99 --difficulty 9 --json", "1".repeat(64));
    for (has_idle_driver, scan, under_auto, when_named) in [
        (false, NICE_SCAN, "no adapter was found", "no CUDA driver was found"),
        (true, NICE_SCAN, "Idle Card (cuda) is not used", "did not compute it"),
        (true, &quantus_scan, "accepted a test kernel, but did not compute it", "did not compute it"),
    ] {
        let (output, errors) = with_libraries(has_idle_driver, scan);
        let on_cpu = program(&format!("{scan} --backend cpu")).output().unwrap();
        assert!(output.status.success() && errors.contains(under_auto), "{errors}");
        assert_eq!(output.stdout, on_cpu.stdout);

        let (output, errors) = with_libraries(has_idle_driver, &format!("{scan} --backend cuda"));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{errors}");
        assert!(errors.contains(when_named), "{errors}");
    }
}

#[test]
fn devices_keeps_identical_cards_apart_and_says_what_is_missing() {
    let report: Value = serde_json::from_slice(&with_libraries(true, "devices --json").0.stdout).unwrap();
    let card = |index, bus| json!({ "index": index, "name": "Idle Card", "kind": "discrete", "bus": bus, "backends": ["cuda"] });
    assert_eq!(report["gpus"], json!([card(0, "0000:f0:00.0"), card(1, "0000:f1:00.0")]));
    assert!(report["notes"][0].as_str().unwrap().contains("NVRTC"), "{report}");
}

#[test]
fn a_card_is_offered_only_the_kernels_that_suit_it() {
    let offered = |capability| {
        let mut kernels = quantus::Span::cuda_kernels(Walk::Line);
        kernels.retain(|kernel| quantus::Span::runs_on(kernel, capability));
        kernels.join(" ").replace("cuda-", "")
    };
    assert_eq!(
        [(7, 5), (8, 6), (9, 0), (12, 0)].map(offered),
        ["fast exact", "tensor fast exact", "hopper tensor fast exact", "blackwell tensor fast exact"]
    );
    assert!(nice::Span::runs_on("u32-planes", (6, 1)) && nice::Span::runs_on("u32-halves", (7, 5)));
    assert!(!nice::Span::runs_on("u32-halves", (6, 1)));
}
