//! What 0.1.0 stored, and what becomes of a later release's formats.

use std::fs;
use std::path::Path;

use lendwatt_engine::Work;
use lendwatt_nice::only::{Field, Finds};
use serde_json::{Value, from_value, json};
use tempfile::tempdir;

use super::{DATABASE, Data, files_in};
use crate::contribute::running::Running;
use crate::server::Served;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/0.1.0");
const NICE_ONLY_OUTBOX: &str = "records/outbox-nice-only-397653f4754c4abc-0";
const FIRST_USER: &str = "Zoë <b>'";

fn sample() -> Data {
    Data::copy_of(SAMPLES)
}

fn contribute(data: &Data, mode: &str, server: &Served) -> Running {
    data.contribute(&format!("{mode} -u ada --api-base http://work.test"), server)
}

/// The two that the database holds come first, and then those of the outboxes.
fn expected_results() -> Vec<Value> {
    serde_json::from_slice(&fs::read(Path::new(SAMPLES).join("results.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_has_results(server: &Served, places: &[usize]) {
    let (stored, expected) = (server.get::<Vec<Value>>("/results"), expected_results());
    assert_eq!(stored.len(), places.len());
    for wanted in places.iter().map(|&place| expected[place].as_object().unwrap()) {
        let is_it = |result: &Value| wanted.iter().all(|(key, value)| result[key] == *value);
        assert!(stored.iter().any(is_it), "{wanted:?} is not in {stored:?}");
    }
}

/// `this_run` is the status's key for what the run itself has searched.
#[track_caller]
fn assert_total_began_at(status: &Value, this_run: &str, before: u64) {
    assert_eq!(status["lifetime"]["searched"], (before + status[this_run].as_u64().unwrap()).to_string());
}

#[test]
fn the_database_keeps_its_results_its_totals_and_its_place_in_each_base() {
    let data = sample();
    let server = data.serve("--base 58");
    assert_has_results(&server, &[0, 1]);
    let first = &server.get::<Value>("/results")[0];
    assert_eq!(
        json!([first["id"], first["client_version"], first["submitted_at"]]),
        json!([1, "lendwatt-0.1.0", 1_798_227_324])
    );
    for (mode, numbers) in [("detailed", "53"), ("niceonly", "1000000000")] {
        let leaders = json!([{ "rank": 1, "username": FIRST_USER, "fields": 1, "numbers": numbers }]);
        assert_eq!(server.get::<Value>(&format!("/leaderboard?mode={mode}")), leaders);
    }
    let claim = server.request("GET", "/claim/niceonly", "").into_body();
    assert!(claim.contains(r#""range_start":96720216588923470200"#), "{claim}");
}

#[test]
fn an_upgrade_that_is_killed_is_done_again_and_its_results_count_as_searched() {
    let data = sample();
    // Enough that the upgrade writes to its log long before it ends.
    let more = "WITH RECURSIVE more(id) AS (SELECT 100 UNION ALL SELECT id + 1 FROM more WHERE id < 60099)
        INSERT INTO fields SELECT id, 'niceonly', 40, 1916284264916 + (id - 100) * 1000, 1000, NULL FROM more;
        INSERT INTO claims SELECT id, id, 0 FROM fields WHERE id >= 100;
        INSERT INTO submissions SELECT id, id, 'ada', 'test', '[]', '[]', 0 FROM fields WHERE id >= 100";
    let open = || rusqlite::Connection::open(data.path(DATABASE)).unwrap();
    open().execute_batch(more).unwrap();

    let upgrading = data.start("serve --listen 0");
    let has_begun = || fs::metadata(data.path("coordinator.sqlite-wal")).is_ok_and(|log| log.len() > 100_000);
    assert!((0..600_000).any(|_| {
        std::thread::sleep(std::time::Duration::from_micros(100));
        has_begun()
    }));
    drop(upgrading);
    assert_eq!(open().pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));

    let progress = data.serve("").get::<Vec<Value>>("/progress");
    let counts = |base: u32| {
        progress.iter().find(|it| it["base"] == base).map(|it| json!([it["searched"], it["confirmed"]]))
    };
    assert_eq!([counts(10), counts(40)], [Some(json!(["53", "0"])), Some(json!(["60000000", "0"]))]);
}

#[test]
fn results_that_disagreed_are_settled_and_names_that_differed_only_in_form_are_merged() {
    let data = sample();
    let miscount = "INSERT INTO claims VALUES (1, 1, 0);
        INSERT INTO submissions SELECT 0, 1, 'Zoe\u{308} <b>''', client_version, '[0,0,1,3,5,15,20,7,1,1]', numbers, 0
            FROM submissions WHERE id = 1;
        INSERT INTO totals SELECT mode, 'Zoe\u{308} <b>''', fields, numbers FROM totals WHERE mode = 'detailed'";
    rusqlite::Connection::open(data.path(DATABASE)).unwrap().execute_batch(miscount).unwrap();
    let server = data.serve("");
    let base_ten = || server.get::<Vec<Value>>("/progress").remove(0);
    assert!(crate::relay::rig::eventually(|| base_ten()["finished"] == true));
    assert_eq!(base_ten()["bins"], json!(["0", "0", "0", "4", "5", "15", "20", "7", "1", "1"]));
    let leaders = json!([{ "rank": 1, "username": FIRST_USER, "fields": 1, "numbers": "53" }]);
    assert_eq!(server.get::<Value>("/leaderboard"), leaders);
}

#[test]
fn the_detailed_outbox_is_sent_and_resumed_and_its_totals_grow() {
    let data = sample();
    let server = data.serve("");
    let status = contribute(&data, "detailed", &server).last_status();
    assert_has_results(&server, &[0, 1, 4, 5, 6]);
    assert_eq!(status["searched"], 6_425_828 - 799_002);
    assert_total_began_at(&status, "searched", 816_775);
    assert_eq!(status["lifetime"]["accepted"], 4);
}

#[test]
fn the_nice_only_outbox_is_sent_and_resumed_and_its_totals_grow() {
    let data = sample();
    let server = data.serve("");
    let status = contribute(&data, "niceonly", &server).last_status();
    assert_has_results(&server, &[0, 1, 2, 3]);
    // Each batch's share of the numbers is rounded.
    assert!(status["searched"].as_u64().unwrap().abs_diff(12_572_423_879) < 100_000, "{status}");
    assert_total_began_at(&status, "searched", 518_427_576_174);
    assert_eq!(status["lifetime"]["accepted"], 3);
}

/// A release that numbered the pieces in another way would skip numbers, and no result would show it.
#[test]
fn the_pieces_left_of_a_nice_only_field_are_the_same_numbers() {
    let stored: Value = sample().text(NICE_ONLY_OUTBOX).lines().last().unwrap().parse().unwrap();
    let field: Field = from_value(stored["work"].clone()).unwrap();
    let mut finds: Finds = from_value(stored["checkpoint"]["findings"].clone()).unwrap();
    let left = field.slice(2_436_791..field.size());
    Field::merge(&mut finds, &left.search_with_simd(fearless_simd::Level::new()));
    // As 0.1.0 found in one search of the whole field.
    assert_eq!((finds.pieces, finds.witnesses, finds.checksum), (2_496_000, 737_972, 28_198_106));
}

#[test]
fn the_finds_are_listed() {
    let listed = "base,number,num_uniques\n10,69,10\n17,6788,16\n17,9278,16\n\
        25,3654186,23\n25,3973966,23\n25,4014587,23\n25,4109931,23\n";
    assert_eq!(sample().start("finds").exits_with(0).output(), listed);
}

#[test]
fn the_mining_totals_grow() {
    let data = sample();
    let is_counted = |status: &Value| status["lifetime"].is_object() && status["hashes"].as_u64() > Some(0);
    let status = data.start("quantus --practice --json").until("status", is_counted);
    assert_total_began_at(&status, "hashes", 3_620_480);
    assert!(status["lifetime"]["accepted"].as_u64() >= Some(6), "{status}");
}

#[test]
fn a_pass_of_the_servers_check_holds_for_its_own_release_alone() {
    let (data, release) = (sample(), env!("CARGO_PKG_VERSION"));
    let sample = data.text("records/validated");
    let is_checked_again = || {
        let written = || fs::metadata(data.path("records/validated")).unwrap().modified().unwrap();
        let before = written();
        contribute(&data, "detailed", &data.serve("--field-size 1e3"));
        written() != before
    };
    assert!(is_checked_again() && !is_checked_again());

    fs::write(data.path("records/validated"), sample.replace("0.1.0", "99.0.0")).unwrap();
    assert!(is_checked_again());
    assert!(data.text("records/validated").contains(release));
}

/// The cache is for one release and driver, so all that others owe it is to work beside it.
#[cfg(all(feature = "wgpu", target_os = "linux"))]
#[test]
fn the_kernel_cache_is_left_alone() {
    let data = sample();
    let before = files_in(&data.path("cache"));
    data.start("bench nice-detailed --backend vulkan --allow-software --base 20 --seconds 0.1")
        .exits_with(0)
        .has_logged("runs the kernel");
    data.assert_still_has(before, "cache");
}

#[test]
fn a_later_releases_records_are_left_alone() {
    let (data, elsewhere) = (sample(), Data(tempdir().unwrap()));
    fs::remove_file(data.path("records/validated")).unwrap();
    for name in files_in(&data.path("records")).keys() {
        let record = format!("records/{}", name.display());
        fs::write(data.path(&record), data.text(&record).replace(r#""version":1"#, r#""version":999"#))
            .unwrap();
    }
    let before = files_in(&data.path("records"));

    let server = elsewhere.serve("--base 10");
    for mode in ["detailed", "niceonly"] {
        let notices = contribute(&data, mode, &server).last_status()["notices"].to_string();
        assert_eq!(notices.matches("is from a newer Lendwatt").count(), 2, "outbox and totals: {notices}");
    }
    assert_eq!(server.get::<Vec<Value>>("/results").len(), 2);
    data.assert_still_has(before, "records");
}

#[test]
fn a_later_releases_database_is_refused_and_left_alone() {
    let data = sample();
    rusqlite::Connection::open(data.path(DATABASE))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    let before = fs::read(data.path(DATABASE)).unwrap();
    data.start("serve --listen 0").exits_with(1).has_logged("version 999, which needs a newer Lendwatt");
    data.start("nice").until_logged("needs a newer Lendwatt");
    assert!(fs::read(data.path(DATABASE)).unwrap() == before);
}
