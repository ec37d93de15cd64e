//! What the node and the pool have in common: the current job, orders, and the verification of work.

use std::collections::HashSet;
use std::sync::Mutex;

use ruint::aliases::U512;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// `{"job": {}}` issues a fresh one.
    Job(JobOrder),
    /// Sends this text to every miner, as one frame or line.
    Say(String),
    /// The pool answers valid shares with these fields, once it has printed the event `ready`.
    Answer(Value),
    /// Closes every connection with this reason, forgets the job, and counts ids from 1 again.
    Restart(String),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobOrder {
    id: Option<String>,
    header: Option<String>,
    difficulty: Option<u64>,
    extranonce: Option<String>,
}

#[derive(Clone)]
pub struct Job {
    pub id: String,
    pub header: String,
    pub difficulty: u64,
    pub extranonce: String,
}

impl Job {
    pub fn target(&self) -> U512 {
        U512::MAX / U512::from(self.difficulty)
    }
}

#[derive(Clone)]
pub enum News {
    Job(Job),
    Text(String),
    Close(String),
}

pub struct Chain {
    /// The node's token, and the pool's password.
    pub token: String,
    difficulty: u64,
    news: broadcast::Sender<News>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    job: Option<Job>,
    issued: u64,
    answer: Option<Value>,
    seen: HashSet<[u8; 64]>,
}

impl Chain {
    pub fn new(difficulty: u64) -> Self {
        Self { token: random_hex(), difficulty, news: broadcast::Sender::new(256), state: Mutex::default() }
    }

    pub fn obey(&self, order: Order) {
        let mut state = self.state.lock().unwrap();
        let news = match order {
            Order::Job(order) => {
                state.issued += 1;
                let job = Job {
                    id: order.id.unwrap_or(state.issued.to_string()),
                    header: order.header.unwrap_or_else(random_hex),
                    difficulty: order.difficulty.unwrap_or(self.difficulty),
                    extranonce: order.extranonce.unwrap_or("c0ffee01".into()),
                };
                News::Job(state.job.insert(job).clone())
            }
            Order::Say(text) => News::Text(text),
            Order::Answer(fields) => {
                state.answer = Some(fields);
                return println!("{}", json!({ "event": "ready" }));
            }
            Order::Restart(reason) => {
                *state = State::default();
                News::Close(reason)
            }
        };
        // It is no fault that no miner is connected.
        let _ = self.news.send(news);
    }

    /// The current job, and all that follows it.
    pub fn log_in(&self) -> (Option<Job>, broadcast::Receiver<News>) {
        let state = self.state.lock().unwrap();
        println!("{}", json!({ "event": "login" }));
        (state.job.clone(), self.news.subscribe())
    }

    pub fn answer(&self) -> Option<Value> {
        self.state.lock().unwrap().answer.clone()
    }

    /// Prints the verdict too. A pool's share comes with the hash that the miner claims, and needs the extranonce.
    pub fn judge(&self, job_id: &str, nonce: &str, claimed_hash: Option<&str>) -> Result<(), &'static str> {
        let verdict = self.verify(job_id, nonce, claimed_hash);
        let event = if verdict.is_ok() { "accepted" } else { "refused" };
        println!("{}", json!({ "event": event, "job_id": job_id, "nonce": nonce, "why": verdict.err() }));
        verdict
    }

    fn verify(&self, job_id: &str, nonce: &str, claimed_hash: Option<&str>) -> Result<(), &'static str> {
        let mut state = self.state.lock().unwrap();
        let job = state.job.as_ref().filter(|job| job.id == job_id).ok_or("Invalid job id")?;
        if nonce.len() != 128 || claimed_hash.is_some() && !nonce.starts_with(&job.extranonce) {
            return Err("Invalid nonce");
        }
        let message = const_hex::decode(job.header.clone() + nonce).map_err(|_| "Invalid nonce")?;
        let hash = qp_poseidon_core::hash_squeeze_twice(&message);
        if claimed_hash.is_some_and(|claimed| claimed != const_hex::encode(hash)) {
            return Err("Invalid result");
        }
        if U512::from_be_bytes(hash) >= job.target() {
            return Err("Low difficulty share");
        }
        state.seen.insert(hash).then_some(()).ok_or("Duplicate share")
    }
}

fn random_hex() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).unwrap();
    const_hex::encode(bytes)
}
