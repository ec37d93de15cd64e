//! The client of a stratum pool, over TCP or TLS.

mod messages;
mod redirect;
mod route;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::channel::{JobChannel, Receipt, UpstreamJob};
use super::secret::{NO_PASSWORD, scrubbed};
use super::tls::CertificateCheck;
use super::watchdog::Activity;
use super::{
    Address, CLOSED_AFTER_LOGIN, Ended, Pin, Proxy, STEP_TIMEOUT, Secret, ShareOutcome, in_time, passing,
};
use crate::{Bytes, hash};
use lendwatt_client::native::AGENT;
use lendwatt_client::{Complaint, RequestError};
use messages::{Message, Refusal, read_job};
use redirect::Redirect;
use route::Route;

const LOGIN_ID: u64 = 1;
const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_UNANSWERED_SHARES: usize = 1024;
const KEEP_ALIVE: Duration = Duration::from_secs(30);
const IDLE_LIMIT: Duration = Duration::from_secs(100);

pub struct Pool {
    pub address: Address,
    pub transport: Transport,
    pub user: String,
    pub password: Option<Secret>,
    pub proxy: Option<Proxy>,
}

#[derive(Clone, Copy)]
pub enum Transport {
    Tcp,
    /// Without a pin, the certificate is checked against the system's roots.
    Tls(Option<Pin>),
}

impl Pool {
    pub(super) fn name(&self) -> String {
        format!("the pool at {}", self.address)
    }

    /// Only a failure at the pool's own address ends it. One at a port that the pool has named leads back there.
    pub(super) async fn run(&self, channel: &mut JobChannel) -> Ended {
        let mut route = Route::new(&self.address);
        loop {
            let ended = self.visit(&route, channel).await;
            route.note_end(channel.has_job());
            match ended {
                Ok(Redirect { address, wait }) => {
                    route.follow(address).map_err(passing)?;
                    tracing::info!("The pool asks for a new connection, to {}.", route.address());
                    channel.redirect(route.address(), "Connecting again, as the pool asks.");
                    sleep(wait).await;
                }
                Err(error) if route.is_at_own_address() => return Err(error),
                Err(error) => {
                    tracing::warn!(
                        "No link to {}, which the pool asked for: {error}. Going back to {}.",
                        route.address(),
                        self.name()
                    );
                    route.go_back(channel.has_job());
                    channel.redirect(route.address(), "Going back to the pool's own address.");
                }
            }
        }
    }

    /// One connection, which ends well only if the pool asks for another.
    async fn visit(&self, route: &Route, channel: &mut JobChannel) -> Result<Redirect, RequestError> {
        let address = route.address();
        let stream = match &self.proxy {
            Some(proxy) => proxy.connect(address).await?,
            None => address.connect_tcp().await?,
        };
        stream.set_nodelay(true).map_err(passing)?;
        match self.transport {
            Transport::Tcp => self.converse(stream, route, channel).await.map_err(|error| {
                let has_spoken =
                    channel.activity.borrow().logged_in_at.is_some() || error.complaint.is_some();
                if has_spoken {
                    error
                } else {
                    passing(format!("{error}. If this port takes TLS, use stratum+tls://{address}"))
                }
            }),
            Transport::Tls(pin) => {
                self.converse(self.handshake(stream, address, pin).await?, route, channel).await
            }
        }
    }

