//! What 0.2.0 stored.

use std::fs;

use serde_json::{Value, json};

use super::{DATABASE, Data};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/0.2.0");

#[test]
fn the_database_keeps_its_results_their_standing_its_progress_and_its_bans() {
    let data = Data::copy_of(SAMPLES);
    let server = data.serve("--no-spare-thread");
    let replies: Value = fs::read_to_string(format!("{SAMPLES}/replies.json")).unwrap().parse().unwrap();
    for route in ["results", "progress"] {
        let (found, expected) =
            (server.get::<Vec<Value>>(&format!("/{route}")), replies[route].as_array().unwrap());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, value)| assert_eq!(found[key], *value, "{key}"));
        }
    }
    assert!(data.start("admin export submissions").exits_with(0).output().contains(",void,careless,"));
    data.start("admin unban careless").exits_with(0);
}

/// The salted hash of 127.0.0.1, and a contributor that may be one of an address and a name.
fn addresses_in(data: &Data, file: &str) -> [bool; 2] {
    let bytes = fs::read(data.path(file)).unwrap();
    [-122_401_087_917_110_449i64, 7_861_704_519_843_417_132]
        .map(|hash| bytes.windows(8).any(|it| it == hash.to_be_bytes()))
}

#[test]
fn no_address_can_be_worked_out_from_the_upgraded_database_or_from_a_backup_made_before() {
    let data = Data::copy_of(SAMPLES);
    assert_eq!(addresses_in(&data, DATABASE), [true; 2]);
    data.start(&format!("admin backup {}", data.path("backup").display())).exits_with(0);
    data.start("admin release").exits_with(0);
    assert_eq!(["backup", DATABASE].map(|file| addresses_in(&data, file)), [[false; 2]; 2]);
}

/// No start looks for them once the version is raised, so a kill just then would leave them for good.
#[test]
fn the_addresses_are_erased_before_the_version_is_raised() {
    let data = Data::copy_of(SAMPLES);
    let change = |sql| rusqlite::Connection::open(data.path(DATABASE)).unwrap().execute_batch(sql).unwrap();
    // This is in the way of the new format's table.
    change("CREATE TABLE uncut (id)");
    data.start("admin release").exits_with(1).has_logged("already exists");
    assert_eq!(addresses_in(&data, DATABASE), [false; 2]);

    change("DROP TABLE uncut");
    assert!(data.start("admin export submissions").exits_with(0).output().contains(",void,careless,"));
    data.start("admin unban careless").exits_with(0);
}

/// That release's server takes no lock on the folder. All that shows of it is its idle connection.
#[test]
fn the_database_is_not_upgraded_under_a_server_that_still_runs() {
    let data = Data::copy_of(SAMPLES);
    let open = || rusqlite::Connection::open(data.path(DATABASE)).unwrap();
    let version = |db: &rusqlite::Connection| db.pragma_query_value(None, "user_version", |row| row.get(0));
    let old_server = open();
    old_server.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    assert_eq!(version(&old_server), Ok(2));

    for command in ["serve --listen 0", "admin ban eve"] {
        data.start(command).exits_with(1).has_logged("a server of an earlier release, stop it");
        assert_eq!(version(&old_server), Ok(2));
        old_server.execute_batch("UPDATE settings SET value = value").unwrap();
    }
    assert!(data.start("admin export submissions").exits_with(0).output().contains(",void,careless,"));
    data.start("nice --api-base local").until_logged("a run of an earlier release, stop it");

    drop(old_server);
    data.start("admin ban eve").exits_with(0);
    assert_eq!(version(&open()), Ok(3));
}

#[test]
fn programs_that_start_together_all_get_the_upgraded_database() {
    let data = Data::copy_of(SAMPLES);
    let programs = ["a", "b", "c"].map(|name| data.start(&format!("admin ban {name}")));
    for program in programs {
        program.exits_with(0);
    }
    let database = rusqlite::Connection::open(data.path(DATABASE)).unwrap();
    let query = "SELECT count(*) FROM bans WHERE username IN ('a', 'b', 'c')";
    assert_eq!(database.query_one(query, [], |row| row.get(0)), Ok(3));
}

#[test]
fn its_finds_count_for_the_best_find() {
    let data = Data::copy_of(SAMPLES);
    let status = data.start("status").exits_with(1).output();
    assert!(status.contains("The best find: 3654186 has 23 of base 25's digits"), "{status}");
}

/// The claim is good only with its contributor's secret, and the server and the name come from the settings.
#[test]
fn the_nice_only_field_is_resumed_at_the_same_numbers() {
    let data = Data::copy_of(SAMPLES);
    let server = data.serve("--no-spare-thread");
    let status = data.contribute("niceonly", &server).last_status();
    assert_eq!(status["lifetime"], json!({ "searched": "300000000000", "accepted": 1 }));
    assert!(status["searched"].as_u64() < Some(210_000_000_000), "{status}");

    let query = "SELECT username, witnesses FROM submissions WHERE witnesses IS NOT NULL";
    let database = rusqlite::Connection::open(data.path(DATABASE)).unwrap();
    let (name, witnesses): (String, String) = database.query_one(query, [], |row| row.try_into()).unwrap();
    // As one search of the whole field finds.
    assert!(name == "Zoë" && witnesses.contains("399504") && witnesses.contains("177311605"), "{witnesses}");
}

#[cfg(feature = "app")]
#[test]
fn the_app_is_still_paused_and_has_its_history() {
    let data = Data::copy_of(SAMPLES);
    fs::write(data.path("index.html"), "<head></head>").unwrap();
    let app = data.start(&format!("app --no-open --no-tray --site {}", data.path("").display()));
    app.until_logged("It goes on when the page is closed");
    let status: Value = data.start("status --json").exits_with(0).output().parse().unwrap();
    assert_eq!(status["state"], "paused");
    assert_eq!(
        status["history"]["work"]["nice"]["days"]["2026-12-30"],
        json!({ "searched": "1000000", "accepted": 5 })
    );
    assert_eq!(status["history"]["finds"][0]["date"], "2026-12-30");
}
