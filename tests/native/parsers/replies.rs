//! What comes over HTTP, to a client or to the server.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{Client, Command, Http, NoReply, Request, Response, Run};
use lendwatt_engine::Work;
use lendwatt_nice::Span;
use lendwatt_nice::wire::{Claim, Submission, Validation, distribution};
use lendwatt_quantus::wire::{JobRequest, Shares};
use lendwatt_quantus::{self as quantus, Destination};
use proptest::prelude::*;
use serde_json::{from_str, json, to_string};

use super::{assert_is_fit_to_show, mangled};
use crate::fakes::{FakeGpu, engine, listen_to, on_a_fake_clock, truth};
use crate::span;

struct Answering<F>(F);

#[async_trait(?Send)]
impl<F: Fn(&str) -> Response> Http for Answering<F> {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        tokio::time::sleep(Duration::from_millis(100)).await;
        Ok(self.0(request.url))
    }
}

fn client(answer: impl Fn(&str) -> Response + 'static) -> Client {
    Client { http: Rc::new(Answering(answer)), root: String::new() }
}

fn submission() -> String {
    let tally = truth(&span(10, 47, 53));
    let (unique_distribution, nice_numbers) = (Some(distribution(&tally)), tally.listed);
    let (username, client_version) = ("ada".into(), "1".into());
    to_string(&Submission {
        claim_id: 1,
        username,
        client_version,
        unique_distribution,
        nice_numbers,
        ..Submission::default()
    })
    .unwrap()
}

fn error_body() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<String>(),
        "(?s).{0,600}".prop_map(|words| json!({ "error": "x", "message": words }).to_string()),
        mangled(r#"{"error":{"code":500,"reason":"x","description":"It broke."}}"#.into()),
    ]
}

proptest! {
    #[test]
    fn a_claim_is_refused_or_lies_in_its_base(json in mangled(to_string(&Claim::new(1, &span(10, 50, 9))).unwrap())) {
        if let Ok(claim) = from_str::<Claim>(&json) && let Ok(field) = claim.field::<Span>() {
            let (numbers, range) = (field.numbers(), field.base().range());
            prop_assert!(range.start <= numbers.start && numbers.start < numbers.end && numbers.end <= range.end);
            prop_assert_eq!((numbers, field.size().into()), (claim.range_start..claim.range_end, claim.range_size));
        }
    }

    #[test]
    fn a_validation_matches_only_the_right_counts(
        json in mangled(to_string(&Validation::new(&span(10, 47, 53), &truth(&span(10, 47, 53)))).unwrap()),
    ) {
        if let Ok(validation) = from_str::<Validation>(&json)
            && let Ok(field) = validation.field::<Span>()
            && validation.matches(&truth(&field))
        {
            prop_assert_eq!(validation.unique_distribution.iter().map(|bin| bin.count).sum::<u128>(), 53);
            prop_assert_eq!(validation.nice_numbers, truth(&field).listed);
        }
    }

    #[test]
    fn a_submission_passes_only_with_the_right_sum_and_list(json in mangled(submission())) {
        let field = span(10, 47, 53);
        if let Ok(submission) = from_str::<Submission>(&json)
            && let Ok(tally) = submission.tally(field.base())
            && field.verify(&tally, false).is_ok()
        {
            prop_assert_eq!((tally.bins.iter().sum::<u64>(), tally.listed), (53, truth(&field).listed));
        }
    }

    #[test]
    fn what_the_relay_reads_is_what_it_would_write(
        json in mangled(json!({ "visitor": "ab".repeat(16), "serial": 1, "after": 1, "nonces": ["cd".repeat(64)] }).to_string()),
    ) {
        if let Ok(written) = from_str::<Shares>(&json).map(|shares| to_string(&shares).unwrap()) {
            prop_assert_eq!(to_string(&from_str::<Shares>(&written).unwrap()).unwrap(), written);
        }
        if let Ok(written) = from_str::<JobRequest>(&json).map(|request| to_string(&request).unwrap()) {
            prop_assert_eq!(to_string(&from_str::<JobRequest>(&written).unwrap()).unwrap(), written);
        }
    }

    #[test]
    fn any_reply_gives_a_short_plain_reason_and_a_bounded_wait(
        status in prop_oneof![Just(200), 100..600u16],
        body in error_body(),
        retry_after in prop_oneof![any::<String>(), "[0-9]{1,25}", mangled("Sun, 06 Nov 2994 08:49:37 GMT".into())],
    ) {
        let client = client(move |_| Response { status, retry_after: Some(retry_after.clone()), body: body.clone() });
        let error = on_a_fake_clock(client.get::<Claim>("/", Duration::from_secs(1))).unwrap_err();
        assert_is_fit_to_show(&error.message);
        prop_assert!(error.message.chars().count() < 250 && error.wait <= Some(Duration::from_secs(900)));
        prop_assert!(error.status.is_none() || error.may_pass == matches!(status, 408 | 429 | 500..));
    }

    #[test]
    fn mining_survives_any_reply_of_a_relay_or_pool_service(
        (bad_path, bad_reply) in prop::sample::select(mining_replies()).prop_flat_map(|(path, reply)| (Just(path), mangled(reply))),
    ) {
        let client = client(move |path| {
            let good_reply = mining_replies().into_iter().find(|&(known, _)| known == path).unwrap().1;
            Response { status: 200, retry_after: None, body: if path == bad_path { bad_reply.clone() } else { good_reply } }
        });
        let destination = if bad_path.starts_with("/api") { Destination::Captcha(client) } else { Destination::Relay(client, None) };
        let heard = on_a_fake_clock(listen_to(&[(1.0, Command::Leave)], async |commands, emit| {
            let (engine, gpu) = (engine(), FakeGpu { kernels: vec![("only", 200.0)], ..FakeGpu::new("GPU") });
            quantus::Session::new(&Run::new(&engine, commands), emit).mine(destination, vec![gpu.group()]).await;
        }));
        for overview in heard.statuses.iter().map(|status| &status.overview) {
            overview.notices.iter().chain([&overview.message]).chain(&heard.failures).for_each(|text| assert_is_fit_to_show(text));
        }
    }
}

fn mining_replies() -> Vec<(&'static str, String)> {
    let (header, target) = ("1f".repeat(32), format!("3{}", "f".repeat(127)));
    let job =
        json!({ "round": 1, "header": header, "nonce_prefix": "ab".repeat(24), "share_target": target });
    let challenge = json!({
        "session_id": "s", "header_hash": header, "nonce_start": "0", "nonce_end": "ffff",
        "share_target": target, "expires_in_secs": 60,
    });
    let replies = [
        ("/quantus/join", json!({ "visitor": "ab".repeat(16), "source": "node", "payee": "Ada" })),
        ("/quantus/job", json!({ "serial": 1, "job": job })),
        ("/quantus/shares", json!({ "verdicts": ["accepted"] })),
        ("/api/session", challenge),
        ("/api/share", json!({ "token": "t", "block_found": false })),
    ];
    replies.map(|(path, reply)| (path, reply.to_string())).into()
}
