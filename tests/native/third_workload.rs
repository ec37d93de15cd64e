//! A whole workload in one file, to show what a new one must supply. It counts the primes in a range.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{
    Client, Command, Event, FailedRequest, Http, NoReply, Outbox, Overview, Request, Response, Run, Stage,
};
use lendwatt_engine::Work;
use serde::{Deserialize, Serialize};

use crate::fakes::{FakeGpu, FakeStore, Heard, engine, listen_to};

const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
struct Primes(Range<u64>);

impl fmt::Display for Primes {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the numbers {:?}", self.0)
    }
}

impl Work for Primes {
    const NAME: &str = "primes";
    const HAS_COUNTS: bool = true;
    type Kind = ();
    type Findings = u64;
    type Flaw = std::convert::Infallible;

    fn kind(&self) {}
    fn size(&self) -> u64 {
        self.0.end - self.0.start
    }
    fn slice(&self, offsets: Range<u64>) -> Self {
        Self(self.0.start + offsets.start..self.0.start + offsets.end)
    }
    fn merge(total: &mut u64, part: &u64) {
        *total += part;
    }
    fn search_plainly(&self) -> u64 {
        self.0.clone().filter(|&n| n > 1 && (2..=n.isqrt()).all(|factor| n % factor != 0)).count() as u64
    }
    fn search_with_simd(&self, _: fearless_simd::Level) -> u64 {
        self.search_plainly()
    }
    fn known_answer_cases((): ()) -> Vec<Self> {
        vec![Self(0..30), Self(90..100)]
    }
    fn verify(&self, _: &u64, _: bool) -> Result<(), Self::Flaw> {
        Ok(())
    }
    fn agree(left: &u64, right: &u64) -> bool {
        left == right
    }
}

/// Resumes or claims one range, searches it, and submits the count.
async fn session(client: &Client, store: &FakeStore, script: &[(f64, Command)]) -> Heard<Overview, u64> {
    listen_to(script, async |commands, emit| {
        let engine = engine::<Primes>();
        let (run, outbox) =
            (Run::new(&engine, commands), Outbox::new(&engine, store, &client.root, "primes"));
        let work = async {
            run.enter(Stage::Working);
            let claim = match outbox.inherit().await.pop().or_else(|| outbox.resume(|()| true)) {
                Some(claim) => claim,
                None => {
                    outbox.add((), run.retry("claim", async || client.get("/claim", TIMEOUT).await).await?)
                }
            };
            if let Some(count) = outbox.result(&claim).await {
                let () = run.retry("submit", async || client.post("/submit", &count, TIMEOUT).await).await?;
                let size = claim.work.size();
                outbox.note_accepted(claim, size.into());
                emit(Event::Accepted(count));
            }
            Ok::<_, FailedRequest>(())
        };
        let status = || Overview { lifetime: outbox.totals(), ..run.overview(Ok("Counting.".into()), false) };
        outbox
            .keep_during(run.conduct(vec![FakeGpu::new("GPU").group()], work, async {}, status, emit))
            .await;
    })
    .await
}

/// It fails the first try of each request.
#[derive(Default)]
struct Server(RefCell<Vec<String>>);

#[async_trait(?Send)]
impl Http for Server {
    async fn send(&self, Request { json, .. }: Request<'_>) -> Result<Response, NoReply> {
        self.0.borrow_mut().push(json.unwrap_or("claim").into());
        let status = if self.0.borrow().len() % 2 == 1 { 503 } else { 200 };
        let body = if json.is_some() { "null" } else { r#"{"start":0,"end":1000000}"# };
        Ok(Response { status, retry_after: None, body: body.into() })
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_retried_resumed_and_counted_with_no_code_of_its_own_for_that() {
    let (server, store) = (Rc::new(Server::default()), FakeStore::default());
    let client = Client { http: server.clone(), root: "fake:".into() };
    assert!(session(&client, &store, &[(5.0, Command::Leave)]).await.results.is_empty());
    let heard = session(&client, &store, &[]).await;
    assert_eq!(*server.0.borrow(), ["claim", "claim", "78498", "78498"]);
    assert_eq!(heard.last().lifetime.map(|it| (it.searched, it.accepted)), Some((1_000_000, 1)));
}
