//! The real program's `selftest`, `probe` and `bench`, on whatever Vulkan has.

use std::path::Path;

use serde_json::Value;

use crate::command_line::program;

fn run(arguments: &str, data: &Path) -> (Value, String) {
    let output = program(&format!("{arguments} --json --allow-software --data")).arg(data).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn results(arguments: &str) -> Vec<Value> {
    run(arguments, tempfile::tempdir().unwrap().path()).0["results"].as_array().unwrap().clone()
}

#[test]
fn selftest_passes_every_kernel() {
    let rows = results("selftest --threads 3");
    assert!(rows.iter().all(|row| row["result"] == "passed"), "{rows:?}");
    let quantus = ["u32-integers", "u32-lattice", "u64-apple", "u64-fast", "u64-signed"];
    for kernel in quantus.into_iter().chain(["u32-shifts", "u32-join", "u32-stride", "simd-baseline"]) {
        assert!(rows.iter().any(|row| row["kernel"] == kernel), "{kernel}");
    }
}

#[test]
fn the_probe_agrees_with_the_cpu_in_every_chain() {
    let report = &results("probe --backend vulkan --lanes 3001 --steps 1e3 --reps 1")[0];
    let chains = report["chains"].as_array().unwrap();
    assert_eq!(chains.len(), 5, "{report}");
    assert!(
        chains.iter().all(|chain| chain["isCorrect"] == true && chain["stepsPerSecond"].as_f64() > Some(0.0))
    );
}

#[test]
fn a_comparison_covers_each_back_end_in_each_round() {
    let rows = results("bench nice-detailed --rounds 2 --seconds 0.1 --threads 1 --tune batch-ms=5");
    for backend in ["vulkan", "cpu"] {
        let row = rows.iter().find(|row| row["backend"] == backend).unwrap();
        let [first, second] = [0, 1].map(|round| row["rates"][round].as_f64().unwrap());
        assert!((row["median"].as_f64().unwrap() / first.midpoint(second) - 1.0).abs() < 1e-9, "{row}");
    }
}

#[test]
fn the_choice_of_kernel_is_logged_and_cached() {
    let data = tempfile::tempdir().unwrap();
    let bench = || run("bench nice-detailed --backend vulkan --base 20 --seconds 0.1", data.path());
    let ((first, first_log), (second, second_log)) = (bench(), bench());
    let kernel = first["kernel"].as_str().unwrap();
    assert!(first_log.contains(&format!("runs the kernel {kernel}, by timing: u32-halves")), "{first_log}");
    assert!(second_log.contains(&format!("runs the kernel {kernel}, as chosen before")), "{second_log}");
    assert_eq!(second["kernel"], kernel);
}
