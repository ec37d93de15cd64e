//! The three parties: the test node or pool, the relay, and a visitor.

use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use lendwatt_quantus::wire::{
    Assignment, JobRequest, RelayJob, Shares, Verdict, Verdicts, VisitorId, Welcome,
};
use lendwatt_quantus::{Bytes, Nonce, hash};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::server::Served;

/// Only so that a broken test fails and does not hang.
const DEADLINE: Duration = Duration::from_secs(180);

/// A node or a TCP pool, and a relay that has logged in to it.
pub fn connected(arguments: &str) -> (Upstream, Relay) {
    let upstream = Upstream::start(arguments);
    let options = if arguments.starts_with("node") { upstream.as_node() } else { upstream.as_pool("tcp") };
    let relay = Relay::start(&options);
    upstream.expect("login");
    (upstream, relay)
}

/// Files with the node's token and its pin, saved in each way that people do.
pub fn saved_credentials(node: &Upstream, folder: &Path) -> Vec<[PathBuf; 2]> {
    let pairs = Vec::from_iter((0..32).map(|byte| node.pin[2 * byte..][..2].to_uppercase()));
    let saves: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("{text}\n").into(),
        |text| format!("\u{feff}{text} \r\n").into(),
        |text| format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let pins = [node.pin.clone(), pairs.join(":"), format!("sha256 Fingerprint={}", pairs.join(":"))];
    let save_both = |way: usize| {
        [("token", &node.token), ("pin", &pins[way])].map(|(name, text)| {
            let file = folder.join(format!("{name}-{way}"));
            std::fs::write(&file, saves[way](text)).unwrap();
            file
        })
    };
    (0..saves.len()).map(save_both).collect()
}

pub struct Upstream {
    child: Child,
    events: Receiver<Value>,
    pub address: String,
    pub pin: String,
    pub token: String,
}

impl Upstream {
    pub fn start(arguments: &str) -> Self {
        let program =
            Path::new(env!("CARGO_BIN_EXE_lendwatt")).with_file_name("examples").join("test-upstream");
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("a plain `cargo test` builds the test-upstream example");
        let (lines, (sender, events)) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), channel::<Value>());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line.parse().unwrap()))
        });
        let hello = events.recv_timeout(DEADLINE).unwrap();
        let [address, pin, token] =
            ["address", "pin", "token"].map(|key| hello[key].as_str().unwrap().into());
        Self { child, events, address, pin, token }
    }

    pub fn node_flags(&self) -> String {
        let Self { address, pin, token, .. } = self;
        format!("--node-addr {address} --tls-cert-sha256 {pin} --auth-token {token}")
    }

    pub fn pool_flags(&self, transport: &str) -> String {
        format!(
            "--stratum stratum+{transport}://{} --user qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V.1",
            self.address
        )
    }

    pub fn as_node(&self) -> String {
        format!("--payee Ada {}", self.node_flags())
    }

    pub fn as_pool(&self, transport: &str) -> String {
        format!("--payee Ada {}", self.pool_flags(transport))
    }

    #[track_caller]
    pub fn next_event(&self) -> Value {
        self.events.recv_timeout(DEADLINE).unwrap()
    }

    /// Ends it, and gives all that has not been taken.
    pub fn last_events(mut self) -> Vec<Value> {
        self.child.wait().unwrap();
        self.events.iter().collect()
    }

    pub fn order(&self, order: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{order}").unwrap();
    }

    /// Checks the very next event, so it also shows that nothing else happened first.
    #[track_caller]
    pub fn expect(&self, kind: &str) -> Value {
        let event = self.next_event();
        assert_eq!(event["event"], kind, "{event}");
        event
    }

    /// The visitor finds a solution for its job, and that is the next thing to arrive here.
    #[track_caller]
    pub fn expect_solution_from(&self, visitor: &Visitor) -> (Nonce, Value) {
        let nonce = visitor.mine();
        assert_eq!(visitor.send(&[nonce]), [Verdict::Forwarded]);
        let event = self.expect("accepted");
        assert_eq!(event["nonce"], json!(nonce));
        (nonce, event["job_id"].clone())
    }
}

