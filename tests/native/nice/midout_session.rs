//! A nice-only run against a server that speaks upstream's mid-out proposal, or fails to.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use lendwatt_client::Command::{self, Finish, Leave};
use lendwatt_client::{Http, NoReply, Request, Response};
use lendwatt_engine::{Pace, Work};
use lendwatt_nice::cut::{Cut, Cuts, NiceOnlyField, NiceOnlyFindings};
use lendwatt_nice::midout::wire::{Claim, RATE_HEADER, Submission};
use lendwatt_nice::{AcceptedField, Plan, Prefetch, Status, midout, only};
use serde_json::{Value, json};
use tokio::time::{Duration, sleep};

use super::tab::Tab;
use crate::base;
use crate::fakes::{FakeGpu, FakeStore, Heard};

/// The proposal's own example: the numbers of base 10 that end in 9.
const ENDS_IN_9: &str = r#"{"claim_id":1000000000000000,"base":10,"coordinate":"midout:0,1,0","range_start":101,"range_end":107,"range_size":6}"#;
const CONSECUTIVE: &str = r#"{"claim_id":7,"base":10,"range_start":47,"range_end":60,"range_size":13,"contributor":"abababababababababababababababab"}"#;
const CANON: &str = r#"{"submission_id":1,"status":"canon"}"#;
const NOT_FOUND: &str = r#"{"error":"not_found","message":"no such thing"}"#;

