//! The real program's server, over HTTP on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use lendwatt_nice::wire::{Claim, Submission, Validation, distribution};
use lendwatt_nice::{Find, Span, reference};
use serde_json::Value;
use tempfile::tempdir;
use ureq::http::{Request, Response};

use crate::command_line::program;

pub struct Served(pub Child, pub String);

impl Served {
    pub fn start(data: &Path, options: &str) -> Self {
        Self::logging_to(Stdio::null(), data, options)
    }

    pub fn logging_to(log: Stdio, data: &Path, options: &str) -> Self {
        let mut command = program(&format!("serve --json --listen 0 {options}"));
        let mut child = command.arg("--data").arg(data).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().into())
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> Response<String> {
        self.request_for("192.0.2.1", method, path, body)
    }

    /// As a proxy would pass it on from that client.
    fn request_for(&self, client: &str, method: &str, path: &str, body: &str) -> Response<String> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.1));
        send(request.header("x-forwarded-for", client), body).unwrap()
    }

    pub fn get<T: serde::de::DeserializeOwned>(&self, path: &str) -> T {
        serde_json::from_str(self.request("GET", path, "").body()).unwrap()
    }

    pub fn submit(&self, submission: &Submission) -> (u16, String) {
        let response = self.request("POST", "/submit", &serde_json::to_string(submission).unwrap());
        (response.status().as_u16(), response.into_body())
    }
}

fn send(request: ureq::http::request::Builder, body: &str) -> Result<Response<String>, ureq::Error> {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let response = match body {
        "" => agent.run(request.body(())?),
        _ => agent.run(request.body(body)?),
    };
    let (head, mut body) = response?.into_parts();
    Ok(Response::from_parts(head, body.read_to_string()?))
}

/// As `kill -9` would.
impl Drop for Served {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

pub fn answer(claim: &Claim) -> Submission {
    let tally = reference::search(&claim.field().unwrap());
    Submission {
        claim_id: claim.claim_id,
        username: "'); DROP TABLE fields; <b>".into(),
        client_version: "test".into(),
        unique_distribution: Some(distribution(&tally)),
        nice_numbers: tally.listed,
        contributor: claim.contributor.clone(),
        witnesses: None,
        claimed: None,
    }
}

#[test]
fn wrong_submissions_are_refused_and_a_repeated_one_counts_once() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 10 --stay");
    let claim: Claim = server.get("/claim/detailed");

