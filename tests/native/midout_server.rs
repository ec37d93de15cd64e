//! The real server's mid-out routes.

use lendwatt_engine::Work;
use lendwatt_nice::midout::wire::{Claim, FieldName};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::command_line::program;
use crate::relay::rig::eventually;
use crate::server::Served;

/// It says that nothing at all survived.
fn empty_result(claim: &Claim) -> Value {
    let field = claim.field().unwrap();
    json!({
        "claim_id": claim.claim_id as u64, "username": "eve", "client_version": "test", "field": FieldName::of(&field),
        "nice_numbers": [], "shape": field.shape(), "survivors": 0, "checked": 0, "slices": field.slices(),
        "contributor": claim.contributor, "parts": vec![[0; 3]; field.parts() as usize],
    })
}

#[test]
fn results_are_judged_as_the_wire_says_and_one_part_shows_a_made_up_one() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 58 --stay --no-spare-thread");
    let claim: Claim = server.get("/claim/midout");
    let submit = |key: &str, value: Value| {
        let mut body = empty_result(&claim);
        body[key] = value;
        let reply = server.request("POST", "/submit/midout", &body.to_string());
        (reply.status().as_u16(), reply.body().parse::<Value>().unwrap()["status"].clone())
    };
    let other = empty_result(&server.get("/claim/midout"));
    for (key, value, status) in [
        ("claim_id", json!(7), 404),
        ("field", other["field"].clone(), 422),
        ("nice_numbers", json!(["69"]), 422),
        ("slices", json!(2), 422),
        ("survivors", json!(1), 422),
        ("parts", json!([]), 422),
    ] {
        assert_eq!(submit(key, value).0, status, "{key}");
    }
    for status in ["canon", "already_recorded"] {
        assert_eq!(submit("telemetry", json!({})), (200, json!(status)));
    }
    assert_eq!(server.request("GET", "/claim/niceonly", "").status(), 200);
    assert_eq!(server.get::<Value>("/progress")[0]["searched"], claim.field().unwrap().covered().to_string());
    drop(server);

    let server = Served::start(data.path(), "--no-spare-thread=false");
    assert!(eventually(|| server.get::<Vec<Value>>("/results").is_empty()));
}

#[test]
fn our_client_gets_a_midout_field_accepted_where_the_base_has_them() {
    let (data, home) = (tempdir().unwrap(), tempdir().unwrap());
    assert_eq!(Served::start(data.path(), "--base 50").request("GET", "/claim/midout", "").status(), 204);
    let server = Served::start(data.path(), "--base 58 --no-spare-thread");
    let client = format!(
        "nice niceonly --backend cpu --priority normal --pause-on-battery=false --api-base {}",
        server.1
    );
    let output = program(&client).arg("--data").arg(home.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let result = &server.get::<Value>("/results")[0];
    assert!(
        result["mode"] == "niceonly" && result["coordinate"].is_string() && result["shape"].is_string(),
        "{result}"
    );
}

#[test]
fn the_organiser_sets_their_size_apart_from_the_consecutive_fields() {
    let data = tempdir().unwrap();
    // A slice of base 64 has 2^45 numbers, and a first claim gets one.
    for (options, slices, consecutive) in [
        ("--base 64 --no-spare-thread --midout-field-size 1e15", 28, 1e13),
        ("--niceonly-field-size 2e14", 28, 2e14),
        ("--midout-field-size AUTO", 1, 2e14),
    ] {
        let server = Served::start(data.path(), options);
        assert_eq!(server.get::<Claim>("/claim/midout").field().unwrap().slices(), slices, "{options}");
        let claim: lendwatt_nice::wire::Claim = server.get("/claim/niceonly");
        assert_eq!(claim.range_size as f64, consecutive, "{options}");
    }
}
