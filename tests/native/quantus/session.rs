//! Mining against a scripted relay and a scripted captcha service, on a fake clock.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{Client, Command, Http, NoReply, Request, Response, Run};
use lendwatt_quantus::wire::{Assignment, JobRequest, RelayJob, Shares, Source, Terms};
use lendwatt_quantus::{AcceptedShare, Bytes, Destination, Difficulty, Nonce, Session, Span, Status, hash};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until};

use crate::fakes::{FakeGpu, Heard, engine, listen_to};

const LATENCY: Duration = Duration::from_millis(40);

type Reply = Result<(u16, Value), String>;

/// A server made of one function, which is told the path, the body and the seconds since the start.
struct Scripted<F>(F, Instant);

#[async_trait(?Send)]
impl<F: AsyncFn(&str, &str, f64) -> Reply> Http for Scripted<F> {
    async fn send(&self, Request { url, json, .. }: Request<'_>) -> Result<Response, NoReply> {
        let (status, body) =
            self.0(url, json.unwrap(), self.1.elapsed().as_secs_f64()).await.map_err(NoReply::Unreachable)?;
        Ok(Response { status, retry_after: None, body: body.to_string() })
    }
}

fn any_relay(client: Client) -> Destination {
    Destination::Relay(client, None)
}

fn gpu() -> FakeGpu<Span> {
    FakeGpu { kernels: vec![("only", 1e4)], ..FakeGpu::new("GPU") }
}

async fn mine(
    destination: impl FnOnce(Client) -> Destination,
    gpu: &FakeGpu<Span>,
    seconds: f64,
    server: impl AsyncFn(&str, &str, f64) -> Reply + 'static,
) -> Heard<Status, AcceptedShare> {
    let (engine, http) = (engine(), Rc::new(Scripted(server, Instant::now())));
    listen_to(&[(seconds, Command::Stop)], async |commands, emit| {
        let run = Run::new(&engine, commands);
        Session::new(&run, emit)
            .mine(destination(Client { http, root: String::new() }), vec![gpu.group()])
            .await;
    })
    .await
}

/// A job for each whole second. Each header is sent twice, the second time with another share target.
fn job(serial: u64) -> RelayJob {
    let share_target = Difficulty::at_least_one(100 + 50 * (serial % 2)).target();
    RelayJob {
        round: serial / 2,
        header: Bytes([(serial / 2) as u8; 32]),
        nonce_prefix: Bytes([7; 24]),
        share_target,
    }
}

#[derive(Clone, Default)]
struct Relay {
    /// Each nonce that it was sent, with its serial and the time.
    shares: Rc<RefCell<Vec<(Nonce, u64, f64)>>>,
    hints: Rc<RefCell<Vec<f64>>>,
}

impl Relay {
    async fn answer(&self, path: &str, body: &str, now: f64) -> Reply {
        let reply = match path {
            "/quantus/join" => json!({ "visitor": Bytes([1; 16]), "source": "node", "payee": "The club" }),
            "/quantus/job" => {
                let JobRequest { after, rate, .. } = serde_json::from_str(body).unwrap();
                self.hints.borrow_mut().extend(rate);
                let serial = (now as u64).max(after.map_or(0, |after| after + 1));
                sleep(Duration::from_secs_f64((serial as f64 - now).max(0.0))).await;
                json!(Assignment { serial, job: Some(job(serial)), waiting: None, upstream_refusal: None })
            }
            _ => {
                let Shares { serial, nonces, .. } = serde_json::from_str(body).unwrap();
                for &nonce in &nonces {
                    assert!(job(serial).share_target.is_met_by(hash(&job(serial).header, &nonce)));
                    self.shares.borrow_mut().push((nonce, serial, now));
                }
                sleep(LATENCY).await;
                json!({ "verdicts": vec!["accepted"; nonces.len()] })
            }
        };
        Ok((200, reply))
    }

