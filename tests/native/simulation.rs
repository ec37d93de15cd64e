//! A thousand seeded schedules of faults, on a fake clock. In each, one or two tabs start, run and end
//! several times over, while their GPUs, their storage, the server and the clock misbehave.
//!
//! `SEED=n` runs one schedule alone.

mod gpus;
mod network;
mod sampling;
mod world;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use lendwatt_client::Command;
use lendwatt_engine::Pace;
use tokio::time::{advance, sleep, timeout};

use crate::fakes::{FakeStore, Trouble, on_a_fake_clock};
use crate::nice::tab::Tab;
use network::Link;
use world::World;

const SCHEDULES: u64 = 1000;
const NAMES: [&str; 2] = ["ada", "bob"];

#[test]
fn no_schedule_of_faults_ends_in_a_wrong_submission_or_a_lost_result() {
    if let Ok(seed) = std::env::var("SEED") {
        return drop(on_a_fake_clock(schedule(seed.parse().unwrap())));
    }
    let run = |seed| {
        let outcome = std::panic::catch_unwind(|| on_a_fake_clock(schedule(seed)));
        outcome.unwrap_or_else(|_| panic!("the schedule with SEED={seed} failed"))
    };
    let threads = lendwatt_devices::cores();
    let mut happenings = BTreeMap::<_, u32>::new();
    std::thread::scope(|scope| {
        let share =
            |first| scope.spawn(move || Vec::from_iter((first..SCHEDULES).step_by(threads).flat_map(run)));
        for thread in Vec::from_iter((0..threads as u64).map(share)) {
            for (what, count) in thread.join().unwrap() {
                *happenings.entry(what).or_default() += count;
            }
        }
    });
    println!("{happenings:#?}");
    let kinds = gpus::FAULTS.len() + network::FAULTS.len() + 11;
    assert!(happenings.len() == kinds && happenings.values().all(|&count| count >= 50), "{happenings:#?}");
}

async fn schedule(seed: u64) -> BTreeMap<String, u32> {
    let mut random = Rng::with_seed(seed);
    let world = Rc::new(World::new(&mut random));
    let tabs = join_all((0..random.u32(1..=2)).map(|_| live_and_die(&world, random.fork())));
    tokio::select! {
        biased;
        _ = tabs => {}
        () = spoil_storage(&world, random.fork()) => {}
        () = freeze(&world, random.fork()) => {}
    }

    world.calm_down();
    while NAMES.iter().any(|name| world.has_stored_work_for(name)) {
        let heard = tab(&world, &mut random).0.run(&[(10.0, Command::Finish)]).await;
        assert!(heard.failures.is_empty() && heard.last().accepted > 0, "{:?}", heard.last());
    }
    world.assert_nothing_is_lost().await;
    world.assert_totals_are_exact();
    world.happenings.take()
}

fn tab(world: &Rc<World>, random: &mut Rng) -> (Tab, Rc<Link>) {
    let store = FakeStore { disk: world.store.disk.clone(), ..FakeStore::default() };
    let link = Rc::new(Link::new(world.clone(), store.clone(), random.fork()));
    let tab =
        Tab { gpus: vec![gpus::sound("CPU", 200.0)], seed: random.u64(..), ..Tab::new(link.clone(), &store) };
    (tab, link)
}

async fn live_and_die(world: &Rc<World>, mut random: Rng) {
    for _ in 0..random.u32(1..=3) {
        sleep(Duration::from_millis(random.u64(..2000))).await;
        let (mut tab, link) = tab(world, &mut random);
        tab.name = NAMES[usize::from(random.u8(..8) == 0)];
        tab.pace = Pace { intensity: [100, 100, 50][random.usize(..3)], threads: None };
        tab.gpus.insert(0, gpus::unreliable(world, &mut random));

        let lifetime = random.f64() * 25.0;
        let ending =
            [None, None, Some(Command::Leave), Some(Command::Stop), Some(Command::Finish)][random.usize(..5)];
        let mut script = Vec::new();
        if random.u8(..4) == 0 {
            script.extend([(lifetime / 4.0, Command::Pause), (lifetime / 4.0, Command::Run)]);
        }
        script.extend(ending.map(|command| (lifetime, command)));
        world.note(ending.map_or("run: Crash".into(), |command| format!("run: {command:?}")));

        let patience =
            if ending.is_some() { Duration::from_secs(3500) } else { Duration::from_secs_f64(lifetime) };
        match (timeout(patience, tab.run(&script)).await, ending) {
            // A gateway's page on first contact looks like a wrong address, which ends the run.
            (Ok(heard), Some(Command::Stop | Command::Finish)) => {
                assert!(heard.last().unsent == 0 || heard.last().accepted == 0)
            }
            (Err(_), Some(_)) => panic!("the run did not end"),
            _ => {}
        }
        link.note_end(ending.is_none());
    }
}

async fn spoil_storage(world: &World, mut random: Rng) {
    if random.u8(..4) == 0 {
        sleep(Duration::from_millis(random.u64(..15_000))).await;
        let trouble = [Trouble::Full, Trouble::Forbidden, Trouble::Silent][random.usize(..3)];
        world.note(format!("storage: {trouble:?}"));
        world.store.disk.trouble.set(Some(trouble));
        sleep(Duration::from_millis(random.u64(..20_000))).await;
        world.store.disk.trouble.set(None);
    }
    std::future::pending().await
}

async fn freeze(world: &World, mut random: Rng) {
    if random.u8(..3) == 0 {
        sleep(Duration::from_millis(random.u64(..15_000))).await;
        let jump = Duration::from_secs(random.u64(2..600));
        world.note("clock: Jump".into());
        world.frozen_for.set(jump);
        advance(jump).await;
    }
    std::future::pending().await
}
