//! The nice-only search on every back end. With the cutoff at 0 it lists every witness, and none may be missing.

use lendwatt_devices::{Backend, Choice, cpu};
use lendwatt_engine::{Outcome, Work};
use lendwatt_nice::only::{Field, Finds, Method, Scheme};
use lendwatt_nice::{Base, Find, reference};

use crate::fakes::{FakeGpu, engine, truth};
use crate::{base, search_all};

/// The one that the largest fields use.
fn widest(b: u32) -> Scheme {
    Scheme::all(base(b)).pop().unwrap()
}

fn schemes(bases: impl IntoIterator<Item = Base>) -> impl Iterator<Item = Scheme> {
    bases.into_iter().filter(|base| base.get() % 4 != 3).flat_map(Scheme::all)
}

/// The pieces that could hold this number, in a field that has it or ends just short of it.
fn around(scheme: Scheme, number: u128, start: u128, end: u128) -> Field {
    let field = Field::by(scheme, start, end - start).unwrap().with_cutoff(0);
    if scheme.method == Method::Stride || field.size() == 0 {
        return field;
    }
    let b = u128::from(scheme.base.get());
    let piece =
        (number / b.pow(3) % u128::from(scheme.middles()) * (b - 1) + number % b.pow(3) % (b - 1)) as u64;
    field.slice(piece.saturating_sub(1)..field.size().min(piece + 2))
}

/// The known-answer case, both ends of the range, and fields that begin or end at a witness or just past it.
fn cases(scheme: Scheme) -> Vec<Field> {
    let range = scheme.base.range();
    let reach = scheme.top_weight() * 150;
    let within =
        |number, start: u128, end: u128| around(scheme, number, start.max(range.start), end.min(range.end));
    let mut cases = Field::known_answer_cases(scheme);
    cases.extend([
        within(range.start, 0, range.start + reach),
        within(range.end - 1, range.end.saturating_sub(reach), u128::MAX),
    ]);
    if let Some(&Find { number, .. }) = cases[0].search_plainly().listed.first() {
        let before = number.saturating_sub(reach);
        let edges =
            [(number, number + reach), (number + 1, number + reach), (before, number + 1), (before, number)];
        for ((start, end), has_it) in
            edges.into_iter().zip([true, false, true, false]).filter(|&((start, _), _)| start < range.end)
        {
            let case = within(number, start, end);
            let witnesses = truth(&case).listed;
            assert_eq!(witnesses.iter().any(|find| find.number == number), has_it, "{case}");
            // A GPU's list must hold any one piece's.
            let mut uniques = Vec::from_iter(witnesses.iter().map(|find| find.num_uniques));
            uniques.sort();
            cases.push(case.with_cutoff(uniques.into_iter().nth_back(100).unwrap_or(0)));
        }
    }
    let cap = |case: Field| {
        if truth(&case).listed.len() > 100 { case.with_cutoff(scheme.base.get() - 1) } else { case }
    };
    cases.into_iter().map(cap).collect()
}

/// Whole middles of the benchmark's field and of a public one, across the edge of two stretches.
fn dense_cases(pieces: u64) -> Vec<Field> {
    let bench = Field::for_bench(None, None).unwrap();
    let public = Field::new(base(62), 4_473_156_762_334_864_396_992, 10u128.pow(17)).unwrap();
    let edge = public.longest_batch(0);
    let slices =
        [bench.slice(5_000_000..5_000_000 + pieces), public.slice(edge - pieces / 2..edge + pieces / 2)];
    slices.map(|slice| slice.with_cutoff(48)).into()
}

async fn conforms(choice: Choice, cases: &[(Field, Finds)]) {
    let found = search_all(&choice, cases.iter().map(|(field, _)| field.clone())).await;
    for ((field, expected), found) in cases.iter().zip(found) {
        assert_eq!(&found, expected, "{field:?}, {choice:?}");
    }
}

fn answered(cases: impl IntoIterator<Item = Field>, search: fn(&Field) -> Finds) -> Vec<(Field, Finds)> {
    cases.into_iter().map(|case| (case.clone(), search(&case))).collect()
}