/// Waiting closes its input, which ends it.
impl Drop for Upstream {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

pub struct Relay {
    pub served: Served,
    data: TempDir,
}

impl Relay {
    pub fn start(options: &str) -> Self {
        let data = tempdir().unwrap();
        let log = File::create(data.path().join("log")).unwrap();
        Self { served: Served::logging_to(log.into(), data.path(), options), data }
    }

    pub fn log(&self) -> String {
        read_to_string(self.data.path().join("log")).unwrap()
    }

    #[track_caller]
    pub fn until_logged(&self, text: &str, times: usize) {
        assert!(eventually(|| self.log().matches(text).count() >= times), "no {text:?} in:\n{}", self.log());
    }

    /// Checks that it exits with 1, and says why without the secret.
    #[track_caller]
    pub fn expect_failure(mut self, why: &str, secret: &str) {
        assert!(eventually(|| self.served.0.try_wait().unwrap().is_some()), "still running:\n{}", self.log());
        let log = self.log();
        assert_eq!(self.served.0.wait().unwrap().code(), Some(1), "{log}");
        assert!(log.contains(why) && !log.contains(secret) && !log.contains('\x1b'), "{log}");
    }

    pub fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> T {
        let body = serde_json::to_string(body).unwrap();
        let response = self.served.request("POST", &format!("/quantus/{route}"), &body);
        assert_eq!(response.status(), 200, "{response:?}");
        serde_json::from_str(response.body()).unwrap()
    }

    pub fn join(&self) -> Visitor<'_> {
        let Welcome { visitor, .. } =
            serde_json::from_str(self.served.request("POST", "/quantus/join", "").body()).unwrap();
        let assignment = self.post("job", &json!({ "visitor": visitor }));
        Visitor { relay: self, id: visitor, assignment }
    }

    /// Joins, and waits for a job.
    pub fn worker(&self) -> Visitor<'_> {
        let mut visitor = self.join();
        if visitor.assignment.job.is_none() {
            visitor.next_job();
        }
        visitor
    }
}

#[derive(Clone)]
pub struct Visitor<'a> {
    relay: &'a Relay,
    pub id: VisitorId,
    pub assignment: Assignment,
}

impl Visitor<'_> {
    pub fn job(&self) -> RelayJob {
        self.assignment.job.unwrap()
    }

    pub fn poll(&mut self, rate: f64) -> &Assignment {
        let request = JobRequest { visitor: self.id, after: Some(self.assignment.serial), rate: Some(rate) };
        self.assignment = self.relay.post("job", &request);
        &self.assignment
    }

    pub fn next_job(&mut self) -> RelayJob {
        assert!(eventually(|| self.poll(0.0).job.is_some()), "{}", self.relay.log());
        self.job()
    }

    /// A share that has not been found before.
    pub fn mine(&self) -> Nonce {
        self.find(true)
    }

    pub fn find(&self, is_share: bool) -> Nonce {
        static COUNTER: AtomicU64 = AtomicU64::new(0);
        let (job, mut nonce) = (self.job(), Bytes([0; 64]));
        nonce.0[..24].copy_from_slice(&job.nonce_prefix.0);
        loop {
            nonce.0[56..].copy_from_slice(&COUNTER.fetch_add(1, Ordering::Relaxed).to_be_bytes());
            if job.share_target.is_met_by(hash(&job.header, &nonce)) == is_share {
                return nonce;
            }
        }
    }

    pub fn send(&self, nonces: &[Nonce]) -> Vec<Verdict> {
        let shares = Shares { visitor: self.id, serial: self.assignment.serial, nonces: nonces.into() };
        self.relay.post::<Verdicts>("shares", &shares).verdicts
    }
}

pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while began.elapsed() < DEADLINE {
        if condition() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    false
}
