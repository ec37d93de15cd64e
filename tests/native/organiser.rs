//! What an organiser does to the real server's folder: restarts, backups, restores, bans and exports.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use lendwatt_nice::wire::{Claim, Claimed, Submission};
use lendwatt_nice::{Mode, Span};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::command_line::program;
use crate::relay::rig::eventually;
use crate::server::{Served, answer};

const DATABASE: &str = "coordinator.sqlite";
const SMALL: &str = "--base 40 --stay --field-size 100 --confirm none";

/// What it printed, or its error.
fn run(data: &Path, arguments: &str) -> Result<String, String> {
    let output = program(arguments).arg("--data").arg(data).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn admin(data: &Path, task: &str) -> Value {
    run(data, &format!("admin {task} --json")).unwrap().parse().unwrap()
}

fn work(server: &Served, fields: usize) {
    for _ in 0..fields {
        assert_eq!(server.submit(&answer(&server.get("/claim/detailed"))).0, 200);
    }
}

fn starts(server: &Served) -> Vec<u128> {
    server
        .get::<Vec<Value>>("/results")
        .iter()
        .map(|it| it["start"].as_str().unwrap().parse().unwrap())
        .collect()
}

fn stated(claim: &Claim) -> Claimed {
    let base = claim.field::<Span>().unwrap().base();
    Claimed { mode: Mode::Detailed, base, range_start: claim.range_start, range_end: claim.range_end }
}

fn files_in(folder: &Path) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
    let read = |entry: fs::DirEntry| (entry.file_name(), fs::read(entry.path()).unwrap_or_default());
    fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
}

