//! A group's life under seeded schedules, on the real rules and store with a fake clock. `SEED=n` runs one.
//!
//! Each schedule has a stormy part, in which anything may happen, and then a calm one, in which the bases must end.

mod invariants;
mod member;
mod server;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use lendwatt_nice::Base;
use rusqlite::types::Value;

use super::super::rules::{Confirm, Policy};
use super::*;
use member::{Conduct, Member, truth};
use server::Server;

const SCHEDULES: u64 = 1000;
const STORMY_STEPS: usize = 30;
/// A base that gets no further for this long is stuck. It is past every hold and retry.
const STUCK_AFTER: i64 = 2 * 3600;

struct World {
    random: Rng,
    now: i64,
    mode: FieldMode,
    server: Server,
    members: Vec<Member>,
    /// What the spare thread is searching, and when it will be done.
    own_search: Option<(i64, StoredField, i64)>,
    own_search_time: i64,
    /// Every claim that anyone has been told of.
    claims: HashMap<i64, StoredField>,
    /// Those that the server has been sent, and had been when the backup was made.
    finds: Vec<String>,
    finds_in_backup: Vec<String>,
    has_trusted_everyone: bool,
    progressed_at: i64,
    /// How often each thing of note has happened, to show that the schedules reach it.
    seen: BTreeMap<&'static str, u32>,
}

fn base(base: u32) -> Base {
    base.try_into().unwrap()
}

fn any_policy(random: &mut Rng) -> Policy {
    let first = random.choice([10, 10, 12]).unwrap();
    let size = random.choice([9, 14, 27]).unwrap() * if first == 10 { 1 } else { 3 };
    Policy {
        first_base: base(first),
        stays: random.bool(),
        detailed_field_size: size,
        nice_only_field_size: size,
        midout_field_size: None,
        confirm: random.choice([Confirm::None, Confirm::Sample, Confirm::Sample, Confirm::All]).unwrap(),
        has_spare_thread: random.bool(),
    }
}

impl World {
    fn new(seed: u64, template: &Connection) -> Self {
        let mut random = Rng::with_seed(seed);
        let now = super::super::now();
        let policy = any_policy(&mut random);
        let mut members = vec![Member::new(0, Conduct::Honest, true, now, &mut random)];
        for id in 1..random.usize(1..5) {
            let conduct = match id {
                2 if members[1].conduct == Conduct::Colluding => Conduct::Colluding,
                _ => random.choice(Conduct::ALL).unwrap(),
            };
            members.push(Member::new(id, conduct, random.u8(..4) > 0, now, &mut random));
        }
        if members.len() == 1 && random.bool() {
            members[0].conduct = Conduct::FaultyOnce;
        }
        Self {
            now,
            mode: random.choice([FieldMode::Detailed, FieldMode::NiceOnly]).unwrap(),
            server: Server::new(template, policy, random.fork()),
            members,
            own_search: None,
            own_search_time: random.choice([0, 0, 40, 900]).unwrap(),
            claims: HashMap::new(),
            finds: Vec::new(),
            finds_in_backup: Vec::new(),
            has_trusted_everyone: policy.confirm == Confirm::None,
            progressed_at: now,
            seen: BTreeMap::new(),
            random,
        }
    }

    fn note(&mut self, what: &'static str) {
        *self.seen.entry(what).or_default() += 1;
    }

    fn store(&mut self) -> &mut Store {
        &mut self.server.store
    }

    fn live(&mut self) {
        for _ in 0..STORMY_STEPS {
            self.step();
            self.disturb();
        }
        self.calm_down();
        self.check_the_end();
    }

    /// Lets the next member act, after all that the server does by itself until then.
    fn step(&mut self) {
        let next = (0..self.members.len()).min_by_key(|&index| self.members[index].due_at).unwrap();
        let due_at = self.members[next].due_at.max(self.now);
        self.run_spare_thread(due_at);
        self.now = due_at;
        self.act(next);
        let now = self.now;
        while self.random.u8(..4) > 0 && self.store().do_chore(now).unwrap() {}
    }

    fn run_spare_thread(&mut self, until: i64) {
        while self.store().policy.has_spare_thread {
            let now = self.now;
            match self.own_search.take() {
                None => match self.store().take_own_check(now).unwrap() {
                    Some((id, field)) => self.own_search = Some((id, field, now + self.own_search_time)),
                    None => return,
                },
                Some((id, ..)) if !self.store().is_own_check_wanted(id).unwrap() => {}
                Some((id, field, done_at)) if done_at <= until => {
                    self.now = done_at;
                    self.progressed_at = done_at;
                    self.store().record_own_answer(id, &truth(&field), done_at).unwrap();
                }
                search => return self.own_search = search,
            }
        }
    }