    async fn handshake(
        &self,
        stream: TcpStream,
        address: &Address,
        pin: Option<Pin>,
    ) -> Result<TlsStream<TcpStream>, RequestError> {
        let by_system =
            || CertificateCheck::by_system(format!("stratum+tls://{address}"), self.proxy.is_some());
        let check = pin.map_or_else(by_system, CertificateCheck::pinned);
        let connecting = TlsConnector::from(Arc::new(check.config())).connect(address.host.clone(), stream);
        in_time("the TLS handshake", connecting).await?.map_err(|error| {
            let why = self.quote(&error.to_string());
            let otherwise =
                format!("the TLS handshake failed ({why}). If this port takes no TLS, use stratum+tcp://");
            check.objection().unwrap_or_else(|| passing(otherwise))
        })
    }

    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        route: &Route,
        channel: &mut JobChannel,
    ) -> Result<Redirect, RequestError> {
        let mut lines = FramedRead::new(stream, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
        let password = self.password.as_ref().map_or(NO_PASSWORD, Secret::expose);
        let login = json!({ "login": self.user, "pass": password, "agent": AGENT });
        send(lines.get_mut(), LOGIN_ID, "login", login).await?;
        channel.withdraw("The pool has no job yet.");

        let mut session = Session {
            address: route.address().clone(),
            login: None,
            extranonce: Vec::new(),
            unanswered: VecDeque::new(),
            began: Instant::now(),
        };
        let mut give_up = Instant::now() + STEP_TIMEOUT;
        let mut keep_alive = Instant::now() + KEEP_ALIVE;
        let mut id = LOGIN_ID;
        loop {
            id += 1;
            tokio::select! {
                // A job that has already arrived makes the queued solutions stale.
                biased;
                line = lines.next() => {
                    let has_had_job = channel.activity.borrow().has_had_job();
                    let closed = || passing(if has_had_job { "it closed the connection" } else { CLOSED_AFTER_LOGIN });
                    let line = line.ok_or_else(closed)?.map_err(passing)?;
                    match Message::read(&line, &session.extranonce).map_err(passing)? {
                        Message::Reconnect(params) => {
                            if let Some(redirect) = self.redirect_to_follow(&params, route) {
                                return Ok(redirect);
                            }
                        }
                        message => self.hear(message, &mut session, channel)?,
                    }
                    if session.login.is_some() {
                        give_up = Instant::now() + IDLE_LIMIT;
                    }
                }
                () = sleep_until(give_up) => return Err(passing("it does not answer")),
                () = sleep_until(keep_alive) => {
                    keep_alive = Instant::now() + KEEP_ALIVE;
                    send(lines.get_mut(), id, "keepalived", json!({ "id": session.login })).await?;
                }
                (job, nonce, receipt) = channel.next_solution(), if session.login.is_some() => {
                    let result = Bytes::<64>(hash(&job.puzzle.header, &nonce).to_be_bytes());
                    let share = json!({ "id": session.login, "job_id": job.id, "nonce": nonce, "result": result });
                    send(lines.get_mut(), id, "submit", share).await?;
                    channel.activity.send_modify(Activity::note_share);
                    session.unanswered.truncate(MAX_UNANSWERED_SHARES - 1);
                    session.unanswered.push_front((id, Instant::now(), receipt));
                }
            }
        }
    }

    fn redirect_to_follow(&self, params: &Value, route: &Route) -> Option<Redirect> {
        let Some(redirect) = Redirect::within_host(route.address(), params) else {
            tracing::warn!(
                "The pool asks for a connection to {}. That is no port of its own host, so it is ignored.",
                self.quote(&params.to_string())
            );
            return None;
        };
        if route.has_just_failed(&redirect.address) {
            tracing::warn!(
                "The pool asks for a connection to {}. That has just failed, so it is ignored.",
                redirect.address
            );
            return None;
        }
        Some(redirect)
    }

    fn hear(
        &self,
        message: Message,
        session: &mut Session,
        channel: &mut JobChannel,
    ) -> Result<(), RequestError> {
        match message {
            Message::Job(job) => session.offer(job, channel),
            Message::Reply { id: LOGIN_ID | messages::NO_ID, outcome: Err(Refusal(why)) }
                if session.login.is_none() =>
            {
                let words = self.quote(&why);
                let message = format!("the pool refused the login: {words}. Check your address and password");
                let complaint = Some(Complaint { code: "login".into(), words, reason: None });
                return Err(RequestError {
                    complaint,
                    may_pass: channel.is_relay,
                    ..RequestError::lasting(message)
                });
            }
            Message::Reply { id: LOGIN_ID, outcome: Ok(result) } if session.login.is_none() => {
                session.login = Some(result["id"].clone());
                channel.note_login();
                channel.note_latency(session.began.elapsed());
                tracing::info!("Logged in to the pool at {}.", session.address);
                if !result["job"].is_null() {
                    session.offer(read_job(&result["job"], &session.extranonce).map_err(passing)?, channel);
                }
            }
            Message::Reply { id: messages::NO_ID, outcome: Err(Refusal(why)) } => {
                tracing::warn!("The pool reports an error: {}", self.quote(&why));
            }
            Message::Reply { id, outcome } => match (session.answered(id, channel), outcome) {
                (Some(receipt), Ok(_)) => channel.settle(
                    receipt,
                    ShareOutcome::Accepted { forwarded: true, token: None },
                    "The pool accepted a share.",
                ),
                (Some(receipt), Err(Refusal(why))) => {
                    channel.settle(
                        receipt,
                        outcome_of_refusal(&why),
                        &format!("The pool refused a share: {}", self.quote(&why)),
                    );
                }
                // Whatever a keep-alive's reply says, it shows that the pool is there.
                (None, _) => {}
            },
            Message::Reconnect(_) | Message::Other => {}
        }
        Ok(())
    }

    fn quote(&self, text: &str) -> String {
        scrubbed(text, self.password.as_ref())
    }
}

