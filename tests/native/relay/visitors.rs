//! The relay's routes, whatever is upstream.

use std::collections::HashSet;

use lendwatt_quantus::Difficulty;
use lendwatt_quantus::wire::Verdict::{Accepted, Duplicate, Stale, TooWeak, WrongPrefix};
use serde_json::{Value, json};

use super::rig::{Relay, connected};

#[test]
fn practice_is_labelled_and_no_two_visitors_share_a_prefix_even_across_runs() {
    let relays = [Relay::start(""), Relay::start("")];
    assert_eq!(
        relays[0].served.get::<Value>("/quantus/info"),
        json!({ "source": "practice", "payee": null })
    );
    let jobs = [0, 0, 1, 1].map(|run| relays[run].worker().job());
    assert_eq!(HashSet::from(jobs.map(|job| job.nonce_prefix)).len(), 4);
    assert_eq!(jobs[0].share_target, Difficulty::at_least_one(500_000).target());
}

/// A pool keeps its job until told otherwise, which practice does not.
const HARD_POOL: &str = "tcp --difficulty 1000000000000000";

#[test]
fn each_share_is_judged_by_the_target_of_its_own_serial() {
    let (_pool, relay) = connected(HARD_POOL);
    let (mut easy, mut other) = (relay.worker(), relay.worker());
    easy.poll(1.0);
    other.poll(1.0);
    let (first, second) = (easy.mine(), easy.mine());
    assert_eq!(
        easy.send(&[first, first, easy.find(false), other.mine()]),
        [Accepted, Duplicate, TooWeak, WrongPrefix]
    );

    let mut hard = easy.clone();
    hard.poll(1e10);
    assert_eq!(hard.job().round, easy.job().round);
    assert_eq!(hard.job().share_target, Difficulty::at_least_one(50_000_000_000).target());
    assert_eq!(hard.send(&[first, second]), [Duplicate, TooWeak]);
    assert_eq!(easy.send(&[second]), [Accepted]);

    for rate in [1e5, 1e300].repeat(4) {
        hard.poll(rate);
    }
    assert_eq!(easy.send(&[second]), [Stale]);
    hard.assignment.serial = u64::MAX;
    assert_eq!(hard.send(&[second]), [Stale]);
}

#[test]
fn a_flood_of_shares_brings_a_harder_target_to_the_open_poll() {
    let (_pool, relay) = connected(HARD_POOL);
    let mut visitor = relay.worker();
    visitor.poll(1.0);
    let shares = Vec::from_iter((0..16).map(|_| visitor.mine()));
    // A change of hint starts the measurement again, so the time spent mining does not count.
    let mut poller = visitor.clone();
    poller.poll(1e9);
    poller.poll(1.0);
    std::thread::scope(|scope| {
        scope.spawn(|| assert!(poller.next_job().share_target < visitor.job().share_target));
        assert_eq!(visitor.send(&shares), [Accepted; 16]);
    });
}

#[test]
fn bad_requests_are_refused_in_the_usual_shape() {
    let relay = Relay::start("");
    let (visitor, stranger, nonce) = (relay.join().id, "0".repeat(32), "0".repeat(128));
    for (route, body, status, reply) in [
        ("job", json!({ "visitor": stranger }), 404, r#"{"error":"not_found","message":"#),
        ("shares", json!({ "visitor": stranger, "serial": 1, "nonces": [] }), 404, "Join again"),
        ("job", json!({ "visitor": "12" }), 422, "2 hex digits, not 32"),
        ("job", json!({ "visitor": visitor, "rate": f64::NAN }), 200, "serial"),
        ("job", json!({ "visitor": visitor, "rate": -1e308, "after": u64::MAX }), 200, "serial"),
        ("shares", json!({ "visitor": visitor, "serial": 1, "nonces": vec![&nonce; 64] }), 200, "verdicts"),
        ("shares", json!({ "visitor": visitor, "serial": 1, "nonces": vec![&nonce; 65] }), 422, "at most 64"),
        ("shares", json!(" ".repeat((16 << 10) - 1)), 413, "payload_too_large"),
    ] {
        let response = relay.served.request("POST", &format!("/quantus/{route}"), &body.to_string());
        assert!(response.status() == status && response.body().contains(reply), "{response:?}");
    }
    assert_eq!(relay.served.request("POST", "/quantus/job", "{").status(), 400);
}
