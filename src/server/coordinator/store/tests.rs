//! Single stories, with the figures that the docs promise. The simulation covers how they combine.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lendwatt_nice::midout::{Counts, Shape};
use lendwatt_nice::wire::{Contributor, Witnesses};
use lendwatt_nice::{Span, Tally, reference};

use super::super::answer::Answer;
use super::super::rules::Confirm;
use super::super::stored_field::{MidoutTally, Spot};
use super::*;

/// A server's database, with each member known by a name.
struct Group {
    store: Store,
    mode: FieldMode,
    now: i64,
}

fn caller(name: &str) -> Caller {
    Caller {
        secret: Some(Contributor(name.into())),
        address: "192.0.2.1".into(),
        rate: match name {
            "gpu" => 3e16,
            "cpu" => 3e13,
            _ => 0.0,
        },
    }
}

impl Group {
    fn new(base: u32, field_size: u64) -> Self {
        let mut store = Store::in_memory().unwrap();
        store.random = fastrand::Rng::with_seed(1);
        store.policy = Policy {
            first_base: base.try_into().unwrap(),
            stays: true,
            detailed_field_size: field_size,
            nice_only_field_size: field_size,
            midout_field_size: None,
            confirm: Confirm::Sample,
            has_spare_thread: true,
        };
        Self { store, mode: FieldMode::Detailed, now: 1000 }
    }

    fn claim(&mut self, name: &str) -> Result<(i64, StoredField), NoField> {
        self.store.claim(self.mode, &caller(name), Some(name.into()), self.now).unwrap()
    }

    fn numbers(&mut self, name: &str) -> Option<Range<u128>> {
        self.claim(name).ok().map(|(_, field)| field.range)
    }

    fn send(
        &mut self,
        name: &str,
        (claim, field): &(i64, StoredField),
        answer: fn(&StoredField) -> Answer,
    ) -> Recorded {
        let sender = self.store.sender(&caller(name), name.into());
        let entry = Entry {
            claim: *claim,
            sender,
            version: String::new(),
            answer: answer(field),
            spot: Some(Spot { part: 0, counts: Counts::default() }).filter(|_| field.layout.is_some()),
        };
        let recorded = self.store.record(&entry, field, self.now).unwrap();
        self.do_chores();
        recorded
    }

    /// Gives the last field's start.
    fn work(&mut self, name: &str, fields: u32, answer: fn(&StoredField) -> Answer) -> u128 {
        let work_one = |_| {
            let claim = self.claim(name).unwrap();
            assert_eq!(self.send(name, &claim, answer), Recorded::Kept);
            claim.1.range.start
        };
        (0..fields).map(work_one).fold(0, |_, start| start)
    }

    fn do_chores(&mut self) {
        while self.store.do_chore(self.now).unwrap() {}
        self.store.announce_finished_bases().unwrap();
    }

    /// Gives how many the spare thread has made.
    fn check_all(&mut self, answer: fn(&StoredField) -> Answer) -> usize {
        let check_one = || {
            let (id, field) = self.store.take_own_check(self.now).unwrap()?;
            self.store.record_own_answer(id, &answer(&field), self.now).unwrap();
            self.do_chores();
            Some(())
        };
        std::iter::from_fn(check_one).count()
    }

    fn progress(&self) -> lendwatt_nice::progress::BaseProgress {
        self.store.progress(self.now).unwrap().remove(0)
    }

    fn searched_and_confirmed(&self) -> [u32; 2] {
        [self.progress().searched, self.progress().confirmed].map(|count| count.parse().unwrap())
    }

    fn standings(&self) -> Vec<String> {
        rows(&self.store.db, "SELECT standing FROM submissions ORDER BY id", [], |row| Ok(row.get(0)?))
            .unwrap()
    }

    fn count(&self, rows: &str) -> u32 {
        value(&self.store.db, &format!("SELECT count(*) FROM {rows}"), []).unwrap().unwrap()
    }

