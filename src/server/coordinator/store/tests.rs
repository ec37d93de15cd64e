use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lendwatt_nice::wire::Witnesses;
use lendwatt_nice::{Span, Tally, reference};

use super::super::answer::Answer;
use super::*;

/// A server's database, with each member known by a number.
struct Group {
    store: Store,
    course: Course,
    mode: Mode,
    now: i64,
}

impl Group {
    fn new(base: u32, field_size: u64) -> Self {
        let mut store = Store::in_memory().unwrap();
        store.random = fastrand::Rng::with_seed(1);
        let course = Course { first: base.try_into().unwrap(), stays: true, field_size: Some(field_size) };
        Self { store, course, mode: Mode::Detailed, now: 1000 }
    }

    fn claim(&mut self, member: i64) -> Result<(i64, StoredField), NoField> {
        let caller = Caller { contributor: member, is_known: true, origin: 0 };
        self.store.claim(self.mode, self.course, caller, self.now).unwrap()
    }

    fn numbers(&mut self, member: i64) -> Option<Range<u128>> {
        self.claim(member).ok().map(|(_, field)| field.numbers)
    }

    fn send(&mut self, member: i64, name: &str, claim: i64, answer: Answer) -> Recorded {
        let entry = Entry { claim, username: name, version: "", contributor: member, origin: 0, answer };
        self.store.record(&entry, self.now).unwrap()
    }

    /// Gives the field's start.
    fn work(&mut self, member: i64, name: &str, answer: impl Fn(&StoredField) -> Answer) -> u128 {
        let (claim, field) = self.claim(member).unwrap();
        assert_eq!(self.send(member, name, claim, answer(&field)), Recorded::Kept);
        field.numbers.start
    }

    fn check_all(&mut self, answer: impl Fn(&StoredField) -> Answer) {
        while let Some((id, field)) = self.store.take_own_check(self.now).unwrap() {
            self.store.record_own_answer(id, &answer(&field), self.now).unwrap();
        }
    }

    fn searched_and_confirmed(&self) -> [u32; 2] {
        let progress = self.store.progress(self.now).unwrap().remove(0);
        [progress.searched, progress.confirmed].map(|count| count.parse().unwrap())
    }

    fn standings(&self) -> Vec<String> {
        self.store.results_after(0, true).unwrap().into_iter().map(|result| result.standing).collect()
    }

    fn leaders(&self) -> String {
        serde_json::to_string(&self.store.leaders(&Ranking::default()).unwrap()).unwrap()
    }
}

fn right(field: &StoredField) -> Answer {
    Answer::new(reference::search(&Span::new(field.base, field.numbers.start, field.size()).unwrap()), None)
}

fn wrong(field: &StoredField) -> Answer {
    let mut answer = right(field);
    *answer.bins.iter_mut().find(|count| **count > 0).unwrap() -= 1;
    answer.bins[0] += 1;
    answer
}

#[test]
fn when_nothing_else_is_left_the_oldest_held_field_goes_to_someone_else() {
    let mut group = Group::new(10, 30);
    assert_eq!(group.numbers(1), Some(47..77));
    group.now += 1;
    assert_eq!((group.numbers(1), group.numbers(2)), (Some(77..100), None));
    group.now += 10;
    assert_eq!([1, 2, 2, 3].map(|member| group.numbers(member)), [None, Some(47..77), Some(77..100), None]);
    group.now += 19;
    assert_eq!(group.claim(3), Err(NoField::Held(group.course.first)));
    group.now += 3600;
    assert_eq!(group.numbers(2), Some(47..77));
}

#[test]
fn a_new_contributors_first_results_are_searched_again_and_then_one_in_twenty() {
    let mut group = Group::new(40, 1);
    let starts = Vec::from_iter((0..2005).map(|_| group.work(1, "ada", right)));
    assert!(starts.is_sorted_by(|left, right| left + 1 == *right), "no one checks their own work");
    let again = Vec::from_iter(
        std::iter::repeat_with(|| group.work(2, "bob", right)).take_while(|start| starts.contains(start)),
    );
    assert!(again[..5] == starts[..5] && (80..130).contains(&again.len()), "{}", again.len());
    assert_eq!(group.searched_and_confirmed(), [2006, again.len() as u32]);
}

