//! The relay and a stratum pool, and the faults that other miners have had with pools.

use lendwatt_quantus::Difficulty;
use lendwatt_quantus::wire::Verdict::{Duplicate, Stale};
use serde_json::{Value, json};

use super::rig::{Relay, Upstream, connected};

#[test]
fn after_a_null_job_at_login_shares_flow_with_the_extranonce() {
    let (pool, relay) = connected("tcp --no-job");
    assert_eq!(relay.served.get::<Value>("/quantus/info"), json!({ "source": "stratum", "payee": "Ada" }));
    relay.until_logged("Logged in", 1);
    let mut visitor = relay.join();
    assert_eq!(visitor.assignment.waiting.as_deref(), Some("The pool has no job yet."));
    pool.order(json!({ "job": { "extranonce": "0102fffe" } }));
    assert_eq!(visitor.next_job().nonce_prefix.0[..4], [1, 2, 0xff, 0xfe]);
    pool.expect_solution_from(&visitor);
    pool.expect_solution_from(&visitor);
}

#[test]
fn a_repeated_job_or_a_stray_reply_changes_nothing() {
    let (pool, relay) = connected("tcp");
    let mut visitor = relay.worker();
    let first = visitor.job();
    pool.order(json!({ "job": { "id": "1", "header": first.header } }));
    for line in [
        r#"{"id":900,"result":{"status":"KEEPALIVED"}}"#,
        r#"{"method":"mining.ping"}"#,
        "\r",
        r#"{"id":null,"error":{"code":-1,"message":"The last line"}}"#,
    ] {
        pool.order(json!({ "say": line }));
    }
    relay.until_logged("The last line", 1);
    pool.expect_solution_from(&visitor);
    pool.order(json!({ "job": {} }));
    assert_eq!(visitor.next_job().round, first.round + 1);
}

#[test]
fn the_same_id_with_a_new_target_or_extranonce_is_a_new_round() {
    let (pool, relay) = connected("tcp");
    let mut visitor = relay.worker();
    let (before, header) = (visitor.clone(), visitor.job().header);
    let (sent, _) = pool.expect_solution_from(&visitor);

    pool.order(json!({ "job": { "id": "1", "header": header, "difficulty": 10 } }));
    let second = visitor.next_job();
    assert_eq!(second.round, before.job().round + 1);
    assert_eq!(second.share_target, Difficulty::at_least_one(10).target());
    assert_eq!((before.send(&[before.mine()]), visitor.send(&[sent])), (vec![Stale], vec![Duplicate]));

    pool.order(json!({ "job": { "id": "1", "header": header, "difficulty": 10, "extranonce": "00000009" } }));
    let third = visitor.next_job();
    assert_eq!((third.round, &third.nonce_prefix.0[..4]), (second.round + 1, &[0, 0, 0, 9][..]));
    pool.expect_solution_from(&visitor);
}

#[test]
fn each_form_of_acceptance_and_refusal_is_understood_and_keeps_the_connection() {
    let pool = Upstream::start("tcp");
    let relay = Relay::start(&format!("{} --password {}", pool.as_pool("tcp"), pool.token));
    pool.expect("login");
    let visitor = relay.worker();
    for (answer, logged, times) in [
        (json!({ "error": null, "result": { "status": "OK" } }), "accepted a share", 1),
        (json!({ "result": { "status": "OK" } }), "accepted a share", 2),
        (json!({ "error": null, "result": true }), "accepted a share", 3),
        (
            json!({ "error": { "code": -1, "message": "Stale share" }, "result": null }),
            "share: Stale share",
            1,
        ),
        (json!({ "error": [23, "Low difficulty", null] }), "refused a share: Low difficulty", 1),
        (json!({ "result": { "status": "REJECTED" } }), "refused a share: REJECTED", 1),
        (json!({ "error": format!("No,\n {}", pool.token) }), "refused a share: No, [hidden]", 1),
        (json!({ "result": false }), "refused a share: no reason given", 1),
    ] {
        pool.order(json!({ "answer": answer }));
        pool.expect("ready");
        pool.expect_solution_from(&visitor);
        relay.until_logged(logged, times);
    }
}

#[test]
fn a_lost_or_garbled_connection_withdraws_the_job_until_the_next_login() {
    for (fault, why) in [
        (json!({ "restart": "" }), "closed the connection"),
        (json!({ "say": "<html>" }), "not JSON"),
        (json!({ "say": " ".repeat(20_000) }), "max line length"),
        (json!({ "job": { "header": "1234" } }), "bad mining_hash"),
    ] {
        let (pool, relay) = connected("tcp");
        let mut visitor = relay.worker();
        let before = visitor.clone();
        pool.order(fault);
        relay.until_logged(why, 1);
        assert_eq!(before.send(&[before.mine()]), [Stale]);
        pool.order(json!({ "job": { "header": "77".repeat(32) } }));
        while visitor.next_job().header.0 != [0x77; 32] {}
        pool.expect("login");
    }
}

#[test]
fn a_refused_login_leaves_the_site_up_and_does_not_echo_the_password() {
    let pool = Upstream::start("tcp");
    let relay = Relay::start(&format!("{} --password -hunter2", pool.as_pool("tcp")));
    relay.until_logged(".1:[hidden]", 2);
    assert!(!relay.log().contains("hunter2") && relay.served.request("GET", "/ping", "").status() == 200);
}

#[test]
fn a_self_signed_pool_needs_its_pin_and_its_key() {
    let start = |pool: &Upstream, pin: &str| {
        Relay::start(&format!("{} --password {} {pin}", pool.as_pool("tls"), pool.token))
    };
    let pinned = |pin: &str| format!("--tls-cert-sha256 {pin}");
    let (pool, impostor) = (Upstream::start("tls"), Upstream::start("tls --wrong-key"));
    start(&pool, "").expect_failure(&format!("stratum+tls://{}#{}", pool.address, pool.pin), &pool.token);
    start(&pool, &pinned(&impostor.pin)).expect_failure("not the pinned one", &pool.token);
    start(&impostor, &pinned(&impostor.pin)).expect_failure("not its key", &impostor.token);

    let relay = start(&pool, &pinned(&pool.pin));
    pool.expect("login");
    pool.expect_solution_from(&relay.worker());
}

#[test]
fn plain_tcp_to_a_tls_port_suggests_tls() {
    let pool = Upstream::start("tls");
    Relay::start(&pool.as_pool("tcp")).until_logged(&format!("use stratum+tls://{}", pool.address), 1);
}

#[test]
fn visitors_are_told_while_the_pool_refuses() {
    let pool = Upstream::start("tcp");
    let relay = Relay::start(&pool.as_pool("tcp"));
    pool.expect("login");
    let refusal = || {
        relay.post::<serde_json::Value>("job", &json!({ "visitor": relay.join().id }))["upstream_refusal"]
            .clone()
    };
    for (answer, is_refusing) in [(json!({ "error": "Banned" }), true), (json!({ "result": true }), false)] {
        pool.order(json!({ "answer": answer }));
        pool.expect("ready");
        pool.expect_solution_from(&relay.worker());
        assert!(super::rig::eventually(|| refusal().is_string() == is_refusing));
    }
}
