//! The mode `auto`, against a server whose work changes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use lendwatt_client::Command::{self, Finish, Leave, Pause};
use lendwatt_client::{Client, History, Http, NoReply, Phase, Request, Response, Run};
use lendwatt_engine::{Pace, Work};
use lendwatt_nice::Mode::{self, Detailed, NiceOnly};
use lendwatt_nice::auto::{AutoSession, Reason};
use lendwatt_nice::cut::NiceOnlyField;
use lendwatt_nice::wire::{Claim, Submission, Validation};
use lendwatt_nice::{AcceptedField, Api, PUBLIC_SERVER, Plan, Status};
use tokio::time::{Duration, Instant, sleep};

use super::tab::Tab;
use crate::fakes::{FakeGpu, FakeStore, Heard, engine, listen_to, truth};
use crate::{base, span};

/// In base 40, where the leading digits rule little out.
const START: u128 = 5_007_828_088_304;
/// It takes 5 seconds.
const DETAILED_SIZE: u128 = 5000;

/// What a claim is answered with.
#[derive(Clone, Copy)]
enum Supply {
    Fields { base: u32, start: u128, size: u128 },
    Reply(u16, &'static str),
}

const DETAILED: Supply = Supply::Fields { base: 40, start: START, size: DETAILED_SIZE };
/// About 10 seconds each.
const SHORT: Supply = Supply::Fields { base: 40, start: START, size: 200_000_000 };
const MIDDLING: Supply = Supply::Fields { base: 40, start: START, size: 4_000_000_000 };
const LONG: Supply = Supply::Fields { base: 40, start: START, size: 200_000_000_000 };
/// Base 43 has no roots.
const EMPTY: Supply = Supply::Fields { base: 43, start: 40_948_418_181_959, size: 1000 };
const FINISHED: Supply = Supply::Reply(503, r#"{"error":"unavailable","message":"","reason":"finished"}"#);
const HELD: Supply = Supply::Reply(503, r#"{"error":"unavailable","message":"","reason":"held"}"#);
const AS_UPSTREAM: Supply =
    Supply::Reply(500, r#"{"error":"internal","message":"Could not find any niceonly field!"}"#);
const NO_ROUTE: Supply = Supply::Reply(404, r#"{"error":"not_found","message":""}"#);
const FAULT: Supply = Supply::Reply(502, "");

struct Server {
    /// Given the mode and the second.
    supply: Box<dyn Fn(Mode, u64) -> Supply>,
    began: Instant,
    /// By their ids, with their sizes.
    claims: RefCell<Vec<(Mode, u128)>>,
    answered: RefCell<Vec<usize>>,
    nice_only_requests: Cell<u32>,
    refuses_nice_only: Cell<bool>,
}

fn server(supply: impl Fn(Mode, u64) -> Supply + 'static) -> Rc<Server> {
    Rc::new(Server {
        supply: Box::new(supply),
        began: Instant::now(),
        claims: RefCell::default(),
        answered: RefCell::default(),
        nice_only_requests: Cell::default(),
        refuses_nice_only: Cell::default(),
    })
}

fn with_nice_only(supply: Supply) -> Rc<Server> {
    server(move |mode, _| if mode == NiceOnly { supply } else { DETAILED })
}

impl Server {
    fn claim(&self, mode: Mode) -> (u16, String) {
        self.nice_only_requests.update(|count| count + u32::from(mode == NiceOnly));
        match (self.supply)(mode, self.began.elapsed().as_secs()) {
            Supply::Reply(status, body) => (status, body.into()),
            Supply::Fields { base: number, start, size } => {
                let mut claims = self.claims.borrow_mut();
                let claim = Claim::of_numbers(claims.len() as u128, base(number), start..start + size);
                claims.push((mode, size));
                (200, serde_json::to_string(&claim).unwrap())
            }
        }
    }

    fn accept(&self, json: &str) -> (u16, String) {
        let submission: Submission = serde_json::from_str(json).unwrap();
        let id = submission.claim_id as usize;
        assert_eq!(submission.unique_distribution.is_some(), self.claims.borrow()[id].0 == Detailed);
        if self.refuses_nice_only.get() && submission.unique_distribution.is_none() {
            return (400, r#"{"error":"bad_request","message":""}"#.into());
        }
        assert!(!self.answered.borrow().contains(&id));
        self.answered.borrow_mut().push(id);
        (200, r#""OK""#.into())
    }

    /// The modes of the claims that have no result.
    fn open_claims(&self) -> Vec<Mode> {
        let claims = self.claims.borrow();
        (0..claims.len()).filter(|id| !self.answered.borrow().contains(id)).map(|id| claims[id].0).collect()
    }

    /// The numbers and the fields.
    fn received(&self, mode: Mode) -> (u128, u64) {
        let (claims, answered) = (self.claims.borrow(), self.answered.borrow());
        let sizes = answered.iter().map(|&id| claims[id]).filter(|claim| claim.0 == mode);
        sizes.fold((0, 0), |(numbers, fields), (_, size)| (numbers + size, fields + 1))
    }
}

#[async_trait(?Send)]
impl Http for Server {
    async fn send(&self, Request { url, json, .. }: Request<'_>) -> Result<Response, NoReply> {
        let known = span(10, 47, 53);
        let (status, body) = match url.rsplit('/').next().unwrap() {
            "detailed" => self.claim(Detailed),
            "niceonly" => self.claim(NiceOnly),
            "midout" => {
                self.nice_only_requests.update(|count| count + 1);
                (204, String::new())
            }
            "validate" => (200, serde_json::to_string(&Validation::new(&known, &truth(&known))).unwrap()),
            _ => self.accept(json.unwrap()),
        };
        // So a claim that is not waited for is one that the server has given.
        sleep(Duration::from_millis(700)).await;
        Ok(Response { status, retry_after: None, body })
    }
}

struct Machine {
    server: Rc<Server>,
    root: &'static str,
    store: FakeStore,
    plan: Plan,
    pace: Pace,
    /// When the user moves the slider back to its usual place.
    usual_pace_after: Option<Duration>,
    nice_only: FakeGpu<NiceOnlyField>,
    detailed: FakeGpu,
}

impl Machine {
    fn new(server: &Rc<Server>) -> Self {
        let batch_time = Duration::from_millis(250);
        Self {
            server: server.clone(),
            root: "fake:",
            store: FakeStore::default(),
            plan: Plan::default(),
            pace: Pace::default(),
            usual_pace_after: None,
            nice_only: FakeGpu { kernels: vec![("only", 4.0)], unit: 1, batch_time, ..FakeGpu::new("GPU") },
            detailed: FakeGpu { kernels: vec![("only", 1000.0)], batch_time, ..FakeGpu::new("GPU") },
        }
    }

    async fn run(&self, script: &[(f64, Command)]) -> Heard<Status, AcceptedField> {
        let engine = engine();
        engine.set_pace(self.pace);
        let client = Client { http: self.server.clone(), root: self.root.into() };
        let api = Api { client, username: "ada".into(), client_version: "1".into() };
        listen_to(script, async |commands, emit| {
            let run = Run::new(&engine, commands);
            let session = AutoSession { run: &run, api, store: &self.store, plan: self.plan, emit };
            let search = Box::pin(session.search(vec![self.nice_only.group()], vec![self.detailed.group()]));
            let slider = async {
                if let Some(time) = self.usual_pace_after {
                    sleep(time).await;
                    engine.set_pace(Pace::default());
                }
            };
            tokio::join!(biased; search, slider);
        })
        .await
    }

    async fn assert_totals_are_the_server_s(&self) {
        let histories = History::all(&self.store).await.unwrap();
        for mode in [Detailed, NiceOnly] {
            let History { totals, days } = histories.get(mode.totals_name()).cloned().unwrap_or_default();
            assert_eq!((totals.searched, totals.accepted), self.server.received(mode), "{mode:?}");
            assert_eq!(days.values().map(|day| day.accepted).sum::<u64>(), totals.accepted);
        }
    }

    fn assert_modes_never_overlapped(&self) {
        fn busy<W: Work>(gpu: &FakeGpu<W>) -> Vec<(Instant, Instant)> {
            let (started, times) = (gpu.started.borrow(), gpu.batch_times.borrow());
            started.iter().zip(times.iter()).map(|(&(_, began), &time)| (began, began + time)).collect()
        }
        let mut batches = [busy(&self.nice_only), busy(&self.detailed)].concat();
        batches.sort();
        assert!(batches.is_sorted_by(|earlier, later| earlier.1 <= later.0));
    }
}

/// What the statuses gave as the mode and its reason while searching, with no repeats.
fn turns(heard: &Heard<Status, AcceptedField>) -> Vec<(Mode, Reason)> {
    let searching = heard.statuses.iter().filter(|status| status.overview.state == Phase::Searching);
    let mut turns = Vec::from_iter(searching.map(|status| {
        let auto = status.auto.as_ref().unwrap();
        assert!(status.overview.message.ends_with(&auto.why));
        (auto.mode, auto.reason)
    }));
    turns.dedup();
    turns
}

#[tokio::test(start_paused = true)]
async fn it_follows_the_server_s_work_there_and_back_and_abandons_nothing() {
    let server = server(|mode, second| match (mode, second) {
        (_, 240..) | (NiceOnly, 40..120) => FINISHED,
        (Detailed, _) => DETAILED,
        (NiceOnly, _) => SHORT,
    });
    let machine = Machine::new(&server);
    let heard = machine.run(&[(245.0, Finish)]).await;

    let mut turns = turns(&heard);
    turns.retain(|&(_, reason)| reason != Reason::FieldsInHand);
    assert_eq!(turns, [(NiceOnly, Reason::Suits), (Detailed, Reason::NoField), (NiceOnly, Reason::Suits)]);
    assert_eq!((server.open_claims(), &heard.failures), (vec![], &vec![]));
    let (detailed, nice_only) = (server.received(Detailed), server.received(NiceOnly));
    let last = heard.last();
    assert_eq!((last.searched, last.accepted), (detailed.0 + nice_only.0, detailed.1 + nice_only.1));
    assert_eq!(u128::from(last.histogram.as_ref().unwrap().bins.iter().sum::<u64>()), detailed.0);
    let (_, fields) = server.received(last.auto.as_ref().unwrap().mode);
    assert_eq!(last.overview.lifetime.unwrap().accepted, fields);
    assert!(heard.statuses.is_sorted_by_key(|status| status.accepted));
    assert!(heard.statuses.iter().all(|status| status.tallies.is_some()) && !last.has_work_in_hand);
    machine.assert_totals_are_the_server_s().await;
    machine.assert_modes_never_overlapped();
}

#[tokio::test(start_paused = true)]
async fn however_the_server_says_that_it_has_no_nice_only_field_the_detailed_search_goes_on() {
    for (supply, requests) in [(AS_UPSTREAM, 2), (NO_ROUTE, 4), (HELD, 6), (FAULT, 14)] {
        let server = with_nice_only(supply);
        let heard = Machine::new(&server).run(&[(70.0, Finish)]).await;
        assert_eq!((turns(&heard), &heard.failures), (vec![(Detailed, Reason::NoField)], &vec![]));
        assert!(server.received(Detailed).1 > 4);
        assert_eq!(server.nice_only_requests.get(), requests);
        assert!(heard.statuses.iter().all(|status| !status.overview.message.contains("Choose")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_run_loses_no_time_on_a_server_that_lacks_the_nice_only_search() {
    let server = with_nice_only(NO_ROUTE);
    let machine = Machine::new(&server);
    machine.run(&[(8.0, Leave)]).await;
    sleep(Duration::from_secs(5)).await;
    let claims = server.claims.borrow().len();
    assert!(!server.open_claims().is_empty());

    let heard = machine.run(&[(25.0, Finish)]).await;
    assert!(server.claims.borrow().len() > claims + 1);
    assert!(heard.statuses.iter().all(|status| !status.overview.message.contains("Could not claim")));
}

#[tokio::test(start_paused = true)]
async fn fields_that_are_ruled_out_at_once_are_answered_beside_the_detailed_search() {
    // The supply ends first, so that no claim is on its way at Finish.
    let server = server(|mode, second| match (mode, second) {
        (_, 145..) => FINISHED,
        (Detailed, _) => DETAILED,
        (NiceOnly, _) => EMPTY,
    });
    let machine = Machine::new(&server);
    machine.run(&[(150.0, Finish)]).await;
    assert_eq!(server.open_claims(), []);
    assert!(server.received(NiceOnly).1 > 60 && server.received(Detailed).1 > 20);
    machine.assert_totals_are_the_server_s().await;
}

#[tokio::test(start_paused = true)]
async fn a_server_that_refuses_or_fails_is_asked_ever_more_seldom() {
    for supply in [EMPTY, FAULT] {
        let server = with_nice_only(supply);
        server.refuses_nice_only.set(true);
        Machine::new(&server).run(&[(900.0, Leave)]).await;
        let requests = server.nice_only_requests.get();
        assert!(requests < 50 && server.received(Detailed).1 > 100, "{requests}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_back_on_nice_only_soon_after_an_outage() {
    let server = server(|mode, second| match (mode, second) {
        (_, ..45) => FAULT,
        (Detailed, _) => DETAILED,
        (NiceOnly, _) => SHORT,
    });
    Machine::new(&server).run(&[(100.0, Finish)]).await;
    assert!(server.received(NiceOnly).1 > 0);
}

#[tokio::test(start_paused = true)]
async fn one_field_that_takes_too_long_is_given_up_and_later_runs_claim_no_other() {
    let server = with_nice_only(LONG);
    let machine = Machine::new(&server);
    let first = machine.run(&[(400.0, Finish)]).await;
    assert_eq!(turns(&first), [(NiceOnly, Reason::Suits), (Detailed, Reason::TooLong)]);
    assert!(first.noticed("left for a faster machine"));

    let second = machine.run(&[(20.0, Finish)]).await;
    assert_eq!(turns(&second), [(Detailed, Reason::TooLong)]);
    assert_eq!(server.open_claims().iter().filter(|&&mode| mode == NiceOnly).count(), 1);
    assert_eq!(machine.store.keys_with("outbox"), [""; 0]);
    machine.assert_totals_are_the_server_s().await;
}

#[tokio::test(start_paused = true)]
async fn a_higher_intensity_brings_back_nice_only_at_once() {
    let mut machine = Machine::new(&with_nice_only(MIDDLING));
    machine.pace.intensity = 10;
    machine.usual_pace_after = Some(Duration::from_secs(150));
    let turns = turns(&machine.run(&[(175.0, Leave)]).await);
    assert!(turns.contains(&(Detailed, Reason::TooLong)));
    assert_eq!(turns.last().unwrap().0, NiceOnly, "{turns:?}");
}

#[tokio::test(start_paused = true)]
async fn a_slower_process_gives_up_an_earlier_one_s_field_only_if_that_was_never_timed() {
    for (seconds_at_first, is_given_up) in [(3.0, true), (12.0, false)] {
        let server = with_nice_only(MIDDLING);
        let mut machine = Machine::new(&server);
        machine.run(&[(seconds_at_first, Leave)]).await;
        machine.pace.intensity = 10;
        let heard = machine.run(&[(120.0, Leave)]).await;
        assert_eq!(heard.noticed("left for a faster machine"), is_given_up);
        assert_eq!(heard.noticed("This field takes about"), !is_given_up);
        assert!(heard.last().has_work_in_hand);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_machine_never_claims_a_nice_only_field_of_the_public_search() {
    let server = with_nice_only(LONG);
    let machine = Machine { root: PUBLIC_SERVER, ..Machine::new(&server) };
    let heard = machine.run(&[(90.0, Finish)]).await;
    assert_eq!(turns(&heard), [(Detailed, Reason::TooLong)]);
    assert_eq!(server.nice_only_requests.get(), 0);
    assert!(heard.statuses.iter().any(|status| status.overview.message.starts_with("Timing")));
    assert_eq!(heard.last().searched, server.received(Detailed).0);

    let later = machine.run(&[(10.0, Finish)]).await;
    assert!(later.statuses.iter().all(|status| !status.overview.message.starts_with("Timing")));
}

#[tokio::test(start_paused = true)]
async fn fields_in_hand_of_both_modes_are_finished_one_after_the_other() {
    for script in [[(0.0, Finish)], [(90.0, Finish)]] {
        let server = with_nice_only(SHORT);
        let machine = Machine::new(&server);
        let tab = Tab::new(server.clone(), &machine.store);
        tab.run_on(std::slice::from_ref(&machine.nice_only), &[(6.0, Leave)]).await;
        sleep(Duration::from_secs(5)).await;
        tab.run_on(std::slice::from_ref(&machine.detailed), &[(6.0, Leave)]).await;
        sleep(Duration::from_secs(5)).await;
        assert_eq!(server.open_claims()[..2], [NiceOnly, Detailed]);

        let heard = machine.run(&script).await;
        assert!(heard.noticed("Resumed 5000 numbers") && heard.noticed("Resumed 200000000 numbers"));
        assert!([0, 1].iter().all(|id| server.answered.borrow().contains(id)));
        machine.assert_totals_are_the_server_s().await;
        machine.assert_modes_never_overlapped();
    }
}

#[tokio::test(start_paused = true)]
async fn a_pause_asks_for_nothing_and_is_not_taken_for_slowness() {
    let server = with_nice_only(SHORT);
    let heard = Machine::new(&server).run(&[(4.0, Pause), (2000.0, Command::Run), (10.0, Finish)]).await;
    assert_eq!(turns(&heard), [(NiceOnly, Reason::Suits)]);
    assert!(server.received(NiceOnly).1 > 0 && server.received(Detailed).1 == 0);

    let server = with_nice_only(FINISHED);
    Machine::new(&server).run(&[(10.0, Pause), (200.0, Leave)]).await;
    assert_eq!(server.nice_only_requests.get(), 2);
}

#[tokio::test(start_paused = true)]
async fn until_done_ends_when_neither_mode_has_work_and_waits_for_held_fields() {
    let server = server(|mode, second| match (mode, second) {
        (Detailed, ..20) => DETAILED,
        (NiceOnly, ..100) => HELD,
        (NiceOnly, 100..140) => SHORT,
        _ => FINISHED,
    });
    let machine = Machine { plan: Plan { until_done: true, ..Plan::default() }, ..Machine::new(&server) };
    let heard = machine.run(&[]).await;
    assert!(server.received(Detailed).1 > 0 && server.received(NiceOnly).1 > 0);
    assert_eq!((server.open_claims(), &heard.failures), (vec![], &vec![]));
    assert!(heard.noticed("The server has no more work."));
}

#[tokio::test(start_paused = true)]
async fn until_done_ends_soon_after_the_last_held_field_is_in() {
    let plan = Plan { until_done: true, ..Plan::default() };
    for (held_mode, is_auto, end) in
        [(Detailed, false, 3), (Detailed, false, 65), (Detailed, true, 65), (NiceOnly, true, 65)]
    {
        let server =
            server(move |mode, second| if mode == held_mode && second < end { HELD } else { FINISHED });
        let machine = Machine { plan, ..Machine::new(&server) };
        let heard = if is_auto {
            machine.run(&[]).await
        } else {
            // Waiting for held fields uses up no tries.
            Tab { plan, retry_limit: Some(1), ..Tab::new(server.clone(), &machine.store) }.run(&[]).await
        };
        assert!(heard.noticed("The server has no more work.") && heard.failures.is_empty());
        // This clock is not the machine's.
        let ended = server.began.elapsed().as_secs();
        assert!((end..end + 10).contains(&ended), "{held_mode:?}, {is_auto}: {ended} s");
    }
}

#[tokio::test(start_paused = true)]
async fn without_repeat_one_field_is_searched_in_all() {
    for (supply, mode) in [(SHORT, NiceOnly), (AS_UPSTREAM, Detailed), (LONG, Detailed)] {
        let server = with_nice_only(supply);
        let machine = Machine { plan: Plan { fields: Some(1), ..Plan::default() }, ..Machine::new(&server) };
        let heard = machine.run(&[]).await;
        assert_eq!((heard.last().accepted, server.received(mode).1, &heard.failures), (1, 1, &vec![]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_address_or_a_missing_device_ends_the_run_with_one_failure() {
    let heard = Machine::new(&server(|_, _| NO_ROUTE)).run(&[]).await;
    assert_eq!((heard.failures.len(), heard.last().overview.state), (1, Phase::Stopped));

    let machine = Machine::new(&with_nice_only(SHORT));
    machine.nice_only.is_unplugged.set(true);
    machine.detailed.is_unplugged.set(true);
    let heard = machine.run(&[]).await;
    assert_eq!((heard.failures.len(), heard.last().overview.state), (1, Phase::Stopped));
}