    fn has_said(&self, words: &str) -> bool {
        self.store.news.iter().any(|news| format!("{news:?}").contains(words))
    }
}

fn right(field: &StoredField) -> Answer {
    Answer::new(reference::search(&Span::new(field.base, field.range.start, field.size()).unwrap()), None)
}

fn wrong(field: &StoredField) -> Answer {
    let mut answer = right(field);
    *answer.bins.iter_mut().find(|count| **count > 0).unwrap() -= 1;
    answer.bins[0] += 1;
    answer
}

fn tallied(_: &StoredField) -> Answer {
    Answer::new(Tally::default(), Some(Witnesses { definition: 2, count: 7, checksum: 0 }))
}

fn untallied(_: &StoredField) -> Answer {
    Answer::new(Tally::default(), None)
}

#[test]
fn when_nothing_else_is_left_a_held_field_goes_out_again_and_that_wait_doubles() {
    let mut group = Group::new(10, 30);
    assert_eq!(["ada"; 3].map(|name| group.numbers(name)), [Some(47..77), Some(77..100), None]);
    group.now += 10;
    assert_eq!(["ada", "bob", "cy"].map(|name| group.numbers(name)), [Some(47..77), Some(77..100), None]);
    group.now += 19;
    assert_eq!(group.claim("cy"), Err(NoField::Held(group.store.policy.first_base)));
    group.now += 1;
    assert_eq!(group.numbers("cy"), Some(47..77));
}

#[test]
fn the_next_base_begins_while_a_last_field_is_held_and_that_field_is_not_forgotten() {
    for (mode, next) in [(FieldMode::Detailed, 15), (FieldMode::NiceOnly, 17)] {
        let mut group = Group { mode, ..Group::new(14, 1 << 20) };
        group.store.policy.stays = false;
        let bases = [0, 0, 60].map(|seconds| {
            group.now += seconds;
            group.claim("ada").unwrap().1.base.get()
        });
        assert_eq!(bases, [14, next, 14]);
    }
}

#[test]
fn a_reopened_field_of_an_earlier_base_goes_out_again_when_its_claim_is_lost() {
    let mut group = Group::new(10, 30);
    group.work("eve", 2, wrong);
    group.store.policy.first_base = 40.try_into().unwrap();
    assert_eq!(group.check_all(right), 1);
    for _ in 0..2 {
        assert_eq!(group.numbers("ada"), Some(77..100));
        group.now += 60;
    }
}

#[test]
fn a_new_members_first_results_are_searched_again_and_then_one_in_twenty() {
    let mut group = Group::new(40, 1);
    group.work("ada", 5, right);
    assert_eq!(group.check_all(right), 5);
    let mut checks = 0;
    for _ in 0..50 {
        group.work("ada", 20, right);
        checks += group.check_all(right);
    }
    assert!((30..75).contains(&checks), "{checks}");
}

#[test]
fn checks_do_not_pile_up_behind_a_member_whom_no_one_can_keep_up_with() {
    let mut group = Group::new(40, 1);
    for second in 0..600 {
        group.now += 1;
        if second % 200 == 0 {
            group.claim("slow").unwrap();
        }
        group.work("fast", 1, right);
        assert!(group.count("checks") <= 8);
    }
    assert!(group.count("submissions WHERE standing = 'repeated'") > 0);
}

#[test]
fn a_lone_members_own_searches_catch_their_fault_and_end_the_base() {
    let mut group = Group::new(10, 100);
    group.store.policy.has_spare_thread = false;
    group.work("ada", 1, wrong);
    group.work("ada", 2, right);
    assert_eq!(group.standings(), ["wrong", "repeated", "repeated"]);
    assert_eq!(group.progress().bins.unwrap().join(","), "0,0,0,4,5,15,20,7,1,1");
    assert!(
        group.has_said("Base 10 is finished, in the detailed mode. A second search has confirmed 0% of it.")
    );
}

