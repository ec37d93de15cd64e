//! The relay and a node, over real QUIC.

use lendwatt_quantus::Difficulty;
use lendwatt_quantus::wire::Verdict::{Accepted, Stale};
use serde_json::{Value, json};

use super::rig::{Relay, Upstream, connected};

#[test]
fn a_solution_reaches_the_node_and_one_for_the_old_job_does_not() {
    let (node, relay) = connected("node");
    assert_eq!(relay.served.get::<Value>("/quantus/info"), json!({ "source": "node", "payee": "Ada" }));
    let mut visitor = relay.worker();
    assert_eq!(visitor.job().share_target, Difficulty::at_least_one(20).target());
    assert_eq!(node.expect_solution_from(&visitor).1, "1");

    let late = visitor.clone();
    assert_ne!(visitor.next_job().round, late.job().round);
    assert_eq!(visitor.job().nonce_prefix, late.job().nonce_prefix);
    assert_eq!(late.send(&[late.mine()]), [Stale]);
    assert_eq!(node.expect_solution_from(&visitor).1, "2");
    assert!(!relay.log().contains(&node.token));
}

#[test]
fn a_share_that_is_no_solution_stays_at_the_relay() {
    let (node, relay) = connected("node --difficulty 1000000000000000");
    let mut visitor = relay.worker();
    visitor.poll(1.0);
    assert_eq!(visitor.send(&[visitor.mine()]), [Accepted]);
    node.order(json!({ "job": { "difficulty": 2 } }));
    visitor.next_job();
    node.expect_solution_from(&visitor);
}

#[test]
fn a_restarted_node_gives_no_job_and_then_job_1_is_a_new_round() {
    let (node, relay) = connected("node");
    let mut visitor = relay.worker();
    let before = visitor.clone();
    node.order(json!({ "restart": format!("bye \x1b[2J{}", node.token) }));
    let waiting = visitor.poll(0.0);
    assert!(waiting.job.is_none() && waiting.waiting.as_ref().is_some_and(|why| !why.contains("bye")));
    assert_eq!(before.send(&[before.mine()]), [Stale]);

    node.expect("login");
    relay.until_logged("bye [2J[hidden]", 1);
    node.order(json!({ "job": { "header": before.job().header } }));
    assert_ne!(visitor.next_job().round, before.job().round);
    assert_eq!(before.send(&[before.mine()]), [Stale]);
    assert_eq!(node.expect_solution_from(&visitor).1, "1");
}

#[test]
fn a_bad_frame_ends_the_connection_and_the_relay_comes_back() {
    let job = |difficulty| json!({ "NewJob": { "job_id": "9", "mining_hash": "00".repeat(32), "difficulty": difficulty } });
    for (frame, why) in
        [(format!("{:1025}", job("5").to_string()), "too big"), (job("0").to_string(), "not a job")]
    {
        let (node, relay) = connected("node");
        node.order(json!({ "say": frame }));
        node.expect("login");
        relay.until_logged(why, 1);
        node.expect_solution_from(&relay.worker());
    }
}

/// One long test for all that needs a whole long poll, which is longer than the connection's idle limit.
#[test]
fn through_a_quiet_spell_the_link_stays_and_a_silent_visitor_gets_an_easier_target() {
    let (node, relay) = connected("node --difficulty 1000000000000000");
    let (mut silent, mut slowest) = (relay.worker(), relay.worker());
    let (first, serial) = (silent.job(), slowest.poll(1.0).serial);
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(slowest.poll(1.0).serial, serial));
        let next = silent.next_job();
        assert!(next.round == first.round && next.share_target > first.share_target, "{next:?}");
    });
    node.order(json!({ "job": { "difficulty": 2 } }));
    silent.next_job();
    node.expect_solution_from(&silent);
}

#[test]
fn a_wrong_pin_token_key_or_protocol_is_final() {
    let (node, wrong) = (Upstream::start("node"), "5a".repeat(32));
    Relay::start(&node.as_node().replace(&node.token, &wrong)).expect_failure("refused the token", &wrong);
    // The two look alike, so the token may be given as the pin.
    Relay::start(&node.as_node().replace(&node.pin, &node.token))
        .expect_failure("not the pinned one", &node.token);
    for (fault, why) in [("--wrong-key", "not its key"), ("--alpn quantus-miner/1", "does not speak")] {
        let node = Upstream::start(&format!("node {fault}"));
        Relay::start(&node.as_node()).expect_failure(why, &node.token);
    }
}
