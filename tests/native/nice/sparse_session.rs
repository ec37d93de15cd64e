//! The session in the nice-only mode, on stand-in fields whose cost has nothing to do with their size.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use lendwatt_client::Command::{self, Finish, Leave, Stop};
use lendwatt_engine::Work;
use lendwatt_nice::{AcceptedField, Base, Find, Mode, Search, Status};
use serde::{Deserialize, Serialize};

use super::fake_server::FakeServer;
use super::tab::Tab;
use crate::fakes::{FakeGpu, FakeStore, Heard};
use crate::span;

const START: u128 = 96_720_216_587_923_470_200;
const SIZE: u64 = 10u64.pow(15);
/// Pieces, for the fake GPU.
const A_SECOND: u64 = 100_000;
/// The cost of each field, from the first on. Those after them are ruled out.
const COSTS: [u64; 8] = [20 * A_SECOND, 0, 0, 10, 10, 10, 10_800 * A_SECOND, A_SECOND];

#[derive(Clone, Serialize, Deserialize)]
struct Sparse {
    index: usize,
    pieces: Range<u64>,
}

impl Work for Sparse {
    const NAME: &'static str = "sparse";
    type Kind = ();
    type Findings = Vec<Find>;
    type Flaw = lendwatt_nice::Flaw;

    fn kind(&self) {}

    fn size(&self) -> u64 {
        self.pieces.end - self.pieces.start
    }

    fn covered(&self) -> u128 {
        (self.size() * (SIZE / COSTS[self.index])).into()
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        Self { pieces: self.pieces.start + offsets.start..self.pieces.start + offsets.end, ..*self }
    }

    fn merge(total: &mut Vec<Find>, part: &Vec<Find>) {
        total.extend(part);
    }

    fn search_plainly(&self) -> Vec<Find> {
        let has_find = self.index == 0 && self.pieces.contains(&A_SECOND);
        Vec::from_iter(has_find.then_some(Find { number: START + 7, num_uniques: 58 }))
    }

    fn search_with_simd(&self, _: fearless_simd::Level) -> Vec<Find> {
        self.search_plainly()
    }

    fn known_answer_cases((): ()) -> Vec<Self> {
        vec![Self { index: 0, pieces: A_SECOND..A_SECOND + 1 }]
    }

    fn verify(&self, _: &Vec<Find>, _: bool) -> Result<(), Self::Flaw> {
        Ok(())
    }

    fn agree(left: &Vec<Find>, right: &Vec<Find>) -> bool {
        left == right
    }
}

impl Search for Sparse {
    const MODE: Mode = Mode::NiceOnly;

    fn field(_: Base, start: u128, size: u128) -> Result<Self, lendwatt_nice::RangeError> {
        let index = ((start - START) / size) as usize;
        Ok(Self { index, pieces: 0..COSTS.get(index).copied().unwrap_or(0) })
    }

    fn bounds(&self) -> (Base, Range<u128>) {
        let start = START + self.index as u128 * u128::from(SIZE);
        (crate::base(58), start..start + u128::from(SIZE))
    }

    fn listed(findings: &Vec<Find>) -> &[Find] {
        findings
    }
}

impl fmt::Display for Sparse {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "field {}", self.index)
    }
}

fn server_from(index: u128) -> Rc<FakeServer> {
    Rc::new(FakeServer { claimed: index.into(), ..FakeServer::new(span(58, START, SIZE.into())) })
}

async fn run(
    server: &Rc<FakeServer>,
    store: &FakeStore,
    script: &[(f64, Command)],
) -> Heard<Status, AcceptedField> {
    Tab::new(server.clone(), store).run_on(&[FakeGpu::<Sparse>::new("GPU")], script).await
}

#[tokio::test(start_paused = true)]
async fn a_field_is_resumed_and_sent_with_its_finds_and_no_counts() {
    let (server, store) = (server_from(0), FakeStore::default());
    let heard = run(&server, &store, &[(10.1, Leave)]).await;
    assert_eq!(heard.last().nice[0].number, (START + 7).to_string());
    let status = heard.statuses.iter().rfind(|status| status.field.is_some()).unwrap();
    let field = status.field.as_ref().unwrap();
    assert!(
        (field.progress - 0.5).abs() < 0.02 && (field.seconds_left.unwrap() - 10.0).abs() < 0.5,
        "{field:?}"
    );
    assert!((status.overview.rate / 5e13 - 1.0).abs() < 0.02 && status.histogram.is_none());

    let resumed = run(&server, &store, &[(1.0, Finish)]).await;
    assert!(resumed.noticed("Resumed field 0 at ") && !resumed.noticed("At this pace"));
    assert_eq!(resumed.last().overview.lifetime.unwrap().searched, SIZE.into());
    let expected = format!(
        r#"{{"claim_id":0,"username":"ada","client_version":"1","unique_distribution":null,"nice_numbers":[{{"number":{},"num_uniques":58}}]}}"#,
        START + 7
    );
    assert_eq!(*server.accepted.borrow(), [expected]);
    assert_eq!(
        Vec::from_iter(server.requests.borrow().iter().map(|(path, _)| path.clone())),
        ["/claim/niceonly", "/submit"]
    );
}

#[tokio::test(start_paused = true)]
async fn cheap_fields_lead_to_no_hoard_and_a_long_one_to_a_warning() {
    let server = server_from(1);
    let heard = run(&server, &FakeStore::default(), &[(20.0, Stop)]).await;
    assert_eq!((heard.last().accepted, server.claimed.get()), (5, 7));
    assert!(heard.noticed("At this pace a field takes about 3 hours"));
}

#[tokio::test(start_paused = true)]
async fn a_run_of_empty_fields_is_taken_gently() {
    let server = server_from(COSTS.len() as u128);
    let heard = run(&server, &FakeStore::default(), &[(10.0, Finish)]).await;
    let accepted = heard.last().accepted;
    assert!((30..=50).contains(&accepted), "{accepted}");
    assert_eq!(heard.last().searched, u128::from(accepted * SIZE));
}
