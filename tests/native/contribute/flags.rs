//! Upstream's flags that need no server, and refusals.

use serde_json::Value;

use super::mock::Gate;
use super::mock::listen;
use super::running::{Running, contributor};
use crate::relay::rig::eventually;

#[test]
fn upstreams_benchmark_spellings_run_ours() {
    for (arguments, notice) in [
        ("nice --benchmark-json --benchmark-secs 0.1 --benchmark-upload", "--benchmark-upload is ignored"),
        ("nice --json -b hi-base --benchmark-secs 0.1", "window is ignored"),
        ("quantus benchmark --json -d 0.1 --cpu-batch-size 1e4", "--cpu-batch-size is ignored"),
    ] {
        let report: Value =
            Running::start(arguments).exits_with(0).has_logged(notice).output().parse().unwrap();
        assert!(report["device"] == "CPU (1 thread)" && report["rate"].as_f64() > Some(0.0), "{report}");
    }
}

#[test]
fn the_benchmark_is_of_the_mode_wherever_that_is_written() {
    for arguments in ["nice niceonly", "nice -b NiceOnly"] {
        let report = Running::start(&format!("{arguments} --benchmark-secs 0.1")).exits_with(0).output();
        assert!(report.contains("in base 58"), "{report}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_gpu_that_is_asked_for_is_not_replaced_by_the_cpu() {
    for arguments in [
        "nice --gpu",
        "nice --gpu-device 0",
        "nice --gpu-backend cubecl",
        "nice --gpu-backend cuda",
        "quantus --practice --gpu-devices 1 --cpu-workers 0",
        "quantus --practice --gpu-devices 1 --cpu-workers 0 --cuda-gpu",
    ] {
        let mut command = contributor(arguments);
        command.env_remove("NICE_THREADS").env("CUDA_VISIBLE_DEVICES", "");
        Running::spawn(command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none"), None)
            .exits_with(1);
    }
}

#[test]
fn bad_arguments_exit_with_2_name_the_cause_and_quote_no_secret() {
    let url = listen(|_, _| ());
    let address = url.replace("http://", "");
    for (arguments, cause) in [
        ("nice niceonly --validate", "for the detailed search"),
        ("nice --benchmark quick", "without a value"),
        ("serve --listen 0 --field-size 2e18", "from 1 to 1e18"),
        (&format!("nice --api-base ftp://{address}"), "must begin with http"),
        (&format!("nice --api-base http://me:SECRET@{address}"), "no user, password"),
        (&format!("nice -u {}", "é".repeat(65)), "at most 64 characters"),
        ("nice --intensity 0.5", "from 1 to 100"),
        ("nice --prefetch-seconds NaN", "from 0 to 3600"),
        ("quantus --cpu-workers 0", "nothing is left to mine"),
        ("quantus --practice --require-gpu", "turns the GPUs off"),
        ("quantus --practice --metrics-host rig1:9900", "give an IP address"),
        ("quantus --cpu-workers 1e3", "from 0 to 256"),
        (&format!("quantus --user qzSECRET --stratum stratum+tcp://{address}"), "wrong or missing character"),
        (&format!("quantus --user ADDRESS.WORKER --stratum stratum+tcp://{address}"), "placeholder"),
        ("quantus serve", "needs --tls-cert-sha256"),
        (&format!("quantus serve --tls-cert-sha256 {}", "0".repeat(64)), "needs --auth-token"),
        ("quantus --auth-token SECRET", "needs --tls-cert-sha256"),
        (&format!("quantus --pool stratum+tcp://{address}"), "needs --user"),
        (&format!("quantus --pool {url} --auth-token SECRET"), "cannot be used with"),
        (&format!("quantus --user ada --stratum stratum+tls://{address}#SECRET"), "64 hex digits"),
    ] {
        let run = Running::start(arguments).exits_with(2).has_logged(cause);
        assert!(run.output().is_empty() && !run.log().contains("SECRET"), "{arguments}");
    }
}

#[test]
fn variables_are_read_as_upstream_reads_them_whatever_their_line_ends() {
    let gate = Gate::start("--field-size 1e5");
    let start = |variables: [(&str, &str); 2], flags: &str| {
        let mut command = contributor(&format!("nice {flags}"));
        command.env("NICE_API_BASE", format!("{}\r", gate.url)).env("NICE_MODE", "detailed\r");
        Running::spawn(command.envs(variables), None)
    };
    assert_eq!(start([("NICE_REPEAT", "F\r"), ("RUST_LOG", "hyper=debug,warn")], "").exits_with(0).log(), "");
    let run = start([("NICE_REPEAT", "maybe"), ("RUST_LOG", "off")], "-l info");
    assert!(eventually(|| run.output().lines().count() > 1), "{}", run.log());
    assert!(Running::start("nice -V").exits_with(0).output().contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn help_names_each_variable_but_not_its_value() {
    let help = Running::spawn(contributor("quantus --help").env("MINER_AUTH_TOKEN", "SECRET"), None)
        .exits_with(0)
        .output();
    assert!(help.contains("[env: MINER_AUTH_TOKEN]") && !help.contains("SECRET"), "{help}");
}

#[test]
fn each_shell_has_completions() {
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        let script = Running::start(&format!("completions {shell}")).exits_with(0).output();
        assert!(script.contains("api-base") && script.contains("auth-token-file"), "{shell}");
    }
}
