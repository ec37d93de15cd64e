//! A whole workload, to show what a new one must supply. It counts the primes in a range.

#[path = "../third_workload/primes.rs"]
mod primes;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use lendwatt_client::{
    Client, Command, Event, FailedRequest, Http, NoReply, Outbox, Overview, Request, Response, Run, Stage,
};
use lendwatt_engine::Work;

use crate::fakes::{FakeGpu, FakeStore, Heard, engine, listen_to};
use primes::Primes;

const TIMEOUT: Duration = Duration::from_secs(5);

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

/// The program of `tests/third_workload/`, whose app is the real one.
#[cfg(all(feature = "app", feature = "wgpu"))]
#[test]
fn the_app_runs_it_and_adds_up_its_counts_with_no_code_for_it() {
    use serde_json::{Value, json};

    use crate::contribute::running::Running;
    use crate::relay::rig::eventually;

    let data = tempfile::tempdir().unwrap();
    std::fs::write(data.path().join("index.html"), "<html>").unwrap();
    let program =
        std::path::Path::new(env!("CARGO_BIN_EXE_lendwatt")).with_file_name("examples").join("test-primes");
    let mut command = std::process::Command::new(program);
    command.args(["app", "--json", "--no-open", "--no-tray", "--site"]).arg(data.path());
    let app = Running::spawn(&mut command, Some(data.path()));
    assert!(eventually(|| app.output().ends_with('\n')), "{}", app.log());
    let announced: Value = app.output().parse().unwrap();
    let (root, key) = announced["url"].as_str().unwrap().split_once("/#").unwrap();
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).max_idle_connections(0).build());
    let ask = |method: &str, path: &str, body: Value| {
        let request = ureq::http::Request::builder().method(method).uri(format!("{root}{path}"));
        let request = request
            .header("authorization", format!("Bearer {key}"))
            .header("content-type", "application/json");
        let reply = agent
            .run(request.body(if body.is_null() { String::new() } else { body.to_string() }).unwrap())
            .unwrap()
            .body_mut()
            .read_to_string();
        reply.unwrap().parse().unwrap_or(Value::Null)
    };
    let until = |is_wanted: &dyn Fn(&Value) -> bool| {
        let mut status = Value::Null;
        let look = || {
            status = ask("GET", "/run/status", Value::Null);
            is_wanted(&status)
        };
        assert!(eventually(look), "{status}\n{}", app.log());
        status
    };

    let settings =
        json!({ "backend": "cpu", "priority": "normal", "pause-on-battery": false, "passphrase": "hush" });
    ask("PATCH", "/app/settings", json!({ "primes": settings }));
    assert_eq!(ask("GET", "/app/settings", Value::Null)["primes"]["passphrase"], true);
    ask("POST", "/app/start/primes", Value::Null);
    until(&|status| status["rounds"].as_u64() > Some(1));
    ask("PATCH", "/app/settings", json!({ "primes": { "below": 100 } }));
    let changed = until(&|status| status["below"] == 100);
    until(&|status| status["rounds"].as_u64() > changed["rounds"].as_u64());
    ask("POST", "/run/finish", Value::Null);
    let last = until(&|status| status["run"] == "stopped");

    let state = ask("GET", "/app/state?results=0", Value::Null);
    let rounds = Vec::from_iter(
        state["results"].as_array().unwrap().iter().map(|round| round["primes"].as_u64().unwrap()),
    );
    let primes: u64 = rounds.iter().sum();
    assert_eq!((rounds.first(), rounds.last()), (Some(&168), Some(&25)));
    assert_eq!((&last["rounds"], &last["primes"]), (&json!(rounds.len()), &json!(primes)));
    assert_eq!(last["figures"], json!([format!("{primes} primes")]));
    ask("POST", "/run/leave", Value::Null);
    app.exits_with(0).has_logged("There are 168 primes.");
}