    fn bins(submission: &mut Submission) -> &mut Vec<lendwatt_nice::wire::Bin> {
        submission.unique_distribution.as_mut().unwrap()
    }
    type Spoil = fn(&mut Submission);
    let cases: [(Spoil, u16, &str); 12] = [
        (|it| it.claim_id = 999, 400, "no claim 999"),
        (|it| it.claim_id = u128::MAX, 400, "no claim"),
        (|it| it.unique_distribution = None, 422, "in unique_distribution"),
        (|it| bins(it).clear(), 422, "one bin for each"),
        (|it| bins(it).retain(|bin| bin.count > 0), 422, "one bin for each"),
        (|it| bins(it)[0].count = 1, 422, "count 54 numbers, not 53"),
        (|it| bins(it)[0].count = u128::MAX, 422, "too large"),
        (|it| it.nice_numbers.clear(), 422, "0 numbers with 10 uniques"),
        (|it| it.nice_numbers.push(Find { number: 70, num_uniques: 4 }), 422, "1 numbers with 4 uniques"),
        (|it| it.nice_numbers[0].number = 70, 422, "70 has 4 uniques, not 10"),
        (|it| it.nice_numbers[0].number = u128::MAX, 422, "outside the range"),
        (|it| it.username = "x".repeat(65), 422, "at most 64"),
    ];
    for (spoil, status, reason) in cases {
        let mut submission = answer(&claim);
        spoil(&mut submission);
        let refusal = server.submit(&submission);
        assert!(refusal.0 == status && refusal.1.contains(reason), "{reason}: {refusal:?}");
    }
    let good = serde_json::to_string(&answer(&claim)).unwrap();
    for (body, status) in [
        (good.replace(&claim.claim_id.to_string(), r#""1""#), 400),
        (good.replace("username", "name"), 422),
        (good[..50].into(), 400),
        (good.clone() + &" ".repeat((1 << 20) + 1 - good.len()), 413),
    ] {
        assert_eq!(server.request("POST", "/submit", &body).status(), status);
    }
    assert_eq!(server.get::<Vec<Value>>("/results").len(), 0);

    let mut submission = answer(&claim);
    assert_eq!(server.submit(&submission), (200, "\"OK\"".into()));
    bins(&mut submission).reverse();
    assert_eq!(server.submit(&submission), (200, "\"OK\"".into()));
    (bins(&mut submission)[5].count, bins(&mut submission)[6].count) = (4, 5);
    assert!(server.submit(&submission).1.contains("already has a different one"));

    let results: Vec<Value> = server.get("/results");
    assert_eq!((results.len(), &results[0]["username"]), (1, &submission.username.into()));
    assert_eq!(results[0]["numbers"], serde_json::json!([{ "number": "69", "num_uniques": 10 }]));
    assert_eq!(server.get::<Vec<Value>>("/results?after=1").len(), 0);
    assert_eq!(server.request("GET", "/claim/detailed", "").status(), 503);
}

#[test]
fn claims_and_results_survive_being_killed() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 57 --field-size 1e3");
    assert!(server.request("GET", "/claim/detailed", "").body().ends_with(
        r#","base":57,"range_start":20635899893042801193,"range_end":20635899893042802193,"range_size":1000}"#
    ));
    let [sent, held]: [Claim; 2] = [server.get("/claim/detailed"), server.get("/claim/detailed")];
    assert_eq!(server.submit(&answer(&sent)).0, 200);
    drop(server);

    let server = Served::start(data.path(), "--base 57 --field-size 7");
    assert_eq!(server.submit(&answer(&held)).0, 200);
    let next: Claim = server.get("/claim/detailed");
    assert_eq!((next.range_start, next.range_size), (held.range_end, 7));
    assert!(held.claim_id < next.claim_id && next.claim_id < 1 << 53);
    let starts =
        Vec::from_iter(server.get::<Vec<Value>>("/results").iter().map(|result| result["start"].clone()));
    assert_eq!(starts, ["20635899893042802193", "20635899893042803193"]);
}

#[test]
fn nothing_acknowledged_is_lost_when_a_busy_server_is_killed() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--field-size 1 --max-request-rate 1e6");
    let url = server.1.clone();
    let (sender, acknowledged) = std::sync::mpsc::channel();
    let contribute = || -> Result<(), ureq::Error> {
        loop {
            let claim = send(Request::get(format!("{url}/claim/detailed")), "")?;
            let claim: Claim = serde_json::from_str(claim.body()).unwrap();
            let body = serde_json::to_string(&answer(&claim)).unwrap();
            assert_eq!(send(Request::post(format!("{url}/submit")), &body)?.status(), 200);
            sender.send(claim.range_start.to_string()).unwrap();
        }
    };
    let mut starts = std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(contribute)));
        let starts = Vec::from_iter((0..200).map(|_| acknowledged.recv_timeout(Duration::from_secs(60))));
        drop(server);
        Vec::from_iter(starts.into_iter().map(Result::unwrap))
    });
    starts.extend(acknowledged.try_iter());

    let results: Vec<Value> = Served::start(data.path(), "").get("/results");
    assert!(starts.iter().all(|start| results.iter().any(|result| result["start"] == *start)));
}