/// Has the server search the field of this result.
fn audit(group: &mut Group, result: i64) {
    let id =
        value(&group.store.db, "SELECT field_id FROM submissions WHERE id = ?1", [result]).unwrap().unwrap();
    group.store.record_own_answer(id, &right(&group.store.field(id).unwrap()), group.now).unwrap();
    group.do_chores();
}

#[test]
fn a_wrong_result_voids_those_since_the_last_confirmed_one_and_a_second_voids_the_rest() {
    let mut group = Group::new(40, 1);
    for (fields, answer) in [(49, right as fn(&_) -> _), (1, wrong), (140, right), (1, wrong), (9, right)] {
        group.work("ada", fields, answer);
    }
    group.store.db.execute_batch("DELETE FROM checks").unwrap();
    audit(&mut group, 180);
    audit(&mut group, 191);
    assert_eq!(group.count("submissions WHERE standing IN ('void', 'wrong')"), 20);
    assert_eq!(group.count("submissions WHERE standing IN ('void', 'wrong') AND id <= 180"), 0);
    assert!((14..=16).contains(&group.count("checks")));

    audit(&mut group, 50);
    assert_eq!(group.count("submissions WHERE standing NOT IN ('void', 'wrong')"), 1);
    // The server's own answers stand for the two wrong ones.
    assert_eq!(group.searched_and_confirmed(), [3, 3]);
}

#[test]
fn a_member_who_is_wrong_again_and_again_is_slowed_down() {
    let mut group = Group::new(40, 1);
    for _ in 0..3 {
        group.work("eve", 1, wrong);
        group.check_all(right);
    }
    assert_eq!(group.claim("eve"), Err(NoField::Slowed(10)));
    group.now += 10;
    assert!(group.claim("eve").is_ok() && group.claim("ada").is_ok());
}

#[test]
fn a_long_record_of_right_results_does_not_spare_a_member_who_is_now_always_wrong() {
    let mut group = Group::new(40, 1);
    group.work("eve", 300, right);
    group.check_all(right);
    let mut sent = 0;
    while let Ok(claim) = group.claim("eve") {
        group.send("eve", &claim, wrong);
        group.check_all(right);
        sent += 1;
        assert!(sent < 200);
    }
    assert_eq!(group.count("submissions WHERE standing = 'wrong'"), 3);
}

#[test]
fn a_slow_spare_thread_goes_on_with_a_field_that_members_have_settled_by_a_vote() {
    let mut group = Group::new(10, 100);
    group.work("ada", 1, right);
    group.work("eve", 1, wrong);
    let (id, _) = group.store.take_own_check(group.now).unwrap().unwrap();
    group.now += 300;
    group.work("mal", 1, wrong);
    assert_eq!(group.standings(), ["wrong", "confirmed", "confirmed"]);
    assert!(group.store.is_own_check_wanted(id).unwrap() && group.numbers("bob").is_none());
    assert_eq!(group.check_all(right), 1);
    assert_eq!(group.standings(), ["confirmed", "wrong", "wrong"]);
}