    fn assert_nothing_stale_or_repeated(&self) {
        let shares = self.shares.borrow();
        // A millisecond, for a share and a job that cross.
        assert!(shares.iter().all(|&(_, serial, at)| job(serial).round >= job((at - 0.002) as u64).round));
        assert_eq!(shares.iter().map(|share| share.0).collect::<HashSet<_>>().len(), shares.len());
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_job_takes_effect_within_50_ms_and_nothing_stale_is_sent() {
    let (relay, gpu, began) = (Relay::default(), gpu(), Instant::now());
    let server = relay.clone();
    let heard =
        mine(any_relay, &gpu, 8.5, async move |path, body, now| server.answer(path, body, now).await).await;

    relay.assert_nothing_stale_or_repeated();
    let Status { shares, terms, hashes, .. } = heard.last();
    assert_eq!((shares.accepted as usize, shares.rejected), (relay.shares.borrow().len(), 0));
    assert!(shares.accepted > 500 && shares.stale > 0 && *hashes > 80_000, "{shares:?} {hashes}");
    assert_eq!(terms.as_ref().unwrap().payee.as_deref(), Some("The club"));
    assert!(heard.statuses.iter().any(|status| status.overview.message == "Mining Quantus for The club."));
    assert!(relay.hints.borrow().iter().any(|rate| (9e3..1.1e4).contains(rate)));

    // Each job has its own number in the nonce, so a change of number is a change of job.
    let mut started = gpu.started.borrow().clone();
    started.retain(|(span, _)| span.nonce(0).0.starts_with(&[7; 24]));
    started.dedup_by_key(|(span, _)| span.nonce(0).0[27]);
    let delays = Vec::from_iter(started.iter().map(|(_, at)| (*at - began).subsec_millis()));
    assert!(delays.len() == 9 && delays.iter().all(|&delay| delay < 50), "{delays:?}");
}

#[tokio::test(start_paused = true)]
async fn shares_outlast_a_short_outage_but_not_a_new_round() {
    let relay = Relay::default();
    let server = relay.clone();
    let flaky = async move |path: &str, body: &str, now: f64| match now {
        0.1..0.4 | 2.5..5.0 if path != "/quantus/join" => Err("no network".into()),
        _ => server.answer(path, body, now).await,
    };
    let heard = mine(any_relay, &gpu(), 14.5, flaky).await;
    relay.assert_nothing_stale_or_repeated();
    assert!(relay.shares.borrow().iter().any(|&(.., at)| at > 12.0));
    assert!(heard.statuses.iter().any(|status| status.overview.message.contains("no network. Next try in")));
    assert!(heard.last().shares.stale > 20 && heard.failures.is_empty());
}

#[tokio::test(start_paused = true)]
async fn nothing_is_mined_for_a_payee_that_the_user_was_not_shown() {
    let shown = Terms { source: Source::Node, payee: Some("A charity".into()) };
    let (gpu, relay) = (gpu(), Relay::default());
    let heard = mine(
        |client| Destination::Relay(client, Some(shown)),
        &gpu,
        5.0,
        async move |path, body, now| relay.answer(path, body, now).await,
    )
    .await;
    assert!(heard.failures[0].contains("changed who is paid") && gpu.started.borrow().is_empty());

    // A relay that restarts forgets its visitors, and may come back with other terms.
    let relay = Relay::default();
    let restarted = async move |path: &str, body: &str, now: f64| match path {
        "/quantus/join" if now > 2.0 => {
            Ok((200, json!({ "visitor": Bytes([2; 16]), "source": "node", "payee": "Another" })))
        }
        _ if now > 2.0 => Ok((404, json!({ "error": "not_found", "message": "Join again." }))),
        _ => relay.answer(path, body, now).await,
    };
    let heard = mine(any_relay, &gpu, 9.0, restarted).await;
    assert!(heard.failures[0].contains("changed who is paid") && heard.last().shares.accepted > 0);
}

#[tokio::test(start_paused = true)]
async fn the_pool_service_is_asked_no_more_than_it_allows_and_its_tokens_are_handed_on() {
    let (header, target) = (Bytes([5; 32]), Difficulty::at_least_one(200).target());
    let asked = Rc::new(RefCell::new(Vec::new()));
    let log = asked.clone();
    let service = async move |path: &str, body: &str, now: f64| {
        sleep_until(Instant::now() + LATENCY).await;
        if path == "/api/share" {
            let share: Value = serde_json::from_str(body).unwrap();
            let (number, nonce) = (share["session_id"].as_str().unwrap(), share["nonce"].as_str().unwrap());
            assert!(target.is_met_by(hash(&header, &nonce.parse().unwrap())));
            assert_eq!(u64::from_str_radix(&nonce[..112], 16).unwrap().to_string(), number);
            return Ok(match number {
                "1" => (403, json!({ "success": false, "error": "session_expired", "block_found": false })),
                "2" => (403, json!({ "success": false, "error": "at_capacity", "block_found": false })),
                _ => (
                    200,
                    json!({ "success": true, "token": format!("token {number}"), "block_found": false }),
                ),
            });
        }
        let number = log.borrow().len() as u128;
        log.borrow_mut().push(now);
        if number == 4 {
            return Ok((429, json!({ "error": "rate_limited" })));
        }
        let [start, end] = [number, number + 1].map(|edge| format!("{:x}", edge << 64));
        Ok((
            200,
            json!({
                "session_id": number.to_string(), "header_hash": header, "nonce_start": start, "nonce_end": end,
                "share_target": target.0.to_string().trim_start_matches('0'), "expected_hashes": 200, "expires_in_secs": 120,
            }),
        ))
    };
    let heard = mine(Destination::Captcha, &gpu(), 66.0, service).await;

    let tokens = Vec::from_iter(heard.results.iter().map(|share| share.token.clone().unwrap()));
    assert_eq!(tokens, ["token 0", "token 3", "token 5", "token 6"]);
    assert_eq!((heard.last().shares.stale, heard.last().shares.rejected), (1, 1));
    let asked = asked.borrow();
    assert!(asked.windows(2).all(|pair| pair[1] - pair[0] > 1.0) && asked[5] - asked[4] >= 60.0, "{asked:?}");
}