#[test]
fn nice_only_fields_are_handed_out_judged_and_ranked_apart() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 10 --stay");
    let [detailed, claim]: [Claim; 2] = [server.get("/claim/detailed"), server.get("/claim/niceonly")];
    assert_eq!((claim.range_start, claim.range_end), (detailed.range_start, detailed.range_end));
    let listing = |finds: &[(u128, u32)]| Submission {
        unique_distribution: None,
        nice_numbers: finds.iter().map(|&(number, num_uniques)| Find { number, num_uniques }).collect(),
        ..answer(&claim)
    };
    for (finds, reason) in [
        (&[(70, 10)][..], "70 has 4 uniques, not 10"),
        (&[(70, 4)], "70 is listed, and is not nice"),
        (&[(69, 10), (69, 10)], "listed twice"),
        (&[(u128::MAX, 10)], "outside the range"),
    ] {
        let refusal = server.submit(&listing(finds));
        assert!(refusal.0 == 422 && refusal.1.contains(reason), "{refusal:?}");
    }
    assert_eq!(server.submit(&listing(&[(69, 10)])).0, 200);
    assert!(server.submit(&listing(&[])).1.contains("already has a different one"));

    let result = &server.get::<Value>("/results")[0];
    assert!(result["mode"] == "niceonly" && result["numbers"][0]["number"] == "69", "{result}");
    assert_eq!(server.get::<Value>("/leaderboard?mode=niceonly")[0]["numbers"], "53");
    assert_eq!(server.get::<Vec<Value>>("/leaderboard").len(), 0);
    assert_eq!(server.request("GET", "/claim/niceonly", "").status(), 503);
}

#[test]
fn the_leaderboard_counts_each_result_once_and_keeps_names_as_text() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--field-size 5");
    for username in ["<i>one</i>", "two'; --", " two'; --\r\n"] {
        let submission = Submission { username: username.into(), ..answer(&server.get("/claim/detailed")) };
        assert_eq!([server.submit(&submission).0, server.submit(&submission).0], [200, 200]);
    }
    assert_eq!(
        server.get::<Value>("/leaderboard"),
        serde_json::json!([
            { "rank": 1, "username": "two'; --", "fields": 2, "numbers": "10" },
            { "rank": 2, "username": "<i>one</i>", "fields": 1, "numbers": "5" },
        ])
    );
}

fn assert_is_too_many(response: &Response<String>, reason: &str) {
    assert!(response.status() == 503 && response.body().contains(reason), "{response:?}");
    assert!(response.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
    assert_eq!(response.headers()["access-control-expose-headers"], "Retry-After");
}

#[test]
fn each_address_has_its_share_of_claims_and_visitors() {
    for (proxy_option, status_for_another) in [("--behind-proxy", 200), ("", 503)] {
        let data = tempdir().unwrap();
        let options = format!("--field-size 1 --max-open-claims 2 --max-visitors 1 {proxy_option}");
        let server = Served::start(data.path(), options.trim());
        let [held, _]: [Claim; 2] = [server.get("/claim/detailed"), server.get("/claim/detailed")];
        assert_eq!(server.request("POST", "/quantus/join", "").status(), 200);
        for (method, path, reason) in [
            ("GET", "/claim/detailed", "may hold 2 claims"),
            ("POST", "/quantus/join", "may have 1 visitors"),
        ] {
            assert_is_too_many(&server.request(method, path, ""), reason);
            assert_is_too_many(&server.request_for("192.0.2.9, 192.0.2.1", method, path, ""), reason);
            assert_eq!(server.request_for("192.0.2.2", method, path, "").status(), status_for_another);
        }
        assert_eq!(server.submit(&answer(&held)).0, 200);
        assert_eq!(server.request("GET", "/claim/detailed", "").status(), 200);
    }
}

#[test]
fn requests_past_the_rate_are_refused_for_that_address_alone() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--max-request-rate 1 --behind-proxy");
    let mut replies = (0..100).map(|_| server.request("GET", "/ping", ""));
    assert_eq!(replies.next().unwrap().status(), 200);
    assert_is_too_many(&replies.find(|reply| reply.status() != 200).unwrap(), "1 requests a second");
    assert_eq!(server.request_for("192.0.2.2", "GET", "/ping", "").status(), 200);
}

