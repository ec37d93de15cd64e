//! Two engines that take turns at the same devices.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join;
use lendwatt_devices::cards::{CardApi, CardKind};
use lendwatt_devices::{Backend, OpenGpus};
use lendwatt_engine::{Engine, Work};
use lendwatt_nice::Span;
use tokio::time::sleep;

use crate::fakes::{FakeGpu, engine, shift_counts, truth};
use crate::span;

const START: u128 = 2_000_000_000_000;

/// Each has its card first, and then a spare.
async fn with_partners(cards: [&FakeGpu; 2], task: impl AsyncFnOnce(&Engine<Span>, &Engine<Span>)) {
    let first = engine();
    let second = first.new_partner();
    let [of_first, of_second] = cards.map(|card| vec![card.group(), FakeGpu::new("Spare").group()]);
    let both = second.drive(of_second, task(&first, &second));
    first.drive(of_first, both).await.unwrap().unwrap();
}

fn device_name(engine: &Engine<Span>) -> Option<String> {
    engine.read(|state| Some(state.devices.device()?.identity.name))
}

#[tokio::test(start_paused = true)]
async fn a_card_that_gives_one_a_wrong_answer_is_dropped_by_both_with_its_unsent_work() {
    let for_first = FakeGpu::turning_bad(START + 5000, shift_counts);
    let for_second = FakeGpu::new(for_first.name);
    with_partners([&for_first, &for_second], async |first, second| {
        let work = span(40, START, 10_000);
        let unsent = second.add(work);
        unsent.findings().await;
        let busy = for_second.busy();
        assert_eq!(device_name(second).as_deref(), Some(for_first.name));

        first.add(work).findings().await;
        assert!(Span::agree(&unsent.findings().await.unwrap(), &truth(&work)));
        assert_eq!((unsent.attempt(), device_name(second).as_deref()), (1, Some("Spare")));
        assert_eq!((for_second.openings.get(), for_second.busy()), (1, busy));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_card_that_one_loses_is_closed_by_both_before_it_is_opened_again() {
    let [for_first, for_second] = [FakeGpu::new("GPU"), FakeGpu::new("GPU")];
    with_partners([&for_first, &for_second], async |first, second| {
        let work = span(40, START, 10_000);
        let unsent = second.add(work);
        unsent.findings().await;
        first.add(work).findings().await;

        for_first.is_hung.set(true);
        first.add(work).findings().await;
        assert_eq!((for_first.openings.get(), device_name(second)), (2, None));

        second.add(work).findings().await;
        assert_eq!((unsent.attempt(), device_name(second).as_deref()), (0, Some("GPU")));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_card_that_is_fit_for_only_one_is_not_tried_again_by_the_other() {
    let for_first = FakeGpu::new("GPU");
    let for_second = FakeGpu { kernels: vec![("only", 0.0)], ..FakeGpu::new("GPU") };
    with_partners([&for_first, &for_second], async |first, second| {
        let work = span(40, START, 10_000);
        first.add(work).findings().await;
        second.add(work).findings().await;
        let openings = for_second.openings.get();

        sleep(Duration::from_secs(600)).await;
        assert_eq!((for_second.openings.get(), device_name(second).as_deref()), (openings, Some("Spare")));
        assert!(!second.notices().concat().contains("is back"), "{:?}", second.notices());
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_gpu_is_opened_once_for_all_its_users_and_afresh_once_they_have_let_go() {
    let gpus = OpenGpus::default();
    let openings = Cell::new(0);
    let open = async |ordinal| {
        let api = CardApi {
            backend: Backend::Vulkan,
            ordinal,
            name: "Twin".into(),
            kind: CardKind::Discrete,
            bus: None,
            driver: String::new(),
        };
        let opening = async {
            sleep(Duration::from_secs(1)).await;
            openings.update(|count| count + 1);
            Ok(openings.get())
        };
        gpus.share_or_open(&api, opening).await.unwrap()
    };
    let (first, second) = join(open(0), open(0)).await;
    assert_eq!([*first, *second, *open(1).await], [1, 1, 2]);
    drop(first);
    assert_eq!(*open(0).await, 1);
    drop(second);
    assert_eq!(*open(0).await, 3);
}
