//! Giving way on a real GPU. `tests/platforms/giving-way.test.ts` has the rest.

use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use super::running::Running;
use crate::command_line::program;
use crate::relay::rig::eventually;

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_run_gives_way_to_a_second_program_on_its_gpu_and_not_to_itself() {
    let practise = |option: &str| {
        let arguments = format!("quantus --practice --json --no-metrics --backend cuda --device 0 {option}");
        Running::spawn(&mut program(&arguments), None)
    };
    let is_working = |status: &Value| status["rate"].as_f64() > Some(0.0);
    let is_paused = |status: &Value| status["state"] == "paused";

    let run = practise("--pause-on-busy-gpu");
    run.until("status", is_working);
    sleep(Duration::from_secs(5));
    assert!(!run.events("status").iter().any(is_paused), "{}", run.output());

    let other = practise("");
    other.until("status", is_working);
    let status = run.until("status", is_paused);
    assert!(status["message"].as_str().unwrap().contains("using the GPU (lendwatt)"), "{status}");
    // Longer than the pause would last by itself.
    sleep(Duration::from_secs(15));
    assert!(run.events("status").iter().skip_while(|status| !is_paused(status)).all(is_paused));

    drop(other);
    assert!(eventually(|| is_working(&run.last_status())), "{}", run.last_status());
}