#[test]
fn every_instruction_set_finds_the_witnesses_that_brute_force_does() {
    let cases = answered(schemes(Base::all()).flat_map(cases).chain(dense_cases(2)), Field::search_plainly);
    assert!(cases.iter().map(|(_, finds)| finds.witnesses).sum::<u64>() > 50_000);
    for (kernel, level) in cpu::simd_levels() {
        for (field, expected) in &cases {
            assert_eq!(&field.search_with_simd(level), expected, "{field:?}, {kernel}");
        }
    }
}

/// Lists are kept from one piece to the next, and must be dropped when the middle or the stretch changes.
#[tokio::test]
async fn pieces_give_the_same_together_as_apart() {
    let apart = |field: &Field| {
        let mut total = Finds::default();
        (0..field.size()).for_each(|piece| Field::merge(&mut total, &truth(&field.slice(piece..piece + 1))));
        total
    };
    let cases = answered(dense_cases(200), apart);
    assert!(cases.iter().all(|(field, finds)| finds.witnesses > 1000 && truth(field) == *finds));
    conforms(Choice { backend: Backend::Cpu, threads: Some(2), ..Choice::default() }, &cases).await;
}

#[test]
fn small_bases_hold_69_and_nothing_else() {
    for base in Base::all().take_while(|base| base.get() <= 24) {
        let range = base.range();
        let nice = Vec::from_iter(range.clone().filter(|&n| reference::num_uniques(base, n) == base.get()));
        let found = truth(&Field::new(base, range.start, range.end - range.start).unwrap()).listed;
        assert_eq!(Vec::from_iter(found.iter().map(|find| find.number)), nice);
        assert_eq!(nice, if base.get() == 10 { vec![69] } else { vec![] });
    }
    for (start, end) in (47..100).flat_map(|start| (start..=100).map(move |end| (start, end))) {
        let found = truth(&Field::new(base(10), start, end - start).unwrap());
        assert_eq!(found.listed.len(), usize::from((start..end).contains(&69)), "{start}..{end}");
    }
}

#[test]
fn known_answer_cases_hold_witnesses() {
    for scheme in schemes(Base::all()) {
        let cases = Field::known_answer_cases(scheme);
        assert!(
            cases.iter().all(|case| (1..=128).contains(&truth(case).listed.len())) && cases.len() == 1,
            "{scheme:?}"
        );
    }
}

#[test]
fn a_field_is_cut_without_gaps_or_else_is_ruled_out_at_once() {
    let no_roots = Field::new(base(43), 41_000_000_000_000, 10u128.pow(13)).unwrap();
    // Squares from here begin with 1, 0, 0.
    let repeating = Field::new(base(62), base(62).range().start, 10u128.pow(17)).unwrap();
    assert_eq!((no_roots.size(), repeating.size()), (0, 0));

    let bench = Field::for_bench(None, None).unwrap();
    assert_eq!((bench.kind(), bench.size()), (widest(58), 58u64.pow(3) * 57));
    let halves = [bench.slice(0..777), bench.slice(777..bench.size())];
    assert_eq!(halves.iter().map(Work::covered).sum::<u128>(), 10u128.pow(15));
    let middle_digits =
        |zeros| Field::new(base(58), bench.numbers().start, 10u128.pow(zeros)).unwrap().kind().middle_digits;
    assert_eq!([0, 9, 10, 12, 15].map(middle_digits), [0, 0, 1, 2, 3]);
}

/// Each fills its lists to other lengths, and so stops and goes on at other places.
fn whole_fields(b: u32) -> Vec<Field> {
    let start = Field::known_answer_cases(Scheme::all(base(b))[0])[0].numbers().start;
    Scheme::all(base(b))[..3].iter().map(|&scheme| Field::by(scheme, start, 300_000_000).unwrap()).collect()
}

#[test]
fn the_length_of_the_middle_changes_no_witness() {
    for b in [40, 58, 70] {
        let tallies = Vec::from_iter(whole_fields(b).iter().map(truth).map(|it| (it.witnesses, it.checksum)));
        assert!(tallies.iter().all(|tally| *tally == tallies[0]), "base {b}: {tallies:?}");
        assert!(tallies[0].0 > 0, "base {b}");
    }
}