#[test]
fn a_result_in_hand_is_taken_for_its_own_field_however_a_backup_is_put_back() {
    for way in ["restore", "copy", "new folder"] {
        let (data, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
        let backup = elsewhere.path().join("backup.sqlite");
        let server = Served::start(data.path(), SMALL);
        work(&server, 2);
        admin(data.path(), &format!("backup {}", backup.display()));
        work(&server, 3);
        let held: Claim = server.get("/claim/detailed");
        drop(server);

        let folder = if way == "new folder" { elsewhere.path() } else { data.path() };
        if way == "copy" {
            fs::copy(&backup, folder.join(DATABASE)).unwrap();
        } else {
            admin(folder, &format!("restore {}", backup.display()));
        }
        let server = Served::start(folder, "");
        // Only a new folder needs the client to say which field it was.
        let base = held.field::<Span>().unwrap().base();
        let claimed = (way == "new folder").then(|| stated(&held));
        assert!(server.get::<Claim>("/claim/detailed").claim_id > held.claim_id);
        assert_eq!(server.submit(&Submission { claimed, ..answer(&held) }).0, 200, "{way}");
        work(&server, 3);
        let offsets = Vec::from_iter(starts(&server).iter().map(|start| (start - base.range().start) / 100));
        assert_eq!(offsets, [0, 1, 5, 3, 4, 6], "{way}");
    }
}

#[test]
fn a_backup_from_before_the_first_claim_takes_results_in_hand_in_a_new_folder() {
    let (data, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let backup = elsewhere.path().join("backup.sqlite");
    let server = Served::start(data.path(), SMALL);
    admin(data.path(), &format!("backup {}", backup.display()));
    let held: Claim = server.get("/claim/detailed");
    drop(server);

    admin(elsewhere.path(), &format!("restore {}", backup.display()));
    let server = Served::start(elsewhere.path(), "");
    assert_eq!(server.submit(&Submission { claimed: Some(stated(&held)), ..answer(&held) }).0, 200);
    assert_eq!(starts(&server), [held.range_start]);
}

#[cfg(unix)]
#[test]
fn a_copy_of_a_stopped_servers_file_is_not_mixed_with_the_log_of_a_later_crash() {
    let stop = |mut server: Served| {
        let kill = format!("kill {}", server.0.id());
        std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
        server.0.wait().unwrap();
    };
    for last_use in ["serve", "ban", "restore"] {
        let (data, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
        let database = data.path().join(DATABASE);
        let copy = elsewhere.path().join("copy.sqlite");
        let server = Served::start(data.path(), SMALL);
        work(&server, 2);
        if last_use == "restore" {
            admin(data.path(), &format!("backup {}", copy.display()));
            drop(server);
            let report = admin(data.path(), &format!("restore {}", copy.display()));
            fs::copy(report["kept"].as_str().unwrap(), &copy).unwrap();
        } else {
            stop(server);
            if last_use == "ban" {
                admin(data.path(), "ban eve");
            }
            fs::copy(&database, &copy).unwrap();
        }
        work(&Served::start(data.path(), ""), 3);

        fs::copy(&copy, &database).unwrap();
        assert_eq!(admin(data.path(), "export").as_array().unwrap().len(), 2, "{last_use}");
        assert_eq!(starts(&Served::start(data.path(), "")).len(), 2, "{last_use}");
    }
}

#[test]
fn a_server_whose_database_is_gone_says_so() {
    let data = tempdir().unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    drop(Served::start(data.path(), SMALL));
    fs::remove_file(data.path().join(DATABASE)).unwrap();
    let _server = Served::logging_to(log.reopen().unwrap().into(), data.path(), SMALL);
    assert!(eventually(|| fs::read_to_string(&log).unwrap().contains("coordinator.sqlite is gone")));
}

#[test]
fn a_restore_checks_its_file_keeps_what_it_replaces_and_waits_for_no_server() {
    let (data, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let file = |name: &str| elsewhere.path().join(name);
    let restore = |name: &str| run(data.path(), &format!("admin restore --json {}", file(name).display()));
    let server = Served::start(data.path(), SMALL);
    work(&server, 1);
    admin(data.path(), &format!("backup {}", file("good").display()));
    work(&server, 2);
    assert!(restore("good").unwrap_err().contains("Stop it"));
    drop(server);

    let good = fs::read(file("good")).unwrap();
    fs::write(file("cut"), &good[..good.len() / 2]).unwrap();
    fs::write(file("nearly"), &good[..good.len() - 1]).unwrap();
    fs::write(file("text"), "id,mode\n".repeat(100)).unwrap();
    fs::write(file("empty"), "").unwrap();
    rusqlite::Connection::open(file("other")).unwrap().execute_batch("CREATE TABLE a (b)").unwrap();
    let before = files_in(data.path());
    for name in ["cut", "nearly", "text", "empty", "other", "missing"] {
        assert!(restore(name).unwrap_err().contains(name), "{name}");
    }
    assert!(files_in(data.path()) == before);

    let kept: Value = restore("good").unwrap().parse().unwrap();
    let count = || admin(data.path(), "export").as_array().unwrap().len();
    assert_eq!(count(), 1);
    admin(data.path(), &format!("restore {}", kept["kept"].as_str().unwrap()));
    assert_eq!(count(), 3);
}

#[test]
fn a_server_does_not_start_on_a_corrupt_database_and_a_restore_mends_it() {
    let (data, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let backup = elsewhere.path().join("backup.sqlite");
    work(&Served::start(data.path(), SMALL), 2);
    let restore = format!("restore {}", backup.display());
    admin(data.path(), &format!("backup {}", backup.display()));
    let good = fs::read(&backup).unwrap();
    for damaged in [0..100, good.len() / 2..good.len() / 2 + 8192] {
        admin(data.path(), &restore);
        let mut bytes = good.clone();
        bytes[damaged].fill(0xa5);
        fs::write(data.path().join(DATABASE), bytes).unwrap();
        assert!(run(data.path(), "serve --listen 0").unwrap_err().contains("lendwatt admin restore FILE"));
    }
    admin(data.path(), &restore);
    assert_eq!(starts(&Served::start(data.path(), "")).len(), 2);
}

#[test]
fn a_restart_keeps_each_option_that_it_is_not_given() {
    let data = tempdir().unwrap();
    let sizes = |options| {
        let server = Served::start(data.path(), options);
        ["detailed", "niceonly"]
            .map(|mode| server.get::<Value>(&format!("/claim/{mode}"))["range_size"].as_u64())
    };
    assert_eq!(sizes("--base 10 --stay --field-size 30 --niceonly-field-size 5"), [Some(30), Some(5)]);
    assert_eq!(sizes(""), [Some(23), Some(5)]);
    // Base 12 has 186 numbers.
    assert_eq!(sizes("--stay=false --detailed-field-size 100"), [Some(100), Some(5)]);
}

#[cfg(unix)]
#[test]
fn commands_that_only_read_change_nothing_and_need_no_room() {
    let samples = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats"));
    for state in ["0.1.0", "0.2.0", "killed", "closed"] {
        let data = tempdir().unwrap();
        if state.starts_with('0') {
            fs::copy(samples.join(state).join("data").join(DATABASE), data.path().join(DATABASE)).unwrap();
        } else {
            work(&Served::start(data.path(), SMALL), 1);
        }
        if state == "closed" {
            admin(data.path(), "release");
        }
        let before = files_in(data.path());
        for task in ["progress", "export", "export submissions"] {
            let script = format!("ulimit -f 0; exec \"$0\" admin {task} --data \"$1\"");
            let mut command = std::process::Command::new("sh");
            let output = command
                .args(["-c", &script, env!("CARGO_BIN_EXE_lendwatt")])
                .arg(data.path())
                .output()
                .unwrap();
            assert!(
                String::from_utf8_lossy(&output.stdout).contains("detailed"),
                "{state} {task}: {output:?}"
            );
        }
        assert!(files_in(data.path()) == before, "{state}");
    }
}

#[test]
fn the_export_has_each_field_once_with_its_tally_and_who_confirmed_it() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 10 --stay --confirm all --no-spare-thread");
    for username in ["ada", "bob"] {
        server.submit(&Submission { username: username.into(), ..answer(&server.get("/claim/detailed")) });
    }
    // It says "none" of the only field that has a nice number.
    let claim: Claim = server.get("/claim/niceonly");
    server.submit(&Submission { nice_numbers: Vec::new(), ..answer(&claim) });
    drop(server);

    let server = Served::start(data.path(), "--no-spare-thread=false");
    assert!(eventually(|| server.get::<Vec<Value>>("/progress").iter().all(|it| it["finished"] == true)));
    let rows = admin(data.path(), "export");
    let summary =
        |it: &Value| json!([it["size"], it["username"], it["confirmed_by"], it["numbers"][0]["number"]]);
    assert_eq!(
        Value::from_iter(rows.as_array().unwrap().iter().map(summary)),
        json!([["53", "ada", ["bob"], "69"], ["53", "the server", [], "69"]])
    );
    assert!(rows[1]["witnesses"].as_u64() > Some(0) && rows[1]["searched_by_server"] == true);
    assert_eq!(admin(data.path(), "export submissions").as_array().unwrap().len(), 3);
}

#[test]
fn a_ban_holds_for_every_form_of_a_name_and_the_client_stops_at_it() {
    let (data, home) = (tempdir().unwrap(), tempdir().unwrap());
    let server = Served::start(data.path(), SMALL);
    let submission = Submission { username: "\u{202e}Zoë".into(), ..answer(&server.get("/claim/detailed")) };
    admin(data.path(), "ban Zoe\u{308}");
    assert!(server.submit(&submission).1.contains(r#""reason":"banned""#));
    let client = format!(
        "nice --backend cpu --threads 1 --priority normal --pause-on-battery=false -u Zoë --api-base {}",
        server.1
    );
    assert!(run(home.path(), &client).unwrap_err().contains("has banned the name “Zoë”"));

    assert_eq!(admin(data.path(), "unban Zoë")["results"], 1);
    assert_eq!(server.get::<Value>("/leaderboard")[0]["username"], "Zoë");
}