#[test]
fn the_servers_search_clears_a_member_whom_others_have_outvoted() {
    let mut group = Group::new(10, 100);
    group.store.policy.has_spare_thread = false;
    group.work("ada", 1, right);
    group.work("eve", 1, wrong);
    group.work("mal", 1, wrong);
    assert_eq!(group.standings(), ["wrong", "confirmed", "confirmed"]);
    audit(&mut group, 1);
    assert_eq!(group.standings(), ["confirmed", "wrong", "wrong"]);
    let leaders = serde_json::to_string(&group.store.leaders(&Ranking::default()).unwrap()).unwrap();
    assert_eq!(leaders, r#"[{"rank":1,"username":"ada","fields":1,"numbers":"53"}]"#);
}

#[test]
fn members_leave_a_disagreement_to_the_spare_thread_for_five_minutes() {
    let mut group = Group::new(10, 100);
    group.work("ada", 1, right);
    group.work("eve", 1, wrong);
    assert_eq!(group.numbers("mal"), None);
    group.now += 300;
    assert_eq!(group.numbers("mal"), Some(47..100));
}

#[test]
fn a_result_with_no_tally_earns_credit_and_finishes_its_field_only_if_everyone_is_trusted() {
    let mut group = Group { mode: FieldMode::NiceOnly, ..Group::new(20, 60_000) };
    group.work("idle", 2, untallied);
    assert_eq!((group.numbers("idle"), group.count("totals WHERE fields = 2")), (None, 1));
    group.work("ada", 1, tallied);
    assert_eq!(group.searched_and_confirmed(), [60_000, 0]);
    for later in [0, 5] {
        group.store.note_waits(group.now + later).unwrap();
    }
    assert!(group.has_said("Base 20 waits, in the niceonly mode, for fields whose results had no tally"));

    group.store.adopt_policy(Policy { confirm: Confirm::None, ..group.store.policy }).unwrap();
    group.do_chores();
    assert!(group.progress().finished);
}

#[test]
fn a_ban_hides_a_name_and_withholds_its_results_until_it_is_lifted() {
    let mut group = Group::new(10, 2);
    group.work("eve", 20, right);
    let in_hand = group.claim("eve").unwrap();
    assert_eq!(group.store.ban("eve", group.now).unwrap(), Some(20));
    assert_eq!(
        (group.claim("eve"), group.send("eve", &in_hand, right)),
        (Err(NoField::Banned), Recorded::Banned)
    );
    let store = &group.store;
    let public =
        (group.progress(), store.results_after(0).unwrap(), store.leaders(&Ranking::default()).unwrap());
    let public = serde_json::to_string(&public).unwrap();
    assert!(public.contains("\"69\"") && !public.contains("eve"), "{public}");
    assert_eq!(group.check_all(right), 20);

    assert_eq!(group.store.unban("eve", group.now).unwrap(), Some(1));
    assert_eq!((group.standings().len(), group.send("eve", &in_hand, right)), (21, Recorded::Kept));
    assert_eq!(group.standings().len(), 21);
}

#[test]
fn a_lie_that_its_banned_sender_had_repeated_is_searched_again() {
    let mut group = Group::new(10, 100);
    group.store.policy.has_spare_thread = false;
    group.work("eve", 2, wrong);
    assert_eq!(group.store.ban("eve", group.now).unwrap(), Some(1));
    group.do_chores();
    group.work("ada", 1, right);
    assert!(group.has_said("Results disagree") && !group.progress().finished);
}

#[test]
fn a_base_that_an_unban_finishes_is_left_for_the_server_to_announce() {
    let mut group = Group::new(10, 100);
    group.store.policy.confirm = Confirm::None;
    let in_hand = group.claim("eve").unwrap();
    group.store.ban("eve", group.now).unwrap();
    group.send("eve", &in_hand, right);
    group.store.unban("eve", group.now).unwrap();
    assert_eq!(group.store.unannounced_ends().unwrap(), [(group.mode, in_hand.1.base)]);
}

#[test]
fn a_member_is_active_from_their_claim_and_there_is_a_rate_only_while_someone_works() {
    let mut group = Group::new(20, 10);
    group.store.policy.confirm = Confirm::None;
    let mut in_hand = group.claim("ada").unwrap();
    assert_eq!(group.progress().active, ["ada"]);
    for _ in 0..150 {
        group.now += 5;
        group.send("ada", &in_hand, right);
        in_hand = group.claim("ada").unwrap();
    }
    let progress = group.progress();
    let left = progress.size.parse::<f64>().unwrap() - 1500.0;
    assert_eq!((progress.rate, progress.seconds_left), (2.0, Some(left / 2.0)));
    // They may have stopped with a field in hand.
    let rates = [20, 21].map(|silence| group.store.progress(group.now + silence).unwrap()[0].rate > 0.0);
    assert_eq!(rates, [true, false]);
    group.send("ada", &in_hand, right);
    group.now += 3;
    assert_eq!((group.progress().rate, group.progress().seconds_left), (0.0, None));
    group.now += 600;
    assert!(group.progress().active.is_empty());
}

#[test]
fn a_new_database_knows_no_claim_of_an_older_one() {
    let (old_claim, field) = Group::new(10, 1).claim("ada").unwrap();

    let mut newer = Group::new(10, 1);
    newer.claim("ada").unwrap();
    assert_eq!(newer.store.claimed_field(old_claim, Some(field)).unwrap(), None);
}

/// `./x bench penalty` times the same with a million.
#[test]
fn many_results_add_no_step_to_a_request_or_to_a_batch_of_a_penalty() {
    let steps_after = |results: u32| {
        let mut group = Group::new(50, 1);
        group.work("ada", 1, right);
        let fill = format!(
            "WITH RECURSIVE n(i) AS (VALUES (2) UNION ALL SELECT i + 1 FROM n WHERE i < {results})
                INSERT INTO fields (mode, base, start, size, result_id, is_searched)
                SELECT 'detailed', 50, 30000000000000000 + i, 1, i, 1 FROM n;
             INSERT INTO claims (id, field_id, claimed_at) SELECT id, id, 0 FROM fields WHERE id > 1;
             INSERT INTO submissions (claim_id, field_id, username, client_version, contributor, bins, numbers, submitted_at)
                SELECT fields.id, fields.id, 'ada', '', contributor, '[1]', '[]', 0 FROM fields, checks WHERE fields.id > 1;
             INSERT INTO checks SELECT id, 'detailed', 50, need, queue, contributor, 1, 1000, 1000, 1000, 0
                FROM fields, checks WHERE id % 5 = 0;
             INSERT INTO finds SELECT mode, base, start, 46, 'ada', 0 FROM fields WHERE id <= 10 OR id % 100 = 0"
        );
        group.store.db.execute_batch(&fill).unwrap();
        let steps = Arc::new(AtomicU64::new(0));
        let counter = steps.clone();
        group.store.db.progress_handler(1, Some(move || counter.fetch_add(1, Relaxed) == u64::MAX)).unwrap();
        group.work("ada", 1, right);
        group.work("bob", 1, right);
        let (id, field) = group.store.take_own_check(group.now).unwrap().unwrap();
        group.store.record_own_answer(id, &right(&field), group.now).unwrap();
        assert!(group.store.do_chore(group.now).unwrap() && group.store.has_chores().unwrap());
        group.store.note_waits(group.now).unwrap();
        group.progress();
        steps.load(Relaxed)
    };
    let few = steps_after(500);
    let many = steps_after(100_000);
    assert!(few > 0 && many.abs_diff(few) < few / 10, "{few} and {many}");
}

fn counted(_: &StoredField) -> Answer {
    let midout = Some(MidoutTally { shape: Shape::new(4, 10), survivors: 0, checked: 0 });
    Answer { midout, ..Answer::new(Tally::default(), None) }
}

#[test]
fn a_midout_field_suits_its_claimant_and_a_slow_one_is_spared_a_quick_ones() {
    let mut group = Group { mode: FieldMode::Midout, ..Group::new(64, 1000) };
    group.work("gpu", 1, counted);
    assert_eq!(["ada", "gpu"].map(|name| group.numbers(name)), [Some(2048..2049), Some(2049..4097)]);
    group.now += 3600;
    assert_eq!(["ada", "ada"].map(|name| group.numbers(name)), [Some(2048..2049), Some(4097..4098)]);

    let mut group = Group { mode: FieldMode::Midout, ..Group::new(50, 1000) };
    assert_eq!(group.claim("ada"), Err(NoField::OnlyConsecutive));
}

#[test]
fn a_gpus_midout_field_has_fewer_slices_where_they_take_longer() {
    for (base, slices) in [(57, 2048), (62, 363), (68, 180)] {
        let mut group = Group { mode: FieldMode::Midout, ..Group::new(base, 1000) };
        assert_eq!(group.numbers("gpu"), Some(0..slices), "base {base}");
    }
}

#[test]
fn what_a_gpu_has_left_undone_goes_to_a_slow_member_in_the_end_but_never_to_a_newcomer() {
    let mut group = Group { mode: FieldMode::Midout, ..Group::new(57, 1000) };
    group.store.policy.stays = false;
    group.store.policy.midout_field_size = Some(10u64.pow(19));
    let base_for = |group: &mut Group, name| group.claim(name).unwrap().1.base.get();
    assert_eq!([(); 6].map(|()| base_for(&mut group, "gpu")), [57; 6]);
    group.store.policy.midout_field_size = None;
    group.now += 600;
    assert_eq!(base_for(&mut group, "cpu"), 58);
    group.now += 3600;
    assert_eq!(["ada", "cpu"].map(|name| base_for(&mut group, name)), [58, 57]);

    let mut group = Group { mode: FieldMode::Midout, ..Group::new(64, 1000) };
    group.store.policy.has_spare_thread = false;
    group.work("gpu", 1, counted);
    let is_given_the_check = |group: &mut Group, name| group.numbers(name) == Some(0..2048);
    group.now += 600;
    assert!(!is_given_the_check(&mut group, "cpu"));
    group.now += 3600;
    assert_eq!(["ada", "cpu"].map(|name| is_given_the_check(&mut group, name)), [false, true]);
}

#[test]
fn one_part_passes_a_midout_result_or_shows_it_wrong() {
    let mut group = Group { mode: FieldMode::Midout, ..Group::new(64, 1000) };
    group.work("gpu", 3, counted);
    for survivors in [0, 1] {
        let (id, _) = group.store.take_own_check(group.now).unwrap().unwrap();
        let (result, _) = group.store.spot_to_check(id).unwrap().unwrap();
        let counts = Counts { survivors, ..Counts::default() };
        group
            .store
            .record_spot_check(result, counts, &Answer::new(Tally::default(), None), group.now)
            .unwrap();
        group.do_chores();
    }
    assert_eq!(group.standings(), ["repeated", "wrong", "void"]);
    assert_eq!(
        (group.numbers("gpu"), group.progress().searched),
        (Some(2048..4096), (1u64 << 56).to_string())
    );
}

#[test]
fn a_base_is_finished_by_one_whole_cover_and_never_by_parts_of_two() {
    let mut group = Group { mode: FieldMode::NiceOnly, ..Group::new(58, 10u64.pow(18)) };
    group.store.policy.midout_field_size = Some(10u64.pow(19));
    group.store.policy.confirm = Confirm::None;
    group.work("older client", 20, tallied);
    group.mode = FieldMode::Midout;
    group.work("ada", 9, counted);
    assert!(!group.progress().finished);
    group.work("ada", 1, counted);

    let progress = group.progress();
    let mut exported = 0;
    let add = |record: FieldRecord| {
        exported += record.result.result.field.size.parse::<u128>()?;
        Ok(())
    };
    group.store.for_each_field(add).unwrap();
    assert!(progress.finished && progress.searched == progress.size && exported.to_string() == progress.size);
    assert_eq!(group.count("totals WHERE mode = 'niceonly'"), 2);
    group.mode = FieldMode::NiceOnly;
    assert_eq!(group.claim("older client"), Err(NoField::Finished(progress.base)));
}

#[test]
fn a_newer_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Store::open(folder.path(), Inspection::Full);
    open().unwrap().db.pragma_update(None, "user_version", 4).unwrap();
    assert_eq!(
        open().err().unwrap().to_string(),
        "coordinator.sqlite has format version 4, which needs a newer Lendwatt"
    );
}