    fn restart(&mut self, policy: Policy) {
        self.has_trusted_everyone |= policy.confirm == Confirm::None;
        self.own_search = None;
        self.server.restart(policy);
    }

    fn disturb(&mut self) {
        let now = self.now;
        let someone = self.random.usize(..self.members.len());
        let name = self.members[someone].name.clone();
        let policy = self.store().policy;
        match self.random.u8(..100) {
            0..2 => {
                let other = any_policy(&mut self.random);
                self.restart(other);
            }
            2..4 => {
                // Killed before the write, so no one hears of it.
                let (mode, caller) = (self.mode, self.members[someone].caller());
                self.store().db.execute_batch("BEGIN").unwrap();
                let _ = self.store().claim(mode, &caller, None, now).unwrap();
                self.store().do_chore(now).unwrap();
                self.store().db.execute_batch("ROLLBACK").unwrap();
                self.restart(policy);
            }
            4..9 if !self.server.has_backup() => {
                self.server.back_up();
                self.finds_in_backup = self.finds.clone();
            }
            4..8 => {
                self.own_search = None;
                self.finds = self.finds_in_backup.clone();
                let keeps_folder = self.random.bool();
                self.server.restore(keeps_folder);
                for member in &mut self.members {
                    member.note_restore(keeps_folder);
                }
            }
            9..11 => drop(self.store().ban(&name, now).unwrap()),
            11..16 => drop(self.store().unban(&name, now).unwrap()),
            16..18 => self.members[someone].name += "'",
            18..22 => self.members[someone].lose_claim(),
            22..24 if someone > 0 => self.members[someone].due_at = i64::MAX,
            24..26 => self.members[someone].due_at = self.members[someone].due_at.saturating_add(4000),
            26 => drop(self.store().release(now).unwrap()),
            _ => {}
        }
    }

    /// The organiser lifts every ban and stays with one base. One honest member remains, and perhaps others.
    fn calm_down(&mut self) {
        let now = self.now;
        let banned =
            rows(&self.store().db, "SELECT username FROM bans", [], |row| Ok(row.get::<_, String>(0)?));
        for name in banned.unwrap() {
            self.store().unban(&name, now).unwrap();
        }
        self.store().policy.stays = true;
        for member in &mut self.members[1..] {
            if self.random.bool() {
                member.due_at = i64::MAX;
            }
        }
        self.progressed_at = now;
        for steps in 0.. {
            assert!(steps < 2000, "the work never ends");
            self.step();
            if self.unfinished_bases().is_empty()
                || self.now - self.progressed_at.max(now + 4000) > STUCK_AFTER
            {
                break;
            }
        }
        let now = self.now;
        while self.store().do_chore(now).unwrap() {}
    }
}

/// For a schedule that has failed.
fn print_tables(db: &Connection) {
    for query in [
        "SELECT id, base, start, size, held_until, retry_at, is_searched, own_answer IS NOT NULL FROM fields",
        "SELECT id, field_id, client_version, standing, contributor, origin, submitted_at FROM submissions LIMIT 100",
        "SELECT * FROM checks",
        "SELECT * FROM contributors",
    ] {
        println!("{query}");
        let cells = |row: &Row| Ok(Vec::from_iter((0..).map_while(|index| row.get::<_, Value>(index).ok())));
        rows(db, query, [], cells).unwrap().iter().for_each(|row| println!("  {row:?}"));
    }
}

#[test]
fn the_coordinator_is_right_under_every_schedule() {
    let chosen = std::env::var("SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let template = server::template();
    let mut seen = BTreeMap::<_, u32>::new();
    let mut failed = Vec::new();
    for seed in chosen.map_or(0..SCHEDULES, |seed| seed..seed + 1) {
        let mut world = World::new(seed, &template);
        if catch_unwind(AssertUnwindSafe(|| world.live())).is_err() {
            failed.push(seed);
        }
        if chosen.is_some() {
            let members =
                Vec::from_iter(world.members.iter().map(|it| (it.conduct, it.keeps_secret, it.due_at)));
            println!("At {}: {:?} {:?} {members:?}", world.now, world.mode, world.server.store.policy);
            print_tables(&world.server.store.db);
        }
        for (what, times) in world.seen {
            *seen.entry(what).or_default() += times;
        }
    }
    println!("{seen:#?}");
    assert!(failed.is_empty(), "these schedules failed: {failed:?}");
    if chosen.is_none() {
        for what in [
            "finished",
            "stuck in a dispute",
            "taken after a restore",
            "banned",
            "slowed",
            "wrong",
            "void",
            "appealed",
        ] {
            assert!(seen.contains_key(what), "no schedule reached: {what}");
        }
    }
}
