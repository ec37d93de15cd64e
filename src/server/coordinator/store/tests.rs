use super::*;

fn claim(store: &mut Store, now: i64) -> Option<(i64, std::ops::Range<u128>)> {
    store
        .claim(Mode::Detailed, Base::try_from(10).unwrap(), 30, now)
        .unwrap()
        .map(|(id, field)| (id, field.numbers))
}

fn finish(store: &mut Store, claim: i64) {
    let field = store.claimed_field(claim).unwrap().unwrap();
    assert!(store.record(claim, &field, "name", "version", &Tally::default(), 0).unwrap());
}

#[test]
fn only_expired_unfinished_fields_are_reissued() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path()).unwrap();
    assert_eq!(claim(&mut store, 0), Some((1, 47..77)));
    assert_eq!(claim(&mut store, 10), Some((2, 77..100)));
    finish(&mut store, 1);
    assert_eq!(claim(&mut store, 3609), None);
    assert_eq!(claim(&mut store, 3610), Some((3, 77..100)));
    assert_eq!(claim(&mut store, 3611), None);

    // The first claimant was only late.
    finish(&mut store, 2);
    assert_eq!(claim(&mut store, 100_000), None);
}

#[test]
fn a_new_database_knows_no_claim_of_an_older_one() {
    let (mut older, mut newer) = (Store::in_memory().unwrap(), Store::in_memory().unwrap());
    let (old_claim, _) = claim(&mut older, 1_800_000_000).unwrap();
    claim(&mut newer, 1_800_000_001).unwrap();
    assert_eq!(newer.claimed_field(old_claim).unwrap(), None);
}

#[test]
fn a_million_finished_fields_add_no_step_to_a_claim() {
    let folder = tempfile::tempdir().unwrap();
    let (mut store, base) = (Store::open(folder.path()).unwrap(), Base::try_from(50).unwrap());
    let steps_after_adding = |store: &mut Store, fields: u32| {
        let add = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
                INSERT INTO fields (mode, base, start, size) SELECT 'detailed', 50, 30000000000000000 + i, 1 FROM n";
        store.0.execute(add, [fields]).unwrap();
        let (claim, field) = store.claim(Mode::Detailed, base, 1, 0).unwrap().unwrap();
        assert_eq!(field.numbers.start, 30_000_000_000_000_001 + u128::from(fields));
        finish(store, claim);
        [FIRST_EXPIRED, NEWEST, CLAIMED].map(|clauses| {
            field_query(&store.0, clauses).unwrap().reset_status(rusqlite::StatementStatus::VmStep)
        })
    };
    let with_few = steps_after_adding(&mut store, 10);
    assert!(with_few.iter().all(|&steps| steps > 0));
    assert_eq!(steps_after_adding(&mut store, 1_000_000), with_few);
}

#[test]
fn a_newer_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    Store::open(folder.path()).unwrap().0.pragma_update(None, "user_version", 2).unwrap();
    let error = Store::open(folder.path()).err().unwrap().to_string();
    assert_eq!(error, "coordinator.sqlite has format version 2, which needs a newer Lendwatt");
}
