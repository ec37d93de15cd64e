//! The whole loop of claiming, searching and submitting, against a scripted server on a fake clock.

use std::rc::Rc;
use std::time::Duration;

use lendwatt_client::{Command, Phase};
use lendwatt_nice::{Plan, Prefetch, Status};

use super::fake_server::FakeServer;
use super::tab::Tab;
use crate::fakes::{FakeGpu, FakeStore, Heard, shift_counts};
use crate::span;

const START: u128 = 62_000_000_000_000_001;
/// A tenth of a second for the fake GPU.
const FIELD: u128 = 10_000;

struct Run {
    server: Rc<FakeServer>,
    statuses: Vec<Status>,
    failures: Vec<String>,
}

impl Run {
    fn last(&self) -> &Status {
        self.statuses.last().unwrap()
    }

    fn said(&self, words: &str) -> bool {
        self.statuses.iter().any(|status| status.overview.message.contains(words))
    }
}

fn server(script: impl Fn(&str, usize) -> Option<Result<(u16, String), String>> + 'static) -> FakeServer {
    FakeServer { script: Box::new(script), ..FakeServer::new(span(50, START, FIELD)) }
}

fn answering(path: &'static str, status: u16, body: impl Into<String>) -> FakeServer {
    let body = body.into();
    server(move |asked, _| (asked == path).then(|| Ok((status, body.clone()))))
}

async fn run_with(server: FakeServer, gpus: &[FakeGpu], store: &FakeStore, script: &[(f64, Command)]) -> Run {
    run_in(server, |tab| Tab { gpus: gpus.into(), store: store.clone(), ..tab }, script).await
}

async fn run_in(server: FakeServer, set_up: impl FnOnce(Tab) -> Tab, script: &[(f64, Command)]) -> Run {
    let server = Rc::new(server);
    let tab = Tab { name: "a \"b\"", ..Tab::new(server.clone(), &FakeStore::default()) };
    let Heard { statuses, failures, .. } = set_up(tab).run(script).await;
    let run = Run { server, statuses, failures };
    assert_eq!((run.last().overview.state, run.last().unsent), (Phase::Stopped, 0));
    run
}

async fn run_for(seconds: f64, server: FakeServer) -> Run {
    run_with(server, &[FakeGpu::new("GPU")], &FakeStore::default(), &[(seconds, Command::Finish)]).await
}

fn assert_every_claim_was_answered_once(run: &Run) {
    assert!(run.server.claimed.get() > 0);
    assert_eq!(run.server.answered(), Vec::from_iter(0..run.server.claimed.get()));
    assert_eq!((u128::from(run.last().accepted), &*run.failures), (run.server.claimed.get(), &[][..]));
}

