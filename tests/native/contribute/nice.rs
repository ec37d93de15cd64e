//! `nice`, from its start to its end.

use lendwatt_nice::reference;
use serde_json::{Value, json};
use tempfile::tempdir;

use super::mock::Gate;
use super::running::{Running, contributor};
use crate::command_line::program;
use crate::span;

pub const SMALL_FIELDS: &str = "--base 40 --field-size 20000";

#[test]
fn without_repeat_exactly_one_field_is_claimed_and_its_result_is_right() {
    let gate = Gate::start(SMALL_FIELDS);
    let run = Running::start(&format!("nice Detailed --json -u Ada --api-base {}/", gate.url)).exits_with(0);
    assert_eq!((gate.calls("/claim/detailed").len(), gate.calls("/submit").len()), (1, 1));

    let (stored, told) = (&gate.results()[0], &run.events("result")[0]);
    let field = span(40, stored["start"].as_str().unwrap().parse().unwrap(), 20_000);
    assert_eq!(
        (&stored["username"], &stored["bins"]),
        (&json!("Ada"), &json!(reference::search(&field).bins))
    );
    assert_eq!((&told["start"], &told["bins"]), (&stored["start"], &stored["bins"]));
    assert_eq!((&run.last_status()["state"], &run.last_status()["accepted"]), (&json!("stopped"), &json!(1)));
}

#[test]
fn upstreams_variables_are_obeyed_and_flags_come_first() {
    let gate = Gate::start("--base 40 --field-size 1e6");
    let variables = [
        ("NICE_API_BASE", &*format!(" {}\r\n", gate.url.replace("http://", ""))),
        ("NICE_MODE", "detailed"),
        ("NICE_USERNAME", " Åda "),
        ("NICE_REPEAT", "1"),
        ("NICE_VALIDATE", "False"),
        ("NICE_BENCHMARK", "0"),
        ("NICE_TELEMETRY", "true"),
        ("NICE_API_MAX_RETRIES", ""),
        ("NICE_THREADS", "3"),
    ]
    .map(|(name, value)| (name, value.to_owned()));
    let cores = lendwatt_devices::cores();
    for (arguments, threads) in
        [("nice --json", 3), ("nice --json -t 0", cores), ("--threads 4 nice --json", 4)]
    {
        let run = Running::spawn(contributor(arguments).envs(variables.clone()), None);
        run.until("status", |it| it["devices"][0]["threads"] == threads && it["accepted"].as_u64() > Some(1));
        run.has_logged("--telemetry is ignored");
    }
    assert_eq!(gate.results()[0]["username"], "Åda");
}

#[test]
fn a_log_gets_plain_lines_and_a_nice_number_is_announced_and_kept() {
    let (gate, data) = (Gate::start("--base 10 --stay"), tempdir().unwrap());
    let run = Running::keeping(data.path(), &format!("nice --api-base {}", gate.url)).exits_with(0);
    assert_eq!(
        run.output(),
        "Accepted: 53 numbers from 47 in base 10. The best, 69, has 10 unique digits.\n"
    );
    assert!(!run.log().contains(['\x1b', '\r', '\x07']));
    run.has_logged("*** 69 IS A NICE NUMBER IN BASE 10 ***").has_logged("All runs: 53 numbers, 1 field.");

    let finds = |arguments| program(arguments).arg("--data").arg(data.path()).output().unwrap().stdout;
    assert_eq!(finds("finds"), b"base,number,num_uniques\n10,69,10\n");
    let listed: Value = serde_json::from_slice(&finds("finds --json")).unwrap();
    assert_eq!(
        listed,
        json!([{ "base": 10, "number": "69", "num_uniques": 10, "date": listed[0]["date"].as_str().unwrap() }])
    );
}

#[test]
fn niceonly_claims_its_own_kind_of_field_and_submits_no_distribution() {
    let gate = Gate::start("--base 10 --stay");
    let mut command = contributor(&format!("nice --api-base {}", gate.url));
    Running::spawn(command.env("NICE_MODE", "niceonly"), None)
        .exits_with(0)
        .has_logged("69 IS A NICE NUMBER");
    assert_eq!(
        ["niceonly", "detailed", "validate"].map(|kind| gate.calls(&format!("/claim/{kind}")).len()),
        [1, 0, 0]
    );
    let sent: Value = gate.calls("/submit")[0].parse().unwrap();
    assert_eq!(sent["nice_numbers"], json!([{ "number": 69, "num_uniques": 10 }]));
    assert_eq!(
        (&sent["unique_distribution"], &gate.results()[0]["mode"]),
        (&Value::Null, &json!("niceonly"))
    );
}

