//! The real program's `scan` and `bench`, and how it refuses.

use std::process::{Command, Output};

use serde_json::{Value, json};

const BASE_TEN: &str = "scan nice --base 10 --start 47 --size 53";

pub fn program(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lendwatt"));
    command.args(arguments.split_whitespace());
    // The desktop of the person who runs the tests is not to be asked, or kept awake.
    let no_bus = concat!("unix:path=", env!("CARGO_TARGET_TMPDIR"), "/no-bus");
    command.envs([("DBUS_SESSION_BUS_ADDRESS", no_bus), ("DBUS_SYSTEM_BUS_ADDRESS", no_bus)]);
    command.env_remove("DISPLAY");
    command
}

fn json_of(output: Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The kernel's name depends on the CPU.
fn scanned(arguments: &str) -> Value {
    let mut report = json_of(program(arguments).output().unwrap());
    assert!(report["kernel"].take().as_str().unwrap().starts_with("simd-"));
    report
}

fn without_gpu(arguments: &str) -> Output {
    program(arguments).env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none").output().unwrap()
}

#[test]
fn scan_prints_the_contracted_json_however_it_is_typed() {
    let expected = json!({
        "mode": "detailed", "base": 10, "start": "47", "size": "53",
        "version": env!("CARGO_PKG_VERSION"), "backend": "cpu", "kernel": null,
        "bins": [0, 0, 0, 4, 5, 15, 20, 7, 1, 1],
        "numbers": [{ "number": "69", "num_uniques": 10 }],
    });
    for arguments in [
        &format!("{BASE_TEN} --json --backend cpu"),
        "--json --backend CPU scan nice Detailed --base 1e1 --start 0x2F --size 5.3e1 --kernel SIMD --threads 3",
    ] {
        assert_eq!(scanned(arguments), expected);
    }
    let empty =
        json_of(program("scan nice --base 10 --start 47 --size 0 --json --backend cpu").output().unwrap());
    assert_eq!(empty["bins"], json!(vec![0; 10]));
}

#[test]
fn a_scan_calls_no_nice_number_a_near_miss() {
    let output = program(&format!("{BASE_TEN} --backend cpu")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.ends_with("Near misses: 0\n\nNice numbers: 1\n69\n"), "{text}");
}

#[test]
fn a_nice_only_scan_gives_the_tally_that_the_reference_does() {
    let scan = "scan nice niceonly --json --base 20 --start 58945 --size 1e5 --backend";
    let field = lendwatt_nice::only::Field::new(crate::base(20), 58945, 100_000).unwrap();
    let finds = lendwatt_engine::Work::search_plainly(&field);
    let expected = json!({
        "mode": "niceonly", "base": 20, "start": "58945", "size": "100000",
        "version": env!("CARGO_PKG_VERSION"), "backend": "cpu", "kernel": null,
        "witnesses": finds.witnesses, "checksum": finds.checksum, "witness_definition": 1, "numbers": [],
    });
    assert!(finds.witnesses > 0);
    assert_eq!(scanned(&format!("{scan} cpu")), expected);
}

#[test]
fn scan_quantus_reads_hex_however_it_is_typed() {
    let header = "975eea1cee3ad27bcc89f873856f034ecdb8a36ed648b28769ede14a3c5545fa";
    let expected = json!({
        "header": header, "nonce": format!("{:0128x}", 11), "count": "32", "difficulty": "12",
        "version": env!("CARGO_PKG_VERSION"), "backend": "cpu", "kernel": null,
        "hits": [format!("{:0128x}", 35), format!("{:0128x}", 41)],
    });
    for (header, nonce) in
        [(header.into(), format!("{:0128x}", 11)), (format!("0X{}", header.to_uppercase()), "0xB".into())]
    {
        let scan = format!(
            "scan quantus --json --backend cpu --header {header} --nonce {nonce} --count 32 --difficulty 1.2e1"
        );
        assert_eq!(scanned(&scan), expected);
    }
}

#[test]
fn bench_names_what_it_measured() {
    let report = json_of(
        program("bench nice-detailed --json --backend cpu --threads 1 --seconds 0.1").output().unwrap(),
    );
    assert_eq!((&report["backend"], &report["device"]), (&json!("cpu"), &json!("CPU (1 thread)")));
    assert!(
        report["kernel"].as_str().unwrap().starts_with("simd-") && report["rate"].as_f64().unwrap() > 0.0
    );
}

#[test]
fn a_comparison_leaves_out_the_workloads_that_a_start_does_not_suit() {
    let bench = "bench --start 62e15 --json --backend cpu --threads 1 --rounds 1 --seconds 0.1";
    let output = program(bench).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("nice-only is not measured: "), "{output:?}");
    let results = &json_of(output)["results"];
    assert_eq!((results.as_array().unwrap().len(), &results[0]["workload"]), (1, &json!("nice-detailed")));
    assert_eq!((&results[0]["median"], &results[0]["spread"]), (&results[0]["rates"][0], &json!(0.0)));
}

#[test]
fn bad_arguments_exit_with_2_and_name_the_cause() {
    let quantus = |rest: &str| format!("scan quantus --header {} {rest}", "0".repeat(64));
    for (arguments, cause) in [
        (&*quantus("--nonce 0 --count 1 --difficulty 0"), "at least 1"),
        (&quantus("--nonce 0 --count 1e9 --difficulty 10"), "the limit is a million"),
        (&quantus("--nonce 0x1g --count 1 --difficulty 1"), "'g' is not a hex digit"),
        (&quantus(&format!("--nonce {} --count 2 --difficulty 1", "f".repeat(128))), "pass the last nonce"),
        ("scan quantus --header 00ff --nonce 0 --count 1 --difficulty 1", "4 hex digits, not 64"),
        ("scan nice --base 11 --start 47 --size 1", "base 11 has no range"),
        ("scan nice --base 98 --start 47 --size 1", "from 10 to 97"),
        ("scan nice --base 10 --start 47 --size 54", "runs from 47 to 99"),
        ("scan nice --base 10 --start 4.75 --size 1", "not a whole number"),
        ("scan nice --base 50 --start 62e15 --size 1e16", "at most 1e15"),
        ("scan nice --base 50 --start 1e39 --size 1", "too large"),
        ("bench nice-detailed --seconds NaN", "must be above 0"),
        ("bench nice-detailed --start 1", "base 50's range"),
        ("bench --start 1", "base 58's range"),
        ("bench quantus --base 50", "takes no --base"),
        ("bench nice-detailed --threads 257", "from 0 to 256"),
    ] {
        let output = program(arguments).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[cfg(all(target_os = "linux", feature = "wgpu"))]
#[test]
fn without_a_gpu_auto_says_why_and_a_named_choice_fails() {
    let output = without_gpu(&format!("{BASE_TEN} --json"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("The GPU is not used: no adapter was found."));
    assert_eq!(json_of(output)["backend"], "cpu");

    for (choice, cause) in [
        ("--backend vulkan", "no adapter"),
        ("--kernel u32", "no adapter"),
        ("--device 0", "no adapter"),
        ("--backend cpu --kernel fast", "no kernel named \"fast\""),
    ] {
        let output = without_gpu(&format!("{BASE_TEN} {choice}"));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}
