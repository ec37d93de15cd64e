//! How much a session asks of a server that is slow, overloaded, down or out of work.

use std::rc::Rc;
use std::time::Duration;

use lendwatt_client::Command::{Finish, Leave};
use lendwatt_nice::{NoWork, Plan};
use tokio::time::Instant;

use super::fake_server::FakeServer;
use super::tab::Tab;
use crate::fakes::FakeStore;
use crate::span;

/// Two hundred fields a second for the fake GPU.
fn server(
    latency_ms: u64,
    script: impl Fn(&str, f64) -> Option<(u16, &'static str)> + 'static,
) -> Rc<FakeServer> {
    let began = Instant::now();
    let script = move |path: &str, _| {
        script(path, began.elapsed().as_secs_f64()).map(|(status, body)| Ok((status, body.into())))
    };
    let latency = Duration::from_millis(latency_ms);
    Rc::new(FakeServer {
        latency,
        script: Box::new(script),
        ..FakeServer::new(span(50, 62 * 10u128.pow(15), 500))
    })
}

fn tab(server: &Rc<FakeServer>) -> Tab {
    Tab::new(server.clone(), &FakeStore::default())
}

fn most_at_once(server: &FakeServer, path: &str) -> usize {
    let times = server.times_of(path);
    let open_after =
        |index: usize| times[index..].iter().take_while(|&&at| at < times[index] + server.latency).count();
    (0..times.len()).map(open_after).max().unwrap()
}

#[tokio::test(start_paused = true)]
async fn only_quick_replies_earn_more_requests_and_never_from_the_public_server() {
    let public = "https://api.nicenumbers.net";
    for (root, latency, claims, submits) in
        [("fake:", 150, 24, 9..=32), ("fake:", 600, 4, 1..=8), (public, 150, 4, 1..=8)]
    {
        let server = server(latency, |_, _| None);
        Tab { root, ..tab(&server) }.run(&[(10.0, Finish)]).await;
        assert_eq!(most_at_once(&server, "/claim/detailed"), claims);
        assert!(submits.contains(&most_at_once(&server, "/submit")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_backlog_tries_a_struggling_server_one_result_at_a_time_and_then_goes_out_once() {
    for status in [429, 503, 502, 403] {
        let began = Instant::now();
        let server = server(50, move |path, now| {
            (path == "/submit" && (2.0..200.0).contains(&now)).then_some((status, ""))
        });
        tab(&server).run(&[(100.0, Finish)]).await;
        let in_outage =
            server.times_of("/submit").into_iter().filter(|&at| (5..200).contains(&(at - began).as_secs()));
        assert!(in_outage.count() < 15, "{status}");
        assert_eq!(server.answered(), Vec::from_iter(0..server.claimed.get()));
    }
}

#[tokio::test(start_paused = true)]
async fn leaving_in_a_backlog_sends_nothing_twice() {
    let server = server(3000, |_, _| None);
    let tab = tab(&server);
    tab.run(&[(20.0, Leave)]).await;
    tab.run(&[(20.0, Finish)]).await;
    assert!(server.answered().len() > 10 && server.answered().is_sorted_by(|a, b| a < b));
}

#[tokio::test(start_paused = true)]
async fn no_work_is_no_error_and_is_seldom_asked_about() {
    let public = r#"{"error":"internal","message":"Could not find any niceonly field!"}"#;
    let finished = r#"{"error":"service_unavailable","reason":"finished"}"#;
    for (reply, why, polls) in [((500, public), NoWork::None, 2), ((503, finished), NoWork::Finished, 20)] {
        let server = server(50, move |path, _| (path == "/claim/detailed").then_some(reply));
        let heard = tab(&server).run(&[(590.0, Finish)]).await;
        assert_eq!((heard.last().no_work, server.times_of("/claim/detailed").len()), (Some(why), polls));
        assert!(heard.failures.is_empty() && heard.statuses.iter().all(|it| !it.overview.is_retrying));

        let once = Tab { plan: Plan { fields: Some(1), ..Plan::default() }, ..tab(&server) };
        assert_eq!(once.run(&[]).await.failures.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_was_down_at_the_start_checks_the_device_and_leaves_no_notice() {
    let server = server(50, |_, now| (now < 5.0).then_some((502, "")));
    let heard = tab(&server).run(&[(20.0, Finish)]).await;
    assert_eq!((server.times_of("/claim/validate").len(), heard.last().overview.notices.len()), (2, 0));
    assert_eq!(server.answered(), Vec::from_iter(0..server.claimed.get()));
}