#[test]
fn every_reply_allows_any_origin_and_has_the_policy() {
    let (data, site) = (tempdir().unwrap(), tempdir().unwrap());
    std::fs::write(site.path().join("index.html"), "a page").unwrap();
    let server = Served::start(data.path(), &format!("--site {}", site.path().display()));
    for (method, path, status, body) in [
        ("OPTIONS", "/submit", 204, ""),
        ("GET", "/", 200, "a page"),
        ("GET", "/ping", 200, "pong"),
        ("GET", "/status", 200, r#""status":"ok""#),
        ("GET", "/submit", 405, r#"{"error":"method_not_allowed","message":"#),
        ("GET", "/results?after=x", 400, r#"{"error":"bad_request","message":"#),
        ("GET", "/claim/other", 404, r#"{"error":"not_found","message":"#),
    ] {
        let response = server.request(method, path, "");
        assert!(response.status() == status && response.body().contains(body), "{response:?}");
        assert_eq!(response.headers()["access-control-allow-origin"], "*");
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe-inline"));
    }
    let validation: Validation = server.get("/claim/validate");
    assert!(validation.matches(&crate::fakes::truth(&validation.field::<Span>().unwrap())));
}

#[test]
fn a_name_past_the_leaders_gets_its_own_row() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--field-size 5");
    for number in 10..35 {
        server.submit(&Submission { username: number.to_string(), ..answer(&server.get("/claim/detailed")) });
    }
    let rows: Vec<Value> = server.get("/leaderboard?name=+33");
    assert!(rows.len() == 21 && rows[20]["rank"] == 24 && rows[20]["username"] == "33", "{rows:?}");
}

#[test]
fn head_takes_no_claim_and_a_base_is_held_and_then_finished() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "--base 10 --stay");
    assert_eq!(server.request("HEAD", "/claim/detailed", "").status(), 200);
    let claim = server.get("/claim/detailed");
    let held = server.request("GET", "/claim/detailed", "");
    assert_eq!(held.body().parse::<Value>().unwrap()["reason"], "held");
    // A run that ends with the search must be free to ask again soon.
    assert_eq!(held.headers()["retry-after"], "1");
    server.submit(&answer(&claim));
    assert!(crate::relay::rig::eventually(|| server.get::<Value>("/claim/detailed")["reason"] == "finished"));
}

#[test]
fn a_browser_keeps_a_file_until_it_changes() {
    let (data, site) = (tempdir().unwrap(), tempdir().unwrap());
    let write = |text: &str| std::fs::write(site.path().join("index.html"), text.repeat(1000)).unwrap();
    write("a page");
    let server = Served::start(data.path(), &format!("--site {}", site.path().display()));
    let ask = |method, name, value: &str| {
        send(Request::builder().method(method).uri(&server.1).header(name, value), "").unwrap()
    };
    let zipped = ask("HEAD", "accept-encoding", "br, gzip");
    let [length, tag] = ["content-length", "etag"].map(|name| zipped.headers()[name].to_str().unwrap());
    assert!(zipped.headers()["content-encoding"] == "gzip" && length.len() < 4);
    assert_eq!(ask("GET", "accept-encoding", "gzip;q=0").body().len(), 6000);
    assert_eq!(ask("GET", "if-none-match", tag).status(), 304);
    write("another page");
    assert!(ask("GET", "if-none-match", tag).body().starts_with("another page"));
}

#[cfg(unix)]
#[test]
fn after_a_signal_the_database_alone_is_whole() {
    for signal in ["INT", "TERM"] {
        let (data, copy) = (tempdir().unwrap(), tempdir().unwrap());
        let mut server = Served::start(data.path(), "--field-size 5");
        server.submit(&answer(&server.get("/claim/detailed")));
        let kill = format!("kill -s {signal} {}", server.0.id());
        std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(server.0.wait().unwrap().success());
        std::fs::copy(data.path().join("coordinator.sqlite"), copy.path().join("coordinator.sqlite"))
            .unwrap();
        assert_eq!(Served::start(copy.path(), "").get::<Vec<Value>>("/results").len(), 1);
    }
}

#[test]
fn the_status_says_when_the_database_cannot_be_written() {
    let data = tempdir().unwrap();
    let server = Served::start(data.path(), "");
    let other = rusqlite::Connection::open(data.path().join("coordinator.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(server.request("GET", "/status", "").status(), 503);
    drop(other);
    assert_eq!(
        ["/claim/detailed", "/status"].map(|path| server.request("GET", path, "").status()),
        [200, 200]
    );
}
