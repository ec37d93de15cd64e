//! How GPUs are listed and picked, and how several devices work together.

use std::time::Duration;

use lendwatt_devices::cards::{CardApi, CardKind, Inventory};
use lendwatt_devices::{Backend, Choice, Tuning};
use lendwatt_engine::Work;
use lendwatt_nice::Span;

use crate::fakes::{FakeGpu, engine, truth};
use crate::span;

fn seen(backend: Backend, name: &str, kind: CardKind, bus: Option<u8>) -> CardApi {
    let bus = bus.map(|bus| format!("0000:{bus:02x}:00.0"));
    CardApi { backend, ordinal: 0, name: name.into(), kind, bus, driver: String::new() }
}

/// Two identical cards, an integrated GPU with two Vulkan drivers, and a software renderer. DX12 gives
/// both twins one address.
fn machine() -> Inventory {
    let twin = |backend, bus| seen(backend, "GeForce RTX 4090", CardKind::Discrete, bus);
    let others = vec![
        seen(Backend::Vulkan, "llvmpipe", CardKind::Software, None),
        seen(Backend::Vulkan, "Radeon 780M (RADV)", CardKind::Integrated, Some(1)),
        seen(Backend::Vulkan, "Radeon 780M", CardKind::Integrated, Some(1)),
        twin(Backend::Vulkan, Some(0x0a)),
        twin(Backend::Vulkan, Some(0x2b)),
        twin(Backend::Dx12, Some(0x0a)),
        twin(Backend::Dx12, Some(0x0a)),
    ];
    Inventory::new(Ok(vec![twin(Backend::Cuda, Some(0x2b)), twin(Backend::Cuda, Some(0x0a))]), others)
}

#[test]
fn each_gpu_is_listed_once_and_twins_stay_apart() {
    let cards = machine().cards;
    let summary = cards.iter().map(|card| {
        let backends = Vec::from_iter(card.apis.iter().map(|it| it.backend.name()));
        format!("{} {} {}", card.index, card.bus.as_deref().unwrap_or("-"), backends.join(","))
    });
    assert_eq!(
        Vec::from_iter(summary),
        [
            "0 0000:0a:00.0 cuda,vulkan,dx12",
            "1 0000:2b:00.0 cuda,vulkan,dx12",
            "2 0000:01:00.0 vulkan",
            "3 - vulkan"
        ]
    );
}

#[test]
fn twins_that_only_dx12_offers_are_two_cards() {
    let twin = |ordinal| CardApi { ordinal, ..seen(Backend::Dx12, "Arc B580", CardKind::Discrete, Some(3)) };
    let cards = Inventory::new(Ok(vec![]), vec![twin(0), twin(1)]).cards;
    assert_eq!(
        Vec::from_iter(cards.into_iter().map(|card| (card.bus, card.apis))),
        [0, 1].map(|it| (None, vec![twin(it)]))
    );
}

#[test]
fn cards_are_picked_as_asked() {
    let picked = |choice: Choice| -> Result<Vec<Vec<usize>>, String> {
        Ok(choice
            .cards(&machine())
            .map_err(|why| why.to_string())?
            .iter()
            .map(|group| group.iter().map(|it| it.index).collect())
            .collect())
    };
    let usual = Choice::default;
    let naming =
        |names: &[&str]| Choice { devices: names.iter().map(|&name| name.into()).collect(), ..usual() };
    for (choice, groups) in [
        (usual(), vec![vec![0, 1], vec![2]]),
        (Choice { allow_integrated: true, ..usual() }, vec![vec![0, 1, 2]]),
        (Choice { allow_software: true, ..usual() }, vec![vec![0, 1], vec![2], vec![3]]),
        (Choice { backend: Backend::Cuda, most_gpus: Some(1), ..usual() }, vec![vec![0]]),
        (naming(&[" 1\n"]), vec![vec![1]]),
        (naming(&["4090"]), vec![vec![0, 1]]),
        (naming(&["RADEON", "0", "780m"]), vec![vec![0, 2]]),
    ] {
        assert_eq!(picked(choice), Ok(groups));
    }
    for (choice, cause) in [
        (naming(&["7"]), "no GPU matches \"7\" (0 is GeForce RTX 4090, 1 is"),
        (naming(&["0", "arc"]), "no GPU matches \"arc\""),
        (naming(&[""]), "no GPU matches"),
        (naming(&["3"]), "llvmpipe is a software renderer"),
        (Choice { backend: Backend::Cuda, ..naming(&["2"]) }, "is not offered by cuda"),
        (Choice { backend: Backend::Metal, ..usual() }, "no adapter was found"),
    ] {
        let error = picked(choice).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn tuning_is_read_as_typed_and_kept_within_limits() {
    let tuning =
        Tuning { batch_time: Some(Duration::from_millis(30)), flights: Some(2), ..Tuning::default() };
    assert_eq!(" Batch-MS = 3e1, flights=2,\n".parse(), Ok(tuning));
    assert_eq!(
        "batch-ms=5000".parse::<Tuning>().unwrap_err().to_string(),
        "batch-ms: it must be from 1 to 250"
    );
    assert!("speed=9".parse::<Tuning>().unwrap_err().to_string().contains("not one of"));
}

#[tokio::test(start_paused = true)]
async fn gpus_share_a_job_and_their_rates_add_up() {
    let fast = FakeGpu { kernels: vec![("only", 3e5)], ..FakeGpu::new("Fast") };
    let both = || vec![fast.group().into_iter().chain(FakeGpu::new("Slow").group()).collect()];
    let work = span(50, 62_000_000_000_000_000, 400_000);
    assert!(Span::agree(&engine().scan(both(), work).await.unwrap().1, &truth(&work)));

    let report = engine().bench(both(), work, Duration::from_secs(2)).await.unwrap();
    assert!(["Fast + Slow", "Slow + Fast"].contains(&&*report.device.identity.name), "{report:?}");
    assert!((report.rate / 4e5 - 1.0).abs() < 0.02, "{report:?}");
}

#[test]
fn an_amd_cards_sensors_are_read_and_a_missing_one_is_left_out() {
    let card = tempfile::tempdir().unwrap();
    assert_eq!(lendwatt_devices::sensors::from_hwmon(card.path()), None);
    let folder = card.path().join("hwmon/hwmon3");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, value) in [("power1_input", "287000000"), ("temp1_input", "61000"), ("pwm1", "140")] {
        std::fs::write(folder.join(name), format!("{value}\n")).unwrap();
    }
    let readings = lendwatt_engine::SensorReadings {
        watts: Some(287),
        megahertz: None,
        celsius: Some(61),
        fan: Some(55),
    };
    assert_eq!(lendwatt_devices::sensors::from_hwmon(card.path()), Some(readings));
}