#[test]
fn validate_claims_nothing_and_fails_on_a_mismatch() {
    let gate = Gate::start(SMALL_FIELDS);
    let validate = || Running::start(&format!("nice --validate --api-base {}", gate.url));
    validate().exits_with(0).has_logged("agree");

    let answer = gate.server.request("GET", "/claim/validate", "").into_body();
    gate.answer("/claim/validate", 200, &answer.replacen("\"count\":0", "\"count\":1", 1));
    validate().exits_with(1).has_logged("disagree");
    assert_eq!((gate.calls("/claim/detailed").len(), gate.calls("/submit").len()), (0, 0));
}

#[test]
fn a_request_is_tried_as_often_as_asked_and_a_refusal_only_once() {
    let gate = Gate::start(SMALL_FIELDS);
    for (status, tries) in [(503, 2), (403, 1)] {
        gate.reopen();
        gate.answer("/claim/detailed", status, r#"{"error":"busy","message":"Not \u001b[2Jtoday"}"#);
        let run = Running::start(&format!("nice -r --json --api-max-retries 2 --api-base {}", gate.url));
        let run = run.exits_with(1).has_logged("Not [2Jtoday").has_logged(&format!("HTTP status {status}"));
        assert!(!run.output().contains("HTTP status"), "pages show these events");
        assert_eq!((gate.calls("/claim/detailed").len(), run.events("error").len()), (tries, 1));
    }
}

#[test]
fn a_wait_explains_itself_in_the_log() {
    let gate = Gate::start(SMALL_FIELDS);
    gate.answer("/claim/detailed", 503, r#"{"error":"busy","message":"Busy"}"#);
    let run = Running::start(&format!("nice --log-level warn --api-base {}", gate.url));
    run.until_logged("answered: Busy. Next try in");
    run.until_logged("HTTP status 503");
    gate.reopen();
    assert_eq!(run.exits_with(0).output(), "");
}

#[test]
fn an_unwritable_data_folder_is_a_warning_and_work_goes_on() {
    let (gate, file) = (Gate::start(SMALL_FIELDS), tempfile::NamedTempFile::new().unwrap());
    let data = file.path().join("data");
    let run = Running::keeping(&data, &format!("nice --api-base {}", gate.url)).exits_with(0);
    run.has_logged(data.to_str().unwrap());
    assert_eq!(gate.results().len(), 1);

    let embedded = Running::keeping(&data, "nice --json");
    embedded.until("status", |it| it["state"] == "searching");
    embedded.has_logged("only as long as this run");
}

#[cfg(unix)]
#[test]
fn it_leaves_when_no_one_reads_its_output() {
    let (gate, data) = (Gate::start(SMALL_FIELDS), tempdir().unwrap());
    let piped = in_shell(
        &format!("\"$0\" nice -r --json --api-base {} --data \"$1\" | head -1", gate.url),
        data.path(),
    );
    assert_eq!(serde_json::from_str::<Value>(&piped).unwrap()["event"], "status");
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_does_not_stop_the_work() {
    let (gate, data) = (Gate::start(SMALL_FIELDS), tempdir().unwrap());
    in_shell(
        &format!("\"$0\" nice --json --api-base {} --data \"$1\" >/dev/full 2>&1", gate.url),
        data.path(),
    );
    assert_eq!(gate.results().len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_live_line_unless_it_is_turned_off() {
    let (gate, data) = (Gate::start(SMALL_FIELDS), tempdir().unwrap());
    for (flag, is_live) in [("", true), ("--no-progress", false)] {
        let nice = format!("'$0' nice {flag} --api-base {} --data '$1'", gate.url);
        let screen = in_shell(&format!("TERM=xterm script -qec \"{nice}\" /dev/null"), data.path());
        assert!(
            screen.contains("Accepted: 20000 numbers") && screen.contains("\x1b[2K") == is_live,
            "{screen:?}"
        );
    }
}

/// `$0` is the program, and `$1` the data folder.
#[cfg(unix)]
fn in_shell(script: &str, data: &std::path::Path) -> String {
    let (program, mut shell) = (contributor(""), std::process::Command::new("sh"));
    for (name, value) in program.get_envs() {
        shell.env(name, value.unwrap_or_default());
    }
    let output = shell.args(["-c", script]).arg(program.get_program()).arg(data).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn by_default_it_spares_a_core_and_only_the_search_runs_at_low_priority() {
    let gate = Gate::start("--field-size 1e12");
    let mut command = contributor(&format!("nice --json --api-base {}", gate.url));
    let run = Running::spawn(command.env_remove("NICE_PRIORITY").env_remove("NICE_THREADS"), None);
    let spared = (lendwatt_devices::cores() - 1).max(1);
    run.until("status", |it| it["devices"][0]["threads"] == spared);
    for thread in std::fs::read_dir(format!("/proc/{}/task", run.child.id())).unwrap() {
        if let Ok(stat) = std::fs::read_to_string(thread.unwrap().path().join("stat")) {
            let niceness = stat.rsplit_once(") ").unwrap().1.split(' ').nth(16);
            assert_eq!(niceness == Some("19"), stat.contains("(search)"), "{stat}");
        }
    }
}
