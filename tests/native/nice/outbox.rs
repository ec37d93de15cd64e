//! What one run leaves in storage, and what the next makes of it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use lendwatt_client::Command::{Finish, Leave, Stop};
use lendwatt_client::{Http, NoReply, Request, Response, Totals};
use lendwatt_engine::Outcome;
use lendwatt_nice::{Plan, Span, finds};
use tokio::time::{Instant, sleep};

use super::fake_server::FakeServer;
use super::tab::Tab;
use crate::fakes::{FakeGpu, FakeStore, Trouble, shift_counts};
use crate::span;

const START: u128 = 62_000_000_000_000_001;
/// For the fake GPU.
const A_SECOND: u128 = 100_000;

/// One record of each kind, which every later release must still read.
pub const FIRST_FORMATS: [(&str, &str); 3] = [
    ("totals-nice", r#"{"version":1,"searched":"18446744073709551616","accepted":7}"#),
    ("find-40-1917398732423", r#"{"version":1,"base":40,"number":"1917398732423","num_uniques":37}"#),
    ("outbox-nice-detailed-ab6806c13bb0f20a-0", include_str!("../../formats/0.1.0/small-outbox.jsonl")),
];

struct Rig {
    server: Rc<FakeServer>,
    store: FakeStore,
    takes_results: Rc<Cell<bool>>,
}

impl Rig {
    fn new(first_field: Span) -> Self {
        let takes_results = Rc::new(Cell::new(true));
        let takes = takes_results.clone();
        let script =
            Box::new(move |path: &str, _| (path == "/submit" && !takes.get()).then(|| Err("down".into())));
        let server = Rc::new(FakeServer { script, ..FakeServer::new(first_field) });
        Self { server, store: FakeStore::default(), takes_results }
    }

    /// After a crash that has left some twenty results unsent, and more fields unfinished.
    async fn with_unsent_results() -> Self {
        let rig = Self::new(span(50, START, A_SECOND / 10));
        rig.takes_results.set(false);
        rig.tab().crash_after(2.5).await;
        rig.takes_results.set(true);
        rig
    }

    fn tab(&self) -> Tab {
        Tab::new(self.server.clone(), &self.store)
    }

    fn tab_for_fields(&self, fields: u64) -> Tab {
        Tab { plan: Plan { fields: Some(fields), ..Plan::default() }, ..self.tab() }
    }

    fn assert_answered_once(&self, claims: u128) {
        let answered = self.server.answered();
        assert!(answered.is_sorted_by(|earlier, later| earlier < later), "{answered:?}");
        assert!((0..claims).all(|claim| answered.contains(&claim)), "{answered:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_resumes_with_little_redone() {
    for (ending, most_redone) in [(None, 3.2), (Some(Stop), 0.1), (Some(Leave), 0.1)] {
        let rig = Rig::new(span(50, START, 30 * A_SECOND));
        let (first, second) = (rig.tab(), rig.tab_for_fields(1));
        match ending {
            None => first.crash_after(20.9).await,
            Some(command) => drop(first.run(&[(20.9, command)]).await),
        }
        assert!(
            second.run(&[]).await.noticed(&format!("Resumed 3000000 numbers from {START} in base 50 at "))
        );
        // The self-tests are work too.
        let redone = first.gpus[0].busy() + second.gpus[0].busy() - 30.0 - 0.05;
        assert!(redone < most_redone, "{ending:?}: {redone}");
        assert_eq!((rig.server.claimed.get(), rig.server.answered()), (1, vec![0]));
        assert_eq!(rig.store.keys_with("outbox"), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn unsent_results_go_out_once_however_many_tabs_start() {
    let rig = Rig::with_unsent_results().await;
    rig.store.disk.latency.set(Duration::from_millis(10));
    let (left, tabs) = (rig.server.claimed.get(), [rig.tab(), rig.tab(), rig.tab()]);
    let heard = futures_util::future::join_all(tabs.iter().map(|tab| tab.run(&[(6.0, Finish)]))).await;
    assert_eq!(heard.iter().filter(|it| it.noticed("Sending what an earlier run finished")).count(), 1);
    rig.assert_answered_once(left - 3);
    assert_eq!(rig.store.keys_with("outbox"), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn results_that_queue_for_a_connection_are_stored_and_go_out_in_turn() {
    let server =
        FakeServer { latency: Duration::from_secs(1), ..FakeServer::new(span(50, START, A_SECOND / 10)) };
    let (server, store) = (Rc::new(server), FakeStore::default());
    let plan = Plan { max_sending: Some(2), ..Plan::default() };
    Tab { plan, ..Tab::new(server.clone(), &store) }.crash_after(10.0).await;
    let sent = server.times_of("/submit");
    assert!(sent.windows(3).all(|three| three[2] - three[0] >= server.latency), "{sent:?}");

    let with_no_device = Tab { gpus: vec![], plan, ..Tab::new(server.clone(), &store) };
    let queued = with_no_device.run(&[]).await.results.len();
    assert!(sent.len() > 10 && queued > 10, "{} sent, {queued} queued", sent.len());
    assert_eq!(server.answered(), Vec::from_iter(0..server.answered().len() as u128));
}

#[tokio::test(start_paused = true)]
async fn unsent_results_need_no_device() {
    let rig = Rig::with_unsent_results().await;
    let heard = Tab { gpus: vec![], ..rig.tab() }.run(&[]).await;
    assert!(heard.results.len() >= 18 && heard.failures.len() == 1);
    rig.assert_answered_once(18);
}

#[tokio::test(start_paused = true)]
async fn a_tab_takes_over_from_one_that_dies_beside_it() {
    let rig = Rig::new(span(50, START, 5 * A_SECOND));
    let (dying, living) = (rig.tab(), rig.tab());
    let (_, heard) = tokio::join!(dying.crash_after(4.0), living.run(&[(30.0, Finish)]));
    assert!(heard.noticed("Resumed"));
    rig.assert_answered_once(rig.server.claimed.get());
}

#[tokio::test(start_paused = true)]
async fn records_belong_to_their_server_and_are_finished_under_the_name_that_began_them() {
    let rig = Rig::with_unsent_results().await;
    let left = rig.server.claimed.get();
    let other = Rc::new(FakeServer::new(span(40, 1_916_284_264_916, 100)));
    Tab { http: other.clone(), root: "other:", ..rig.tab_for_fields(1) }.run(&[]).await;
    assert_eq!((other.answered(), rig.server.answered()), (vec![0], vec![]));

    let heard = Tab { name: "bob", ..rig.tab() }.run(&[(6.0, Finish)]).await;
    assert!(heard.noticed("begun as “ada” is being finished"));
    let sent = rig.server.accepted.borrow().clone();
    let (bobs, adas): (Vec<_>, Vec<_>) = sent.iter().partition(|body| body.contains("bob"));
    assert!(
        !bobs.is_empty() && (left - 3..=left).contains(&(adas.len() as u128)),
        "{} of {left}",
        adas.len()
    );
    rig.assert_answered_once(left - 3);
}

#[tokio::test(start_paused = true)]
async fn a_session_that_begins_by_finishing_does_the_kept_field_and_claims_none() {
    let rig = Rig::new(span(50, START, 30 * A_SECOND));
    let first = rig.tab().run(&[(10.0, Stop)]).await;
    let second = rig.tab().run(&[(0.0, Finish)]).await;
    assert_eq!((rig.server.claimed.get(), rig.server.answered()), (1, vec![0]));

    let mut tallies = first.last().tallies.clone().unwrap();
    tallies.add(second.last().tallies.as_ref().unwrap());
    assert_eq!(tallies.current().unwrap().bins, second.results[0].bins);
}

#[tokio::test(start_paused = true)]
async fn a_damaged_or_newer_record_is_left_alone() {
    type Spoil = fn(&str) -> String;
    let cases: [(Spoil, &str); 4] = [
        (|text| text.replace(r#"{"version":2"#, r#"{"version":3"#), "is from a newer Lendwatt"),
        (|text| text.replace(r#""claim_id":3,"#, r#""claim_id":4,"#), "is damaged"),
        (|text| text[..text.len() / 2].into(), "is damaged"),
        (|_| String::new(), "is damaged"),
    ];
    for (spoil, reason) in cases {
        let rig = Rig::with_unsent_results().await;
        let (key, left) = (rig.store.keys_with("outbox").remove(0), rig.server.claimed.get());
        let spoiled = spoil(&rig.store.disk.records.borrow()[&key]);
        rig.store.disk.records.borrow_mut().insert(key.clone(), spoiled.clone());
        assert!(
            rig.tab_for_fields(1).run(&[]).await.noticed(&format!("{key} {reason}, so it is left alone"))
        );
        assert_eq!((rig.server.answered(), &rig.store.disk.records.borrow()[&key]), (vec![left], &spoiled));
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_format_of_each_record_is_read() {
    let rig = Rig::new(span(10, 47, 53));
    rig.store.disk.records.borrow_mut().extend(FIRST_FORMATS.map(|(key, text)| (key.into(), text.into())));
    let heard = rig.tab_for_fields(1).run(&[]).await;
    assert_eq!((rig.server.claimed.get(), rig.server.answered()), (0, vec![0]));
    assert_eq!(heard.last().overview.lifetime, Some(Totals { searched: (1 << 64) + 51, accepted: 8 }));
    let numbers = Vec::from_iter(finds(&rig.store).await.unwrap().0.into_iter().map(|find| find.number));
    assert_eq!(numbers, ["69", "1917398732423"]);
}

#[tokio::test(start_paused = true)]
async fn failing_storage_is_one_warning_and_work_goes_on() {
    for trouble in [Trouble::Full, Trouble::Forbidden, Trouble::Silent] {
        for from in [0, 2] {
            let rig = Rig::new(span(50, START, A_SECOND));
            let tab = rig.tab();
            let spoil = async {
                sleep(Duration::from_secs(from)).await;
                rig.store.disk.trouble.set(Some(trouble));
            };
            let ((), heard) = tokio::join!(spoil, tab.run(&[(30.0, Finish)]));
            let notices = &heard.last().overview.notices;
            assert!(notices.len() == 1 && notices[0].starts_with("Storage is not working"), "{notices:?}");
            assert!(heard.results.len() >= 15, "{trouble:?}: {}", heard.results.len());
            rig.assert_answered_once(rig.server.claimed.get());
            // A record that could not be brought up to date would have its results sent again.
            assert!(trouble != Trouble::Full || rig.store.keys_with("outbox").is_empty());
        }
    }
}

/// Wrong in a way that no sample shows for its first seconds of work, and then in a way that one does.
fn sly_gpu(seconds_unseen: u128) -> FakeGpu {
    let mischief = move |span: &Span, outcome: &mut Outcome<Span>| {
        match span.numbers().start.checked_sub(START).map(|offset| offset / A_SECOND) {
            Some(second) if second < seconds_unseen => outcome.sample = None,
            Some(..1000) => {}
            _ => return Ok(()),
        }
        shift_counts(outcome)
    };
    FakeGpu { mischief: Rc::new(mischief), ..FakeGpu::new("Sly GPU") }
}

#[tokio::test(start_paused = true)]
async fn what_a_device_stored_is_void_once_it_is_found_out() {
    for trouble in [None, Some(Trouble::Full)] {
        let rig = Rig::new(span(50, START, 3 * A_SECOND));
        rig.takes_results.set(false);
        let tab = Tab { gpus: vec![sly_gpu(8), FakeGpu::new("GPU")], ..rig.tab() };
        let fill_up = async {
            sleep(Duration::from_secs(7)).await;
            rig.store.disk.trouble.set(trouble);
        };
        tokio::join!(tab.crash_after(8.5), fill_up);
        assert!(tab.gpus[1].busy() > 0.0);

        rig.takes_results.set(true);
        rig.store.disk.trouble.set(None);
        rig.tab_for_fields(3).run(&[]).await;
        assert_eq!(rig.server.answered().len(), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_is_void_when_a_later_run_finds_its_device_out() {
    // In the checkpoint's own field, and in the self-test before that is resumed.
    let always_wrong = FakeGpu { mischief: Rc::new(|_, outcome| shift_counts(outcome)), ..sly_gpu(0) };
    for later in [sly_gpu(6), always_wrong] {
        let rig = Rig::new(span(50, START, 10 * A_SECOND));
        Tab { gpus: vec![sly_gpu(6)], ..rig.tab() }.crash_after(5.0).await;
        let heard = Tab { gpus: vec![later, FakeGpu::new("GPU")], ..rig.tab_for_fields(1) }.run(&[]).await;
        assert!(heard.noticed("Sly GPU was dropped"));
        assert_eq!(rig.server.answered(), [0]);
    }
}

#[tokio::test(start_paused = true)]
async fn leaving_waits_only_for_a_result_that_is_on_its_way() {
    for takes_results in [true, false] {
        let rig = Rig::new(span(50, START, A_SECOND / 50));
        rig.takes_results.set(takes_results);
        let began = Instant::now();
        let heard = rig.tab().run(&[(3.0, Leave)]).await;
        assert!(began.elapsed().as_secs_f64() < 3.11 && heard.last().overview.message == "Stopped.");

        let left = rig.server.claimed.get();
        rig.takes_results.set(true);
        rig.tab().run(&[(3.0, Finish)]).await;
        rig.assert_answered_once(left);
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_outlasts_the_retry_limit() {
    let rig = Rig::new(span(50, START, 100));
    rig.takes_results.set(false);
    let heard = Tab { retry_limit: Some(1), ..rig.tab_for_fields(1) }.run(&[]).await;
    assert_eq!(heard.failures, ["Could not submit a result: down. It is kept for the next run."]);
    assert_eq!(heard.last().unsent, 1);
    rig.takes_results.set(true);
    rig.tab_for_fields(1).run(&[]).await;
    assert_eq!(rig.server.answered(), [0, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_nice_number_is_kept_and_announced_before_its_field_is_sent() {
    let rig = Rig::new(span(10, 47, 53));
    let slow = FakeGpu { kernels: vec![("only", 20.0)], ..FakeGpu::new("GPU") };
    rig.takes_results.set(false);
    let heard = Tab { gpus: vec![slow], ..rig.tab_for_fields(1) }.run(&[(60.0, Leave)]).await;
    assert!(heard.noticed("69 is a nice number in base 10!"));
    let first = heard.statuses.iter().find(|status| !status.nice.is_empty()).unwrap();
    assert!(first.field.as_ref().unwrap().progress < 1.0);
    let (kept, _) = finds(&rig.store).await.unwrap();
    assert!(matches!(&kept[..], [find] if find.number == first.nice[0].number && find.date.is_some()));
}

#[tokio::test(start_paused = true)]
async fn a_number_too_large_for_the_server_is_kept_and_blocks_nothing() {
    const FIND: u128 = 59_287_954_066_360_582_980;
    struct Upstream(Rc<FakeServer>);
    #[async_trait::async_trait(?Send)]
    impl Http for Upstream {
        async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
            if !request.json.is_some_and(|json| json.contains(&FIND.to_string())) {
                return self.0.send(request).await;
            }
            let body = r#"{"error":"internal","message":"number out of range"}"#.into();
            Ok(Response { status: 500, retry_after: None, body })
        }
    }
    let rig = Rig::new(span(57, FIND - 5, A_SECOND));
    for run in 1..=2 {
        let heard =
            Tab { http: Rc::new(Upstream(rig.server.clone())), ..rig.tab_for_fields(5) }.run(&[]).await;
        assert!(
            heard.noticed(&format!("lists {FIND}, with 52 uniques in base 57")) && heard.failures.is_empty()
        );
        assert_eq!((heard.last().unsent, rig.server.answered()), (1, Vec::from_iter(1..5 * run)));
    }
    assert_eq!(finds(&rig.store).await.unwrap().0[0].number, FIND.to_string());
    rig.tab_for_fields(1).run(&[]).await;
    rig.assert_answered_once(11);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_has_forgotten_the_old_claims_does_not_end_the_run() {
    let rig = Rig::with_unsent_results().await;
    let began = Instant::now();
    let script = move |path: &str, _| {
        (path == "/submit" && began.elapsed().as_secs() < 1)
            .then(|| Ok((400, r#"{"error":"bad_request"}"#.into())))
    };
    let reset = Rc::new(FakeServer { script: Box::new(script), ..FakeServer::new(rig.server.first_field) });
    let heard = Tab { http: reset, ..rig.tab() }.run(&[(6.0, Finish)]).await;
    assert!(heard.noticed("the server answered: ") && heard.failures.is_empty() && heard.results.len() > 40);
}

#[tokio::test(start_paused = true)]
async fn a_refused_result_is_offered_once_in_each_run_for_30_days() {
    let script = |path: &str, _| (path == "/submit").then(|| Ok((400, r#"{"error":"bad_request"}"#.into())));
    let refusing = Rc::new(FakeServer { script: Box::new(script), ..FakeServer::new(span(50, START, 1000)) });
    let rig = Rig::new(refusing.first_field);
    let heard = Tab { http: refusing.clone(), ..rig.tab_for_fields(1) }.run(&[]).await;
    assert!(heard.failures[0].contains("is kept for 30 days") && heard.last().refused == 1);

    for (days, kept) in [(1, 1), (29, 1), (31, 0)] {
        let later = Duration::from_secs(days * 24 * 3600);
        let before = refusing.times_of("/submit").len();
        let heard = Tab { http: refusing.clone(), later, gpus: vec![], ..rig.tab() }.run(&[]).await;
        assert_eq!((heard.last().refused, refusing.times_of("/submit").len() - before), (kept, 1));
    }
    assert_eq!(rig.store.keys_with("outbox"), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_lasts_only_for_this_run_is_sent_no_old_result() {
    let rig = Rig::with_unsent_results().await;
    let (before, fresh) =
        (rig.store.disk.records.borrow().clone(), Rc::new(FakeServer::new(span(10, 47, 53))));
    let plan = Plan { fields: Some(1), is_transient: true, ..Plan::default() };
    Tab { http: fresh.clone(), plan, ..rig.tab() }.run(&[]).await;
    assert_eq!(fresh.answered(), [0]);
    assert!(
        rig.store.keys_with("outbox").iter().all(|key| rig.store.disk.records.borrow()[key] == before[key])
    );
    assert!(!rig.store.keys_with("outbox").is_empty());
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_at_any_moment_the_totals_equal_the_work_kept() {
    for tenths in (1..100).step_by(7) {
        let rig = Rig::new(span(50, START, 4 * A_SECOND));
        rig.tab().crash_after(f64::from(tenths) / 10.0).await;
        let heard = rig.tab().run(&[(0.5, Finish)]).await;
        let fields = rig.server.answered().iter().collect::<std::collections::BTreeSet<_>>().len() as u64;
        let totals = heard.last().overview.lifetime.unwrap();
        assert_eq!(
            totals,
            Totals { searched: u128::from(fields) * 4 * A_SECOND, accepted: fields },
            "{tenths}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn lifetime_totals_add_up_over_tabs_and_runs() {
    let rig = Rig::new(span(50, START, A_SECOND));
    rig.store.disk.latency.set(Duration::from_millis(10));
    let tabs = [rig.tab_for_fields(7), rig.tab_for_fields(7)];
    tokio::join!(tabs[0].run(&[]), tabs[1].run(&[]));
    let heard = rig.tab_for_fields(1).run(&[]).await;
    assert_eq!(heard.last().overview.lifetime, Some(Totals { searched: 15 * A_SECOND, accepted: 15 }));
    let stored = rig.store.disk.records.borrow()["totals-nice"].clone();
    assert!(stored.starts_with(r#"{"version":2,"searched":"1500000","accepted":15,"days":{"#), "{stored}");
}

#[tokio::test(start_paused = true)]
async fn a_find_is_written_over_a_damaged_record_and_not_over_a_newer_one() {
    for (stored, is_replaced) in [(r#"{"version":3}"#, false), ("{", true)] {
        let rig = Rig::new(span(10, 47, 53));
        rig.store.disk.records.borrow_mut().insert("find-10-69".into(), stored.into());
        assert_eq!(finds(&rig.store).await.unwrap(), (vec![], 1));
        assert_eq!(rig.tab_for_fields(1).run(&[]).await.results.len(), 1);
        assert_eq!(rig.store.disk.records.borrow()["find-10-69"] != stored, is_replaced);
        assert_eq!(finds(&rig.store).await.unwrap().0.len(), usize::from(is_replaced));
    }
}