struct Server {
    claim: RefCell<(u16, String)>,
    submit: Cell<(u16, &'static str)>,
    requests: RefCell<Vec<(String, String)>>,
    rates: RefCell<Vec<u128>>,
}

fn server(claim: (u16, &str), submit: (u16, &'static str)) -> Rc<Server> {
    Rc::new(Server {
        claim: RefCell::new((claim.0, claim.1.into())),
        submit: submit.into(),
        requests: RefCell::default(),
        rates: RefCell::default(),
    })
}

impl Server {
    fn bodies(&self, path: &str) -> Vec<String> {
        self.requests
            .borrow()
            .iter()
            .filter(|(asked, _)| asked == path)
            .map(|(_, body)| body.clone())
            .collect()
    }

    fn count(&self, path: &str) -> usize {
        self.bodies(path).len()
    }
}

#[async_trait(?Send)]
impl Http for Server {
    async fn send(&self, Request { url, json, headers, .. }: Request<'_>) -> Result<Response, NoReply> {
        let path = url.trim_start_matches("fake:");
        self.requests.borrow_mut().push((path.into(), json.unwrap_or_default().into()));
        let rate = headers.iter().find(|(name, _)| *name == RATE_HEADER);
        self.rates.borrow_mut().extend(rate.map(|(_, rate)| rate.parse::<u128>().unwrap()));
        sleep(Duration::from_secs(1)).await;
        let (status, body) = match path {
            "/claim/midout" => self.claim.borrow().clone(),
            "/submit/midout" => (self.submit.get().0, self.submit.get().1.into()),
            "/claim/niceonly" => (200, CONSECUTIVE.into()),
            "/submit" => (200, r#""OK""#.into()),
            _ => panic!("{path}"),
        };
        Ok(Response { status, retry_after: None, body })
    }
}

async fn run(
    server: &Rc<Server>,
    store: &FakeStore,
    plan: Plan,
    script: &[(f64, Command)],
) -> Heard<Status, AcceptedField> {
    let gpu = FakeGpu::<NiceOnlyField> { kernels: vec![("only", 20.0)], unit: 1, ..FakeGpu::new("GPU") };
    Tab { plan, ..Tab::new(server.clone(), store) }.run_on(&[gpu], script).await
}

/// Of base 22, where one takes the usual device 23 seconds.
fn claim_of_slices(count: u64) -> String {
    let scheme = midout::Scheme::new(base(22), "2,4".parse().unwrap()).unwrap();
    serde_json::to_string(&Claim::new(5, &midout::Field::of_slices(scheme, 0, count).unwrap())).unwrap()
}

/// The first sentence of each notice of a time, in the first status that has a field.
fn told_before_the_start(heard: &Heard<Status, AcceptedField>) -> Vec<String> {
    let first = heard.statuses.iter().find(|status| status.field.is_some()).unwrap();
    let times = first.overview.notices.iter().filter(|notice| notice.contains("takes about"));
    times.map(|notice| notice.split('.').next().unwrap().to_owned()).collect()
}

fn one_field() -> Plan {
    Plan { fields: Some(1), ..Plan::default() }
}

#[tokio::test(start_paused = true)]
async fn a_result_is_sent_as_proposed_and_counts_as_nice_only() {
    for standing in [CANON, r#"{"submission_id":2,"status":"check"}"#, r#"{"status":"already_recorded"}"#] {
        let server = server((200, ENDS_IN_9), (200, standing));
        let heard = run(&server, &FakeStore::default(), one_field(), &[]).await;
        let expected = json!({
            "claim_id": 1_000_000_000_000_000u64, "username": "ada", "client_version": "1",
            "field": { "base": 10, "coordinate": "midout:0,1,0", "v_start": "101", "v_size": "6", "range_size": "6" },
            "nice_numbers": ["69"], "shape": "0,2", "survivors": 1, "checked": 1, "slices": 1, "telemetry": null,
        });
        assert_eq!(server.bodies("/submit/midout")[0].parse::<Value>().unwrap(), expected);
        let last = heard.last();
        assert_eq!((last.accepted, last.overview.lifetime.unwrap().searched), (1, 6));
        assert_eq!(last.nice[0].number, "69");
        assert_eq!(server.requests.borrow().len(), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn our_own_server_is_sent_the_parts_too() {
    let field =
        midout::Field::of_slices(midout::Scheme::new(base(22), "2,4".parse().unwrap()).unwrap(), 3, 4)
            .unwrap();
    let contributor = Some("ab".repeat(16).try_into().unwrap());
    let claim = serde_json::to_string(&Claim { contributor, ..Claim::new(5, &field) }).unwrap();
    let server = server((200, &claim), (200, CANON));
    run(&server, &FakeStore::default(), one_field(), &[]).await;
    let submission: Submission = serde_json::from_str(&server.bodies("/submit/midout")[0]).unwrap();
    let field = submission.field.field().unwrap();
    let of_part = |index| field.part(index).search_plainly().total();
    let parts =
        Vec::from_iter((0..field.parts()).map(of_part).map(|it| (it.survivors, it.checked, it.checksum)));
    assert!(parts.len() > 1 && submission.survivors > 0);
    assert_eq!(submission.parts, Some(parts));
}

#[tokio::test(start_paused = true)]
async fn without_mid_out_fields_consecutive_ones_are_taken_until_there_are_some() {
    for (reply, most_asked) in
        [((204, ""), 3), ((404, NOT_FOUND), 1), ((503, ""), 4), ((200, "<p>A site</p>"), 4)]
    {
        let server = server(reply, (200, CANON));
        let heard = run(&server, &FakeStore::default(), Plan::default(), &[(150.0, Finish)]).await;
        assert!(heard.last().accepted > 20 && heard.last().overview.notices.is_empty(), "{reply:?}");
        assert!(server.count("/claim/midout") <= most_asked, "{reply:?}");
    }
    let server = server((204, ""), (200, CANON));
    let store = FakeStore::default();
    let begin = async {
        sleep(Duration::from_secs(10)).await;
        server.claim.replace((200, ENDS_IN_9.into()));
    };
    let (heard, ()) = tokio::join!(run(&server, &store, Plan::default(), &[(100.0, Finish)]), begin);
    let [consecutive, midout] = ["/submit", "/submit/midout"].map(|path| server.count(path) as u128);
    assert!(consecutive > 0 && midout > 0);
    assert_eq!(heard.last().overview.lifetime.unwrap().searched, 13 * consecutive + 6 * midout);
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_does_not_fit_is_not_searched() {
    for (right, wrong) in [
        ("midout:0,1,0", "midout:0,01,0"),
        ("midout:0,1,0", "spiral:1"),
        (r#""range_size":6"#, r#""range_size":5"#),
        ("101", "102"),
        ("101", r#""101""#),
        (r#""base":10"#, r#""base":11"#),
    ] {
        let server = server((200, &ENDS_IN_9.replace(right, wrong)), (200, CANON));
        let heard = run(&server, &FakeStore::default(), Plan::default(), &[(20.0, Finish)]).await;
        assert!(heard.noticed("was not understood") && heard.last().accepted > 0, "{wrong}");
        assert_eq!((server.count("/claim/midout"), server.count("/submit/midout")), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_refused_result_is_kept_and_the_run_goes_back_to_other_work() {
    let refusals = [400, 404, 409, 413, 422].map(|status| (status, NOT_FOUND));
    for reply in refusals.into_iter().chain([(200, r#""OK""#), (200, r#"{"status":"queued"}"#)]) {
        let server = server((200, ENDS_IN_9), reply);
        let store = FakeStore::default();
        let heard = run(&server, &store, Plan::default(), &[(180.0, Finish)]).await;
        let refused = server.count("/claim/midout");
        // Only those that were claimed ahead of the first refusal.
        assert!(refused < 15 && server.count("/submit") > 10, "{reply:?}: {refused}");
        assert_eq!(heard.last().refused, refused);

        server.submit.set((200, CANON));
        server.claim.replace((204, String::new()));
        let heard = run(&server, &store, Plan::default(), &[(5.0, Finish)]).await;
        assert_eq!((heard.last().refused, server.count("/submit/midout")), (0, 2 * refused));
    }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_in_another_form_is_tried_again_while_the_run_goes_back_to_other_work() {
    for reply in [(404, "Not found"), (400, r#"{"detail":"no"}"#), (405, "")] {
        let server = server((200, ENDS_IN_9), reply);
        let last =
            run(&server, &FakeStore::default(), Plan::default(), &[(180.0, Leave)]).await.last().clone();
        let claimed = server.count("/claim/midout");
        assert!(claimed < 5 && server.count("/submit") > 0, "{reply:?}: {claimed}");
        assert!(server.count("/submit/midout") > claimed && last.unsent >= claimed, "{reply:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn no_mid_out_field_is_sized_by_the_rate_of_consecutive_ones() {
    let scheme = midout::Scheme::new(base(22), "2,4".parse().unwrap()).unwrap();
    let field = midout::Field::of_slices(scheme, 3, 1).unwrap();
    let server = server((204, ""), (200, CANON));
    let store = FakeStore::default();
    let begin = async {
        sleep(Duration::from_secs(10)).await;
        server.claim.replace((200, serde_json::to_string(&Claim::new(5, &field)).unwrap()));
    };
    tokio::join!(run(&server, &store, Plan::default(), &[(150.0, Leave)]), begin);
    let rates = server.rates.borrow();
    let real = 20 * field.covered() / u128::from(field.size());
    assert!(rates[0] == 0 && rates.last().unwrap().abs_diff(real) < real / 4, "{rates:?}, not {real}");
}

#[tokio::test(start_paused = true)]
async fn a_kernel_for_consecutive_fields_is_given_no_other() {
    for kernel in [None, Some("u32"), Some("simd-avx2"), Some("u32-bytes")] {
        assert_eq!(Cuts::for_kernel(kernel), Cuts::Either, "{kernel:?}");
    }
    let server = server((200, ENDS_IN_9), (200, CANON));
    let plan = Plan { cuts: Cuts::for_kernel(Some("u32-join")), ..one_field() };
    run(&server, &FakeStore::default(), plan, &[]).await;
    assert_eq!(["/claim/midout", "/submit"].map(|path| server.count(path)), [0, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_run_for_mid_out_alone_waits_for_it_or_says_that_the_server_lacks_it() {
    let plan = Plan { cuts: Cuts::MidOut, ..Plan::default() };
    let empty = server((204, ""), (200, CANON));
    let heard = run(&empty, &FakeStore::default(), plan, &[(600.0, Finish)]).await;
    assert!(heard.statuses.iter().any(|status| status.overview.message.contains("no mid-out field now")));
    assert_eq!((empty.count("/claim/midout"), empty.count("/claim/niceonly")), (10, 0));

    let lacking = server((404, NOT_FOUND), (200, CANON));
    let heard = run(&lacking, &FakeStore::default(), plan, &[]).await;
    assert!(heard.failures[0].contains("Search with niceonly"), "{:?}", heard.failures);
}

#[tokio::test(start_paused = true)]
async fn a_long_field_says_how_long_before_it_starts_and_is_resumed() {
    let scheme = midout::Scheme::new(base(22), "2,4".parse().unwrap()).unwrap();
    let field = midout::Field::of_slices(scheme, 0, 22).unwrap();
    let server = server((200, &serde_json::to_string(&Claim::new(5, &field)).unwrap()), (200, CANON));
    let store = FakeStore::default();
    let heard = run(&server, &store, one_field(), &[(120.0, Leave)]).await;
    assert_eq!(told_before_the_start(&heard), ["This field takes about 8 minutes"]);
    assert!(heard.statuses.iter().any(|status| status.overview.message.starts_with("Timing this machine")));
    // The sample is no contribution.
    assert!(heard.last().searched.abs_diff(heard.last().overview.lifetime.unwrap().searched) < 10_000);
    let in_hand = heard.statuses.iter().find_map(|status| status.field.clone()).unwrap().field;
    assert_eq!(
        (in_hand.size, in_hand.coordinate.unwrap()),
        (field.range_size().to_string(), "midout:2,3,2".into())
    );

    let resumed = run(&server, &store, one_field(), &[]).await;
    assert!(resumed.noticed("Resumed"));
    assert_eq!(told_before_the_start(&resumed), ["The rest of this field takes about 6 minutes"]);
    let submission: Submission = serde_json::from_str(&server.bodies("/submit/midout")[0]).unwrap();
    assert_eq!((submission.survivors, submission.checked, server.count("/claim/midout")), (2642, 96, 1));
}

#[tokio::test(start_paused = true)]
async fn the_time_is_told_at_any_intensity_and_only_if_it_is_long() {
    // At full intensity, the field takes 100 seconds.
    let gpu = FakeGpu::<NiceOnlyField> { kernels: vec![("only", 100.0)], unit: 1, ..FakeGpu::new("GPU") };
    for (intensity, minutes) in [(100, None), (50, None), (20, Some(7..=9))] {
        let server = server((200, &claim_of_slices(22)), (200, CANON));
        let pace = Pace { intensity, threads: None };
        let tab = Tab { pace, ..Tab::new(server, &FakeStore::default()) };
        let told = told_before_the_start(&tab.run_on(std::slice::from_ref(&gpu), &[(60.0, Leave)]).await);
        let is_told = |minutes| told == [format!("This field takes about {minutes} minutes")];
        assert!(minutes.map_or(told.is_empty(), |mut minutes| minutes.any(is_told)), "{intensity}: {told:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_field_after_a_short_one_is_told_of_by_that_one_s_rate() {
    let server = server((200, &claim_of_slices(1)), (200, CANON));
    let store = FakeStore::default();
    let enlarge = async {
        sleep(Duration::from_secs(5)).await;
        server.claim.replace((200, claim_of_slices(22)));
    };
    let (heard, ()) = tokio::join!(run(&server, &store, Plan::default(), &[(60.0, Leave)]), enlarge);
    let told = heard.statuses.iter().find(|status| !status.overview.notices.is_empty()).unwrap();
    assert!(told.field.as_ref().unwrap().progress > 0.5, "{told:?}");
    assert!(heard.statuses.iter().all(|status| !status.overview.message.starts_with("Timing")));
}

#[tokio::test(start_paused = true)]
async fn a_field_that_is_still_being_timed_is_finished_with_the_rest() {
    let server = server((200, &claim_of_slices(1)), (200, CANON));
    let store = FakeStore::default();
    let enlarge = async {
        sleep(Duration::from_secs(5)).await;
        // Another shape is another kind of work, which needs a sample.
        let scheme = midout::Scheme::new(base(22), "1,4".parse().unwrap()).unwrap();
        let claim = Claim::new(6, &midout::Field::of_slices(scheme, 0, 2).unwrap());
        server.claim.replace((200, serde_json::to_string(&claim).unwrap()));
    };
    let plan = Plan { prefetch: Prefetch { seconds: 15.0, ..Prefetch::default() }, ..Plan::default() };
    tokio::join!(run(&server, &store, plan, &[(32.0, Finish)]), enlarge);
    let submitted = server.bodies("/submit/midout");
    assert!(submitted.last().unwrap().contains(r#""claim_id":6"#), "{submitted:?}");
    assert_eq!(submitted.len(), server.count("/claim/midout"));
}

#[tokio::test(start_paused = true)]
async fn no_time_is_told_while_a_gpu_has_yet_to_start() {
    let gpu =
        |name| FakeGpu::<NiceOnlyField> { kernels: vec![("only", 20.0)], unit: 1, ..FakeGpu::new(name) };
    let starting = FakeGpu { hanging_kernel: Some("only"), ..gpu("Starting") };
    let both = [gpu("Slow"), starting].iter().flat_map(FakeGpu::group).collect();
    let server = server((200, &claim_of_slices(22)), (200, CANON));
    let heard = Tab::new(server, &FakeStore::default()).run_on_groups(vec![both], &[(20.0, Leave)]).await;
    assert!(told_before_the_start(&heard).is_empty());
}

#[test]
fn what_is_consecutive_is_stored_bare_and_no_number_is_rounded() {
    let start = base(58).range().start + 1;
    let bare = serde_json::to_string(&only::Field::new(base(58), start, 1_000_000).unwrap()).unwrap();
    let read: NiceOnlyField = serde_json::from_str(&bare).unwrap();
    assert!(matches!(&read, Cut::Consecutive(field) if field.numbers().start == start));
    assert_eq!(serde_json::to_string(&read).unwrap(), bare);

    let listed = vec![lendwatt_nice::Find { number: start, num_uniques: 58 }];
    let findings = Cut::MidOut(midout::Findings { listed, ..Default::default() });
    let text = serde_json::to_string(&findings).unwrap();
    assert_eq!(serde_json::from_str::<NiceOnlyFindings>(&text).unwrap(), findings);
}