#[tokio::test(start_paused = true)]
async fn a_submission_is_exactly_what_the_api_wants() {
    let run = run_for(0.5, FakeServer::new(span(49, 20_363_742_218_601_559, 1))).await;
    let bin = |uniques| format!(r#"{{"num_uniques":{uniques},"count":{}}}"#, u8::from(uniques == 45));
    let expected = format!(
        r#"{{"claim_id":0,"username":"a \"b\"","client_version":"1","unique_distribution":[{}],"nice_numbers":[{{"number":20363742218601559,"num_uniques":45}}]}}"#,
        Vec::from_iter((1..=49).map(bin)).join(",")
    );
    assert_eq!(run.server.accepted.borrow()[0], expected);
    assert_eq!(run.last().best.as_ref().unwrap().find.number, "20363742218601559");
}

#[tokio::test(start_paused = true)]
async fn prefetch_hides_the_latency_and_hoards_nothing() {
    let script = [(10.0, Command::Stop)];
    let run = run_with(server(|_, _| None), &[FakeGpu::new("GPU")], &FakeStore::default(), &script).await;
    let answered = run.server.answered().len() as u128;
    assert!(answered >= 92, "{answered} of 100");
    assert!(run.server.claimed.get() - answered <= 33);

    // A field of a minute needs no other until it is nearly done.
    let slow = FakeServer::new(span(50, START, 600 * FIELD));
    let run = run_with(slow, &[FakeGpu::new("GPU")], &FakeStore::default(), &script).await;
    assert_eq!((run.server.claimed.get(), run.server.answered()), (1, vec![]));
    assert!(run.last().histogram.as_ref().unwrap().bins.iter().sum::<u64>() > 900_000);
}

#[tokio::test(start_paused = true)]
async fn passing_failures_are_retried_with_growing_jittered_delays() {
    let flaky = server(|path, earlier| match (path, earlier) {
        ("/claim/validate", _) | (_, 5..) => None,
        (_, 0) => Some(Err("no network".into())),
        (_, 1) => Some(Ok((503, r#"{"error":"busy","message":"All held."}"#.into()))),
        (_, 2) => Some(Ok((500, r#"{"error":{"code":500,"reason":"x","description":"It broke."}}"#.into()))),
        (_, 3) => Some(Ok((429, "<html>".into()))),
        (_, 4) => Some(Ok((200, "<html>Log in</html>".into()))),
    });
    let run = run_for(40.0, flaky).await;
    assert_every_claim_was_answered_once(&run);
    for words in [
        "no network. Next try in",
        "answered: All held.",
        "answered: It broke.",
        "busy or restarting.",
        "a web page came",
    ] {
        assert!(run.said(words), "{words}");
    }
    let times = run.server.times_of("/claim/detailed");
    let stretch = |attempt: usize| {
        (times[attempt + 1] - times[attempt] - run.server.latency).as_secs_f64()
            / (0.5 * f64::from(1 << attempt))
    };
    assert!((0..5).all(|attempt| (1.0..2.01).contains(&stretch(attempt))));
    assert!((stretch(3) - stretch(4)).abs() > 0.01);
}

#[tokio::test(start_paused = true)]
async fn a_bad_claim_is_refused() {
    let claim = |base: &str, start: &str, end: &str, size: &str, more: &str| {
        format!(
            r#"{{"claim_id":1,"base":{base},"range_start":{start},"range_end":{end},"range_size":{size}{more}}}"#
        )
    };
    for (body, reason) in [
        (claim("10", "46", "100", "54", ""), "do not lie in base 10's range"),
        (claim("10", "47", "101", "54", ""), "do not lie in base 10's range"),
        (claim("10", "47", "100", "52", ""), "52 is not the size"),
        (claim("10", "100", "47", "53", ""), "53 is not the size"),
        (claim("10", "47", "47", "0", ""), "0 is not the size"),
        (claim("11", "47", "100", "53", ""), "base 11 has no range"),
        (claim("120", "47", "100", "53", ""), "from 10 to 97"),
        (claim("10", "\"47\"", "100", "53", ""), "not the server's usual one"),
        (claim("10", "47.0", "100", "53", ""), "not the server's usual one"),
        (claim("10", "47", "100", "53", r#","coordinate":1"#), "coordinate"),
        ("{}".into(), "not the server's usual one"),
    ] {
        let run = run_for(5.0, answering("/claim/detailed", 200, &body)).await;
        assert!(run.failures[0].contains(reason), "{body}: {:?}", run.failures);
        assert_eq!(
            (run.server.times_of("/claim/detailed").len(), run.server.times_of("/submit").len()),
            (1, 0)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn refused_results_are_shown_never_retried_and_end_the_run() {
    let refusal = r#"{"error":"unprocessable_entity","message":"No\u001b thanks."}"#;
    let run = run_for(60.0, answering("/submit", 422, refusal)).await;
    assert!(run.last().overview.notices[0].contains("answered: No thanks."));
    assert_eq!(run.failures, ["The server keeps refusing the results. Check that Lendwatt is up to date."]);
    assert_eq!(run.server.times_of("/submit").len() as u128, run.server.claimed.get());
}

#[tokio::test(start_paused = true)]
async fn a_validation_mismatch_stops_before_any_claim() {
    let wrong = r#"{"base":10,"field_id":1,"range_start":47,"range_end":100,"range_size":53,
        "unique_distribution":[{"num_uniques":7,"count":53}],"nice_numbers":[]}"#;
    let run = run_for(5.0, answering("/claim/validate", 200, wrong)).await;
    assert!(run.failures[0].starts_with("GPU and the server disagree"), "{:?}", run.failures);
    assert_eq!(run.server.requests.borrow().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_failing_validation_is_only_a_notice() {
    for (status, body) in [(404, ""), (500, "<html>"), (200, "{}")] {
        let run = run_for(1.0, answering("/claim/validate", status, body)).await;
        assert!(run.last().overview.notices[0].starts_with("This device was not checked against the server"));
        assert_every_claim_was_answered_once(&run);
    }
}

#[tokio::test(start_paused = true)]
async fn a_pass_is_remembered_for_its_device() {
    let store = FakeStore::default();
    for (device, validations) in [("GPU", 1), ("GPU", 0), ("Another GPU", 1)] {
        let run =
            run_with(server(|_, _| None), &[FakeGpu::new(device)], &store, &[(1.0, Command::Stop)]).await;
        assert_eq!(run.server.times_of("/claim/validate").len(), validations);
    }
}

#[tokio::test(start_paused = true)]
async fn finished_results_are_delivered_after_a_stop() {
    let down_for_a_while =
        server(|path, earlier| (path == "/submit" && earlier < 40).then(|| Err("down".into())));
    let script = [(2.0, Command::Stop)];
    let run = run_with(down_for_a_while, &[FakeGpu::new("GPU")], &FakeStore::default(), &script).await;
    let at_stop = run.statuses.iter().find(|status| status.overview.state == Phase::Stopped).unwrap();
    assert!(at_stop.unsent > 10);
    assert_eq!(run.server.answered().len(), at_stop.unsent + at_stop.accepted as usize);
}

#[tokio::test(start_paused = true)]
async fn results_waiting_for_a_retry_are_redone_when_their_device_is_dropped() {
    // Wrong from the start in a way that no sample shows, and found out in the fourth field.
    let sly = |span: &lendwatt_nice::Span, outcome: &mut lendwatt_engine::Outcome<_>| {
        match span.numbers().start.checked_sub(START).map(|offset| offset / FIELD) {
            Some(0..3) => outcome.sample = None,
            Some(3) => {}
            _ => return Ok(()),
        }
        shift_counts(outcome)
    };
    let mut bad = FakeGpu::new("Bad GPU");
    bad.mischief = Rc::new(sly);
    let began = tokio::time::Instant::now();
    let down = server(move |path, _| {
        (path == "/submit" && began.elapsed().as_secs() < 2).then(|| Err("down".into()))
    });
    let run =
        run_with(down, &[bad, FakeGpu::new("GPU")], &FakeStore::default(), &[(3.0, Command::Finish)]).await;
    assert!(run.last().overview.notices[0].starts_with("Bad GPU was dropped"));
    assert_eq!(run.server.answered()[..4], [0, 1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_pause_computes_and_claims_nothing() {
    let (gpu, began) = (FakeGpu::new("GPU"), tokio::time::Instant::now());
    let script = [(1.0, Command::Pause), (60.0, Command::Run), (1.0, Command::Stop)];
    let run = run_with(server(|_, _| None), std::slice::from_ref(&gpu), &FakeStore::default(), &script).await;
    let seconds: Vec<_> =
        run.server.times_of("/claim/detailed").iter().map(|&at| (at - began).as_secs_f64()).collect();
    assert!(!seconds.iter().any(|at| (1.01..61.0).contains(at)) && seconds.iter().any(|&at| at > 61.0));
    assert!(gpu.busy() < 2.5);
    assert!(run.said("Paused"));
}

#[tokio::test(start_paused = true)]
async fn a_hundred_fields_a_second_keep_the_device_busy_with_few_writes() {
    let (gpu, store) = (FakeGpu { batches_per_launch: 4, ..FakeGpu::new("GPU") }, FakeStore::default());
    store.disk.latency.set(Duration::from_millis(30));
    let server = FakeServer::new(span(50, START, 1000));
    let run = run_with(server, std::slice::from_ref(&gpu), &store, &[(30.0, Command::Stop)]).await;
    assert!(run.last().accepted >= 2850, "{} of 3000", run.last().accepted);
    assert!(store.disk.writes.get() < 200, "{}", store.disk.writes.get());
}

#[tokio::test(start_paused = true)]
async fn fields_of_half_a_batch_go_twice_as_many_to_a_flight() {
    let gpu = FakeGpu { batches_per_launch: 4, ..FakeGpu::new("GPU") };
    let (server, script) = (FakeServer::new(span(50, START, 600)), [(60.0, Command::Stop)]);
    let run = run_with(server, std::slice::from_ref(&gpu), &FakeStore::default(), &script).await;
    let per_flight = run.last().accepted as f64 / f64::from(gpu.flights.get());
    // Batches are rounded to 1,024, so seven fields fill a launch.
    assert!((6.5..=8.0).contains(&per_flight), "{per_flight}");
}

#[tokio::test(start_paused = true)]
async fn computing_ends_within_200_ms_of_any_command_to_end_it() {
    for command in [Command::Pause, Command::Stop, Command::Leave] {
        for poll in [1, 100] {
            let poll = Duration::from_millis(poll);
            let gpu = FakeGpu { batches_per_launch: 4, poll, ..FakeGpu::new("GPU") };
            let (server, script) =
                (FakeServer::new(span(50, START, 1 << 30)), [(8.0, command), (5.0, Command::Stop)]);
            run_with(server, std::slice::from_ref(&gpu), &FakeStore::default(), &script).await;
            let idle_from = (gpu.free_at.get() - gpu.made).as_secs_f64();
            assert!((8.0..8.2).contains(&idle_from), "{command:?}, {poll:?}: {idle_from}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn retry_after_holds_every_request_of_its_kind_for_a_bounded_time() {
    let in_two_minutes = httpdate::fmt_http_date(std::time::SystemTime::now() + Duration::from_secs(120));
    for (header, seconds) in [(" 12 ", 12..13), (&in_two_minutes, 60..121), ("99999999999", 900..901)] {
        let busy =
            server(|path, earlier| (path == "/submit" && earlier == 0).then(|| Ok((429, String::new()))));
        let run = run_for(1.0, FakeServer { retry_after: Some(header.into()), ..busy }).await;
        assert_every_claim_was_answered_once(&run);
        let times = run.server.times_of("/submit");
        let refused = times[0] + run.server.latency;
        let next = times.iter().find(|&&at| at > refused).unwrap();
        assert!(seconds.contains(&(*next - refused).as_secs()), "{header}: {:?}", *next - refused);
        assert!(run.said("busy or restarting. Next try in 12 s."));
    }
}

#[tokio::test(start_paused = true)]
async fn results_do_not_pile_up_for_a_server_that_takes_none() {
    let began = tokio::time::Instant::now();
    let down = server(move |path, _| {
        (path == "/submit" && began.elapsed().as_secs() < 60).then(|| Err("down".into()))
    });
    let run = run_for(50.0, down).await;
    assert_every_claim_was_answered_once(&run);
    assert!(run.server.claimed.get() < 170 && run.said("Waiting for the server. It has yet to take 1"));
}

#[tokio::test(start_paused = true)]
async fn a_plan_limits_what_is_claimed() {
    let with = |plan| move |tab| Tab { plan, ..tab };
    let two_fields = Plan { fields: Some(2), ..Plan::default() };
    let run = run_in(server(|_, _| None), with(two_fields), &[]).await;
    assert_eq!((run.server.claimed.get(), run.server.answered()), (2, vec![0, 1]));
    let run =
        run_in(answering("/submit", 422, r#"{"error":"unprocessable_entity"}"#), with(two_fields), &[]).await;
    assert!(run.failures[0].contains("answered: unprocessable_entity"), "{:?}", run.failures);

    let no_prefetch =
        Plan { prefetch: Prefetch { max_fields: Some(0), ..Prefetch::default() }, ..Plan::default() };
    let run = run_in(server(|_, _| None), with(no_prefetch), &[(5.0, Command::Stop)]).await;
    assert!(run.server.claimed.get() - u128::from(run.last().accepted) <= 1 && run.last().accepted > 10);

    let validate_only = Plan { validate_only: true, ..Plan::default() };
    let run = run_in(server(|_, _| None), with(validate_only), &[]).await;
    assert!(run.failures.is_empty() && run.last().overview.notices[0].contains("and the server agree"));
    assert_eq!((run.server.requests.borrow().len(), run.last().searched), (1, 0));
    let run = run_in(answering("/claim/validate", 404, ""), with(validate_only), &[]).await;
    assert!(run.failures[0].contains("was not checked"), "{:?}", run.failures);
}

#[tokio::test(start_paused = true)]
async fn the_retry_limit_ends_the_run() {
    let run =
        run_in(answering("/claim/detailed", 503, ""), |tab| Tab { retry_limit: Some(2), ..tab }, &[]).await;
    assert_eq!(run.failures, ["Could not claim a field: the server is busy or restarting."]);
    assert_eq!(run.server.times_of("/claim/detailed").len(), 3);
}