/// Base 40's range is small enough to join a whole field, whose witnesses a test of its own then looks for.
#[test]
fn a_whole_joined_field_misses_no_number() {
    let known = &Field::known_answer_cases(widest(40))[0];
    let witness = truth(known).listed[0].number;
    let (start, size) = (witness - 300_000, 6_000_000);
    let whole = Field::by(known.kind(), start, size).unwrap().with_cutoff(0);
    let middles = |n: u128| (n / 64_000 % 64_000) as u64;
    assert!(middles(start) < middles(start + size), "the window lies in one top");
    let found = truth(&whole.slice(middles(start) * 39..(middles(start + size) + 1) * 39));

    // The filters inspect 8 low digits of each power, and the top 5.
    let is_witness = |&n: &u128| {
        let [square, cube] = reference::powers(base(40), n);
        let mut digits = [&square[..8], &cube[..8], &square[11..], &cube[19..]].concat();
        digits.sort();
        digits.windows(2).all(|pair| pair[0] != pair[1])
    };
    let in_root_class = |&n: &u128| (n % 39).pow(2) * (n % 39 + 1) % 39 == 0;
    let expected = Vec::from_iter((start..start + size).filter(in_root_class).filter(is_witness));
    assert_eq!(Vec::from_iter(found.listed.iter().map(|find| find.number)), expected);
    assert!(expected.len() > 10, "{expected:?}");
}

#[tokio::test(start_paused = true)]
async fn a_device_that_starts_finding_nothing_is_dropped() {
    let field = dense_cases(300).remove(0);
    type Mischief = fn(&mut Finds);
    for mischief in [
        |finds| *finds = Finds::default(),
        |finds| *finds = Finds { pieces: finds.pieces, ..Finds::default() },
    ] as [Mischief; 2]
    {
        let numbers = field.numbers();
        let go_blind = move |work: &Field, outcome: &mut Outcome<Field>| {
            if work.numbers() == numbers {
                mischief(&mut outcome.findings);
                outcome.sample.iter_mut().for_each(|(_, finds)| mischief(finds));
            }
            Ok(())
        };
        let (engine, bad) =
            (engine(), FakeGpu { mischief: std::rc::Rc::new(go_blind), ..FakeGpu::new("Blind") });
        let (_, found) =
            engine.scan(vec![bad.group(), FakeGpu::new("Good").group()], field.clone()).await.unwrap();
        assert_eq!(found, truth(&field));
        assert!(engine.notices()[0].starts_with("Blind was dropped"), "{:?}", engine.notices());
    }
}

/// The CPU has been held to brute force above, and is quick enough to check far more here.
#[cfg(feature = "wgpu")]
async fn the_gpu_conforms(choice: Choice) {
    let is_hardware = crate::has_hardware_gpu();
    let bases = Base::all().filter(|base| is_hardware || [10, 17, 40, 58, 64, 65, 97].contains(&base.get()));
    // A software driver takes a second to compile each.
    let is_tried = |it: &Scheme| is_hardware || [0, 3].contains(&it.middle_digits) || it.base.get() == 58;
    let cases = schemes(bases).filter(is_tried).flat_map(cases).chain(dense_cases(if is_hardware {
        100_000
    } else {
        20
    }));
    let crowded = [40, 58, 70].map(|b| whole_fields(b)[0].slice(0..8));
    let cases = answered(cases.chain(crowded), truth);
    println!("{} cases, {} witnesses", cases.len(), cases.iter().map(|(_, it)| it.witnesses).sum::<u64>());
    conforms(choice, &cases).await;
}

#[cfg(feature = "wgpu")]
#[tokio::test]
async fn through_wgpu() {
    the_gpu_conforms(crate::wgpu_choice("u32")).await;
}

#[cfg(feature = "cuda")]
#[tokio::test]
#[ignore = "needs an NVIDIA card"]
async fn through_cuda() {
    the_gpu_conforms(crate::cuda_choice("u32")).await;
}
