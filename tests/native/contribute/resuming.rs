//! Ending a run in each way, and what the next run makes of it.

use serde_json::Value;
use tempfile::tempdir;

use super::mock::Gate;
use super::nice::SMALL_FIELDS;
use super::running::Running;
use crate::relay::rig::eventually;

/// The field that the device is checked with does not count.
fn progress(status: &Value) -> f64 {
    status["field"]["progress"].as_f64().filter(|_| status["state"] != "checking").unwrap_or_default()
}

/// Every claim was answered once, and the server has them all.
#[track_caller]
fn assert_each_sent_once(gate: &Gate, count: usize) {
    let mut sent = gate.calls("/submit");
    let calls = sent.len();
    sent.sort();
    sent.dedup();
    assert_eq!((calls, sent.len(), gate.results().len()), (count, count, count));
}

#[test]
fn one_interrupt_finishes_the_fields_in_hand() {
    let gate = Gate::start("--base 40 --field-size 2e7");
    let run = Running::start(&format!("nice -r --json --prefetch-seconds 0.3 --api-base {}", gate.url));
    let in_hand = run.until("status", |it| it["accepted"].as_u64() > Some(0) && it["field"].is_object());
    run.signal("INT");
    let run = run.exits_with(0).has_logged("Press Ctrl-C again");
    assert!(gate.results().iter().any(|result| result["start"] == in_hand["field"]["start"]));
    assert_each_sent_once(&gate, run.events("result").len());
}

#[test]
fn a_second_interrupt_or_a_termination_saves_and_the_next_run_goes_on_from_there() {
    let (gate, data) = (Gate::start("--field-size 1e12"), tempdir().unwrap());
    let mut reached = 0.0;
    for signals in [&["INT", "INT"][..], &["TERM"], &["TERM"]] {
        let run = Running::keeping(data.path(), &format!("nice --json --api-base {}", gate.url));
        assert!(progress(&run.until("status", |it| it["field"].is_object())) >= reached);
        reached = progress(&run.until("status", |it| progress(it) > reached));
        for signal in signals {
            run.signal(signal);
            if *signal == "INT" {
                run.until_logged("Press Ctrl-C again");
            }
        }
        run.exits_with(0);
    }
    assert_eq!((gate.calls("/claim/detailed").len(), gate.calls("/submit").len()), (1, 0));
}

#[test]
fn a_nice_only_field_too_large_for_its_hour_is_warned_of_and_resumed() {
    let (gate, data) = (Gate::start(""), tempdir().unwrap());
    let (start, size) = (104_400_216_587_923_470_200u128, 10u128.pow(18));
    let claim = format!(
        r#"{{"claim_id":1,"base":58,"range_start":{start},"range_end":{},"range_size":{size}}}"#,
        start + size
    );
    gate.answer("/claim/niceonly", 200, &claim);
    let start = || Running::keeping(data.path(), &format!("nice niceonly --json --api-base {}", gate.url));

    let first = start();
    let reached = progress(&first.until("status", |it| progress(it) > 0.0));
    first.until_logged("At this pace");
    first.signal("TERM");
    first.exits_with(0);
    assert!(progress(&start().until("status", |it| it["field"].is_object())) >= reached);
    assert_eq!(gate.calls("/claim/niceonly").len(), 1);
}

#[test]
fn the_embedded_server_is_named_and_its_field_is_resumed_too() {
    let data = tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| {
        let run = Running::keeping(data.path(), "nice --json --backend reference");
        let status = run.until("status", |it| progress(it) > 0.0);
        run.signal("TERM");
        run.exits_with(0).has_logged("the embedded one");
        status
    });
    assert_eq!(first["field"]["start"], second["field"]["start"]);
}

#[test]
fn after_kill_9_the_field_resumes_and_its_result_is_right() {
    // At this intensity the field outlasts its first checkpoint on any machine.
    let (gate, data) = (Gate::start("--base 40 --field-size 3e8"), tempdir().unwrap());
    let nice = format!("nice --json --api-base {}", gate.url);
    let killed = Running::keeping(data.path(), &format!("{nice} --intensity 1"));
    let first = progress(&killed.until("status", |it| progress(it) > 0.0));
    // No more than 10 s is done again.
    let seen = killed.events("status").len();
    assert!(eventually(|| killed.events("status").len() > seen + 10));
    drop(killed);

    let resumed = Running::keeping(data.path(), &nice).exits_with(0);
    assert!(progress(&resumed.until("status", |it| it["field"].is_object())) >= first);
    assert_eq!(gate.calls("/claim/detailed").len(), 1);
    let result = &gate.results()[0];
    let scan = format!(
        "scan nice --json --base 40 --size 3e8 --backend cpu --start {}",
        result["start"].as_str().unwrap()
    );
    let whole: Value = Running::start(&scan).exits_with(0).output().parse().unwrap();
    assert_eq!((&result["bins"], &result["numbers"]), (&whole["bins"], &whole["numbers"]));
}

#[test]
fn after_kill_9_unsent_results_go_out_once_though_two_processes_find_them() {
    let (gate, data) = (Gate::start(SMALL_FIELDS), tempdir().unwrap());
    let nice = format!("nice --json --api-base {}", gate.url);
    gate.answer("/submit", 503, "");
    let killed = Running::keeping(data.path(), &format!("{nice} --repeat -u Ada"));
    let tried = || std::collections::BTreeSet::from_iter(gate.calls("/submit"));
    assert!(eventually(|| tried().len() >= 5));
    drop(killed);
    let unsent = tried();

    gate.reopen();
    let both = [(); 2].map(|()| Running::keeping(data.path(), &format!("{nice} -u Bob")));
    let told = both.map(|run| run.exits_with(0).events("result").len());
    // Word for word, and so in the name of who searched them.
    assert!(unsent.is_subset(&tried()));
    assert_each_sent_once(&gate, told.iter().sum());
}