struct Session {
    /// After a redirect, this is not the pool's own.
    address: Address,
    /// The id that the pool gave at login, to be sent back as it came.
    login: Option<Value>,
    /// A job that has none keeps the last one's.
    extranonce: Vec<u8>,
    /// The request ids of shares and when they were sent, newest first.
    unanswered: VecDeque<(u64, Instant, Receipt)>,
    began: Instant,
}

impl Drop for Session {
    fn drop(&mut self) {
        // A relay does not listen.
        self.unanswered.drain(..).for_each(|(.., receipt)| _ = receipt.send(ShareOutcome::Unanswered));
    }
}

impl Session {
    fn offer(&mut self, job: UpstreamJob, channel: &mut JobChannel) {
        self.extranonce.clone_from(&job.puzzle.extranonce);
        channel.offer(job);
    }

    fn answered(&mut self, id: u64, channel: &JobChannel) -> Option<Receipt> {
        let index = self.unanswered.iter().rposition(|&(unanswered, ..)| unanswered == id)?;
        let (_, sent, receipt) = self.unanswered.remove(index)?;
        channel.note_latency(sent.elapsed());
        Some(receipt)
    }
}

/// Pools have no code for a share that came too late, only words.
fn outcome_of_refusal(why: &str) -> ShareOutcome {
    let why = why.to_lowercase();
    let has_expired =
        why.contains("expired") && ["block", "share", "work "].iter().any(|it| why.contains(it));
    if why.contains("stale") || why.contains("job") || has_expired {
        ShareOutcome::Stale
    } else {
        ShareOutcome::Refused
    }
}

async fn send(
    stream: &mut (impl AsyncWrite + Unpin),
    id: u64,
    method: &str,
    params: Value,
) -> Result<(), RequestError> {
    let line = format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
    let write = async {
        stream.write_all(line.as_bytes()).await?;
        stream.flush().await
    };
    in_time("sending", write).await?.map_err(passing)
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, BufReader, duplex};

    use super::*;

    /// How long the client stays with a pool that gives its first requests these results, and then is silent.
    async fn time_connected(results: &[Value]) -> Duration {
        let address = "localhost:1".parse().unwrap();
        let pool =
            Pool { address, transport: Transport::Tcp, user: "me".into(), password: None, proxy: None };
        let (mut channel, _link) = JobChannel::new(String::new());
        let (near, far) = duplex(4096);
        let mut far = BufReader::new(far).lines();
        let answer = async {
            for (index, result) in results.iter().enumerate() {
                let request: Value = far.next_line().await.unwrap().unwrap().parse().unwrap();
                if index > 0 {
                    assert_eq!(
                        (&request["method"], &request["params"]["id"]),
                        (&json!("keepalived"), &json!("7"))
                    );
                }
                let reply = format!("{}\n", json!({ "id": request["id"], "result": result }));
                far.get_mut().write_all(reply.as_bytes()).await.unwrap();
            }
        };
        let began = Instant::now();
        let route = Route::new(&pool.address);
        let (ended, ()) = tokio::join!(pool.converse(near, &route, &mut channel), answer);
        assert_eq!(ended.err(), Some(passing("it does not answer")));
        began.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn keepalived_keeps_the_connection_and_silence_ends_it() {
        let mut results = vec![json!({ "id": "7", "status": "OK", "job": null })];
        assert_eq!(time_connected(&[]).await, STEP_TIMEOUT);
        assert_eq!(time_connected(&results).await, IDLE_LIMIT);
        results.extend(vec![json!({ "status": "KEEPALIVED" }); 10]);
        assert_eq!(time_connected(&results).await, 10 * KEEP_ALIVE + IDLE_LIMIT);
    }

    #[test]
    fn a_late_share_is_stale_in_any_pools_words() {
        for why in ["Block expired", "Share has expired", "Stale share", "Job not found"] {
            assert!(outcome_of_refusal(why) == ShareOutcome::Stale, "{why}");
        }
        for why in ["Low difficulty share", "Session expired"] {
            assert!(outcome_of_refusal(why) == ShareOutcome::Refused, "{why}");
        }
    }
}
