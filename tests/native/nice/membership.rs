//! What a session tells one of our own servers about its contributor, and what it does when that is banned.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use lendwatt_client::{Command, Http, NoReply, Request, Response, fingerprint};
use lendwatt_nice::Plan;
use lendwatt_nice::wire::{Claim, Contributor, Submission};

use super::fake_server::FakeServer;
use super::tab::Tab;
use crate::fakes::FakeStore;
use crate::span;

/// Like 0.2.0's server, it reads no header, and so offers a new secret with each claim.
struct Group {
    server: FakeServer,
    is_another_origin: bool,
    /// The name is banned once this many fields have been claimed.
    banned_from: Cell<u128>,
    /// Each claim's URL and headers.
    claims: RefCell<Vec<String>>,
}

impl Group {
    fn new(is_another_origin: bool, banned_from: u128) -> Rc<Self> {
        let server = FakeServer::new(span(50, 62_000_000_000_000_001, 10_000));
        Rc::new(Self {
            server,
            is_another_origin,
            banned_from: banned_from.into(),
            claims: RefCell::default(),
        })
    }
}

#[async_trait(?Send)]
impl Http for Group {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        let is_claim = request.url.contains("/claim/detailed");
        if (is_claim || request.json.is_some()) && self.server.claimed.get() >= self.banned_from.get() {
            let (status, kind) = if is_claim { (403, "forbidden") } else { (422, "unprocessable_entity") };
            let body = format!(r#"{{"error":"{kind}","message":"No.","reason":"banned"}}"#);
            return Ok(Response { status, retry_after: None, body });
        }
        if !is_claim {
            return self.server.send(request).await;
        }
        self.claims.borrow_mut().push(format!("{} {:?}", request.url, request.headers));
        let reply = self.server.send(request).await?;
        let mut claim: Claim = serde_json::from_str(&reply.body).unwrap();
        claim.contributor = Some(Contributor(format!("{:032x}", claim.claim_id)));
        Ok(Response { body: serde_json::to_string(&claim).unwrap(), ..reply })
    }

    fn needs_preflight(&self) -> bool {
        self.is_another_origin
    }
}

#[tokio::test(start_paused = true)]
async fn the_secret_goes_in_a_header_and_a_page_sends_no_header_to_a_server_that_it_does_not_know() {
    let (secret, name) = ("0".repeat(32), r#"("lendwatt-name", "Zo%C3%AB")"#);
    for (is_another_origin, first_headers) in [(false, name), (true, "")] {
        let group = Group::new(is_another_origin, u128::MAX);
        Tab { name: "Zoë", ..Tab::new(group.clone(), &FakeStore::default()) }
            .run(&[(1.0, Command::Finish)])
            .await;
        let claims = group.claims.borrow();
        assert_eq!(claims[0], format!("fake:/claim/detailed [{first_headers}]"));
        assert_eq!(
            claims[2],
            format!(r#"fake:/claim/detailed [("lendwatt-contributor", "{secret}"), {name}]"#)
        );
        for body in group.server.accepted.borrow().iter() {
            let submission: Submission = serde_json::from_str(body).unwrap();
            let field = group.server.field(submission.claim_id);
            assert_eq!(submission.contributor.unwrap().0, secret);
            assert_eq!(submission.claimed.unwrap().range_start, field.numbers().start);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_ban_ends_the_run_and_its_results_outlast_any_ban() {
    let group = Group::new(false, 8);
    let tab = Tab::new(group.clone(), &FakeStore::default());
    for days in [0, 40] {
        let heard = Tab { later: Duration::from_secs(days * 86_400), ..tab.clone() }.run(&[]).await;
        assert!(heard.failures[0].contains("has banned the name “ada”"), "{:?}", heard.failures);
        assert!(heard.statuses.last().unwrap().unsent > 0);
    }
    let claimed = group.server.claimed.get();
    group.banned_from.set(u128::MAX);
    assert!(tab.run(&[(1.0, Command::Finish)]).await.failures.is_empty());
    assert!(group.server.answered().starts_with(&Vec::from_iter(0..claimed)));
}

#[tokio::test(start_paused = true)]
async fn runs_that_begin_together_are_one_member() {
    for (millis, is_damaged) in [(0, false), (30, false), (800, false), (30, true)] {
        let group = Group::new(false, u128::MAX);
        let store = FakeStore::default();
        store.disk.latency.set(Duration::from_millis(millis));
        if is_damaged {
            let key = format!("contributor-{}", fingerprint("fake:"));
            store.disk.records.borrow_mut().insert(key, "{".into());
        }
        let tab = |seed| Tab {
            seed,
            plan: Plan { fields: Some(2), ..Plan::default() },
            ..Tab::new(group.clone(), &store)
        };
        let tabs = [1, 2, 3].map(tab);
        join_all(tabs.iter().map(|tab| tab.run(&[]))).await;
        tab(4).run(&[]).await;

        let secret_in =
            |body: &String| serde_json::from_str::<Submission>(body).unwrap().contributor.unwrap().0;
        let secrets = Vec::from_iter(group.server.accepted.borrow().iter().map(secret_in));
        assert_eq!(secrets, [secrets[0].as_str(); 8], "{millis} ms");
    }
}