#[test]
fn a_third_search_settles_a_disagreement_and_voids_only_the_wrong_contributor() {
    let mut group = Group::new(40, 10);
    // All three type the same name.
    let first = group.work(1, "ada", wrong);
    (0..2).for_each(|_| _ = group.work(1, "ada", right));
    assert_eq!((group.work(2, "ada", right), group.searched_and_confirmed()), (first, [30, 0]));
    assert_eq!((group.work(3, "ada", right), group.searched_and_confirmed()), (first, [10, 10]));
    assert_eq!(group.standings(), ["void", "void", "void", "confirmed", "confirmed"]);
    assert_eq!(group.leaders(), r#"[{"rank":1,"username":"ada","fields":2,"numbers":"20"}]"#);
    // The voided fields come first, and all that the wrong contributor does now is searched again.
    assert_eq!([1; 3].map(|member| group.work(member, "ada", right) - first), [10, 20, 30]);
    (0..7).for_each(|_| _ = group.work(1, "ada", right));
    group.check_all(right);
    assert_eq!(group.searched_and_confirmed(), [110, 110]);
}

#[test]
fn two_who_agree_do_not_outvote_a_third_while_the_server_can_search() {
    let mut group = Group::new(10, 100);
    group.store.has_spare_thread = true;
    let (late, field) = group.claim(1).unwrap();
    group.now += 10;
    let _ = [2, 3].map(|member| group.work(member, "eve", wrong));
    assert_eq!(group.send(2, "ada", late, wrong(&field)), Recorded::NotTheirs);
    group.send(1, "ada", late, right(&field));
    assert_eq!((group.searched_and_confirmed(), group.numbers(4)), ([53, 0], None));
    group.check_all(right);
    assert_eq!(group.standings(), ["void", "void", "confirmed"]);
    assert_eq!(group.store.progress(0).unwrap()[0].bins.as_ref().unwrap().join(","), "0,0,0,4,5,15,20,7,1,1");
    assert_eq!(group.claim(4), Err(NoField::Finished(group.course.first)));
}

#[test]
fn nice_only_results_are_compared_by_their_witnesses_and_one_with_none_is_never_confirmed() {
    let tallied = |definition, count| {
        move |_: &StoredField| {
            Answer::new(Tally::default(), Some(Witnesses { definition, count, checksum: 0 }))
        }
    };
    let mut group = Group { mode: Mode::NiceOnly, ..Group::new(40, 10) };
    group.work(1, "ada", |_| Answer::new(Tally::default(), None));
    group.check_all(tallied(1, 7));
    for (member, definition, count) in [(2, 9, 8), (3, 1, 7), (4, 1, 8)] {
        group.work(member, "bob", tallied(definition, count));
        group.check_all(tallied(1, 7));
    }
    assert_eq!(group.standings(), ["searched", "searched", "confirmed", "void"]);
    assert_eq!(group.searched_and_confirmed(), [30, 10]);
}

#[test]
fn a_lone_member_goes_on_to_the_next_base_that_has_work_while_the_last_is_checked() {
    for (mode, next) in [(Mode::Detailed, 15), (Mode::NiceOnly, 17)] {
        let mut group = Group { mode, ..Group::new(14, 1 << 20) };
        group.work(1, "ada", right);
        assert_eq!(group.claim(1), Err(NoField::Held(group.course.first)));
        group.course.stays = false;
        assert_eq!(group.claim(1).unwrap().1.base.get(), next);
        assert!(!group.store.progress(0).unwrap()[0].finished);
        group.check_all(right);
        assert!(group.store.progress(0).unwrap()[0].finished);
        assert_eq!(group.store.news.iter().filter(|news| matches!(news, News::Finished(_))).count(), 1);
    }
}

#[test]
fn a_ban_refuses_and_hides_a_name_until_it_is_lifted() {
    let mut group = Group::new(40, 1);
    (0..30).for_each(|_| _ = group.work(1, "eve", right));
    let ((claim, field), before) = (group.claim(1).unwrap(), group.leaders());
    group.store.ban("eve").unwrap();
    assert_eq!((group.send(1, "eve", claim, right(&field)), &*group.leaders()), (Recorded::Banned, "[]"));
    group.check_all(right);
    assert!(group.store.unban("eve").unwrap() && group.leaders() == before);
    assert_eq!(
        (group.searched_and_confirmed(), group.send(1, "eve", claim, right(&field))),
        ([30, 30], Recorded::Kept)
    );
}

#[test]
fn the_rate_and_the_time_left_follow_the_last_minutes() {
    let mut group = Group::new(20, 10);
    for second in (0..3000).step_by(5) {
        group.now = 1000 + second;
        group.work(1, "ada", right);
    }
    let progress = group.store.progress(group.now).unwrap().remove(0);
    let left = progress.size.parse::<f64>().unwrap() - 6000.0;
    assert_eq!(
        (progress.rate, progress.seconds_left, progress.active),
        (2.0, Some(left / 2.0), vec!["ada".into()])
    );
    let later = group.store.progress(group.now + 601).unwrap().remove(0);
    assert_eq!((later.rate, later.seconds_left, later.active.len()), (0.0, None, 0));
}

#[test]
fn a_new_database_knows_no_claim_of_an_older_one() {
    let (old_claim, _) = Group { now: 1_800_000_000, ..Group::new(10, 1) }.claim(1).unwrap();
    let mut newer = Group { now: 1_800_000_001, ..Group::new(10, 1) };
    newer.claim(1).unwrap();
    assert_eq!(newer.store.claimed_field(old_claim).unwrap(), None);
}

#[test]
fn a_million_results_add_no_step_to_a_claim_a_submission_or_the_progress() {
    let steps_after = |results: u32| {
        let mut group = Group::new(50, 1);
        let fill = format!(
            "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < {results})
                INSERT INTO fields (mode, base, start, size, result_id) SELECT 'detailed', 50, 30000000000000000 + i, 1, i FROM n;
             INSERT INTO claims SELECT id, id, 0, 1 FROM fields;
             INSERT INTO submissions SELECT id, id, 'ada', '', '[]', '[]', 0, id, 1, 0, NULL, 'searched' FROM fields;
             INSERT INTO checks SELECT id, mode, base, 1, 0, 0, 0 FROM fields WHERE id % 5 = 0;
             INSERT INTO finds SELECT mode, base, start, 46, 'ada', 0 FROM fields WHERE id <= 10 OR id % 100 = 0"
        );
        group.store.db.execute_batch(&fill).unwrap();
        let mut round = |steps: Option<Arc<AtomicU64>>| {
            group
                .store
                .db
                .progress_handler(1, steps.map(|steps| move || steps.fetch_add(1, Relaxed) == u64::MAX))
                .unwrap();
            let _ = [1, 2].map(|member| group.work(member, "ada", right));
            group.store.take_own_check(group.now).unwrap().unwrap();
            group.store.progress(group.now).unwrap();
        };
        let steps = Arc::new(AtomicU64::new(0));
        round(None);
        round(Some(steps.clone()));
        steps.load(Relaxed)
    };
    let (few, many) = (steps_after(50), steps_after(1_000_000));
    assert!(few > 0 && many.abs_diff(few) < few / 20, "{few} and {many}");
}

#[test]
fn a_newer_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    Store::open(folder.path()).unwrap().db.pragma_update(None, "user_version", 3).unwrap();
    let error = Store::open(folder.path()).err().unwrap().to_string();
    assert_eq!(error, "coordinator.sqlite has format version 3, which needs a newer Lendwatt");
}
