//! The coordinate, the fields and the counts: against upstream's vectors, and against brute force.

use std::collections::BTreeSet;

use fearless_simd::Level;
use lendwatt_devices::cpu::simd_levels;
use lendwatt_engine::Work;

use super::*;
use crate::reference::{num_uniques, powers};
use crate::{Base, Find, Flaw};

pub fn base(base: u32) -> Base {
    base.try_into().unwrap()
}

pub fn scheme(b: u32, f: u32, k: u32) -> Scheme {
    Scheme::new(base(b), Shape::new(f, k)).unwrap()
}

pub fn usual_schemes() -> impl Iterator<Item = Scheme> {
    let has_roots = |base: &Base| (40..=70).contains(&base.get()) && crate::only::has_roots(*base);
    Base::all().filter(has_roots).map(|base| Scheme::usual(base).unwrap())
}

/// The piece that holds this number, with every checked number listed.
pub fn piece_of(scheme: Scheme, n: u128) -> Field {
    let b = u128::from(scheme.base().get());
    let class = n % u128::from(scheme.lows()) % (b - 1);
    let piece = (class * b + n / scheme.top_weight() % b) as u64;
    Field::of_slices(scheme, scheme.slice_of(n), 1).unwrap().slice(piece..piece + 1).with_cutoff(0)
}

fn layout(b: u32, coordinate: &str) -> Layout {
    Layout::new(base(b), coordinate.parse().unwrap()).unwrap()
}

fn whole_base(scheme: Scheme) -> Field {
    Field::of_slices(scheme, 0, scheme.slices()).unwrap()
}

fn assert_every_level_agrees(field: &Field, expected: &Findings) {
    for (name, level) in simd_levels() {
        assert_eq!(&field.search_with_simd(level), expected, "{name}: {field:?}");
    }
    assert_eq!(field.verify(expected, false), Ok(()));
}

/// Whether n is a survivor, and whether it is checked. It shares only `powers` with the reference.
fn by_definition(scheme: Scheme, n: u128) -> (bool, bool) {
    let base = scheme.base();
    let b = u128::from(base.get());
    if (n % (b - 1)).pow(2) * (n % (b - 1) + 1) % (b - 1) != b * (b - 1) / 2 % (b - 1) {
        return (false, false);
    }
    let block = n - n % u128::from(scheme.lows());
    let first = powers(base, block.max(base.range().start));
    let last = powers(base, (block + u128::from(scheme.lows())).min(base.range().end) - 1);
    let has_no_repeat = |lowest: usize| {
        let mut digits = Vec::new();
        for (power, own) in powers(base, n).iter().enumerate() {
            let is_shared = |at: usize| first[power][at..] == last[power][at..];
            digits.extend((0..own.len()).filter(|&at| at < lowest || is_shared(at)).map(|at| own[at]));
        }
        BTreeSet::from_iter(&digits).len() == digits.len()
    };
    let k = scheme.shape().residue_digits;
    let survives = has_no_repeat(k as usize);
    (survives, survives && (n < b.pow((k + 2).div_ceil(2)) || has_no_repeat(k as usize + 2)))
}

#[test]
fn coordinates_have_one_spelling() {
    assert_eq!("midout:4,8,5".parse(), Ok(Coordinate::PUBLIC));
    assert_eq!("midout:4,9,6".parse::<Coordinate>().unwrap().to_string(), "midout:4,9,6");
    let others = ["04,8,5", "4, 8,5", "4,8,5 ", "+4,8,5", "4,8", "4,8,5,1", "4,8,8", "4,8,3", "4,999,5", ""];
    for text in others.map(|numbers| format!("midout:{numbers}")).into_iter().chain(["MIDOUT:4,8,5".into()]) {
        assert!(matches!(text.parse::<Coordinate>(), Err(MidoutError::Coordinate(_))), "{text}");
    }
}

#[test]
fn shapes_are_read_as_typed_and_refused_when_they_cannot_be_searched() {
    for text in ["4,10", " 4, 10 ", "(4, 10)"] {
        assert_eq!(text.parse(), Ok(Shape::new(4, 10)));
    }
    for text in ["4", "4,5", "10,4", "4,10,1", "-1,4", "4294967295,3"] {
        assert!(text.parse::<Shape>().is_err(), "{text}");
    }
    for (b, f, k) in [(64, 4, 14), (64, 5, 10), (70, 4, 10), (64, 0, 13), (72, 4, 11), (20, 2, u32::MAX)] {
        assert!(Scheme::new(base(b), Shape::new(f, k)).is_err(), "base {b}, shape {f},{k}");
    }
}

#[test]
fn the_coordinate_gives_the_published_values() {
    let ten = layout(10, "midout:0,1,0");
    assert_eq!((ten.highs(), ten.step_size(), ten.v_of(69)), (4..10, 6, Some(103)));
    assert_eq!((ten.v_range(&(9..10)), ten.range_size(&(9..10))), (101..107, 6));
    assert_eq!(ten.range_size(&(0..1)), 5);

    let public = layout(64, "midout:4,8,5");
    let first = 37778931862957161709568..37779075978145237565440;
    assert_eq!((public.highs(), public.v_range(&(0..1))), (1 << 27..1 << 28, first.clone()));
    let field = Field::new(base(64), Coordinate::PUBLIC, &first).unwrap();
    assert_eq!((field.range_size(), field.slices(), field.shape()), (1 << 57, 4096, Shape::new(4, 10)));
    let n = 5 * 10u128.pow(22);
    assert_eq!((public.v_of(n), public.step_of(n)), (Some(73292074208419062480896), 246421));
    assert_eq!(field.kind().slice_of(n), 602973563);

    let next = layout(65, "midout:4,8,5");
    assert_eq!((next.highs(), next.step_size()), (288577409..288577409 + 871713216, 1011440672213400000));
    assert_eq!(next.range_size(&(0..1)), 1011440671053109375);
}

#[test]
fn v_reorders_a_base_and_pads_it() {
    for (b, coordinate) in [(10, "0,1,0"), (14, "0,2,1"), (17, "1,3,1"), (17, "1,3,2"), (18, "0,3,2")] {
        let layout = layout(b, &format!("midout:{coordinate}"));
        let mut all = Vec::new();
        for step in 0..layout.steps() {
            let v_range = layout.v_range(&(step..step + 1));
            assert_eq!(layout.steps_in(&v_range), Ok(step..step + 1));
            let numbers = Vec::from_iter(v_range.clone().filter_map(|v| layout.n_of(v)));
            assert_eq!(layout.range_size(&(step..step + 1)), numbers.len() as u128);
            for &n in &numbers {
                assert_eq!(layout.step_of(n), step);
                assert_eq!(layout.n_of(layout.v_of(n).unwrap()), Some(n));
            }
            all.extend(numbers);
        }
        all.sort();
        assert_eq!(all, Vec::from_iter(base(b).range()), "base {b}, {coordinate}");
    }
}

#[test]
fn a_field_is_whole_steps_of_its_base() {
    let ten = |v| Field::new(base(10), "midout:0,1,0".parse().unwrap(), &v);
    for v in [101..101, 102..107, 101..106, 101..113, 41..47, 0..u128::MAX] {
        assert!(matches!(ten(v), Err(MidoutError::NotAField { .. })));
    }
    assert!(Field::new(base(10), Coordinate::PUBLIC, &(47..53)).is_err());
    for (first, count) in [(0, 0), (1 << 30, 1), (5, u64::MAX)] {
        assert!(Field::of_slices(scheme(64, 4, 10), first, count).is_err());
    }

    let field = ten(101..107).unwrap();
    let findings = field.search_with_simd(Level::new());
    let Counts { survivors, checked, .. } = findings.total();
    assert_eq!((field.shape(), field.slices_ended(&findings)), (Shape::new(0, 2), 1));
    assert_eq!((survivors, checked, findings.listed), (1, 1, vec![Find { number: 69, num_uniques: 10 }]));
}

#[test]
fn a_step_has_exactly_the_slices_that_spell_it() {
    for (b, coordinate) in [(64, "midout:4,8,5"), (65, "midout:4,9,6"), (70, "midout:4,8,5")] {
        let scheme = Scheme::usual(base(b)).unwrap();
        let field = Field::of_steps(scheme, coordinate.parse().unwrap(), 115152..115153).unwrap();
        let first_row =
            |index: u64| field.slice(index * scheme.pieces_per_slice()..field.size()).rows().next();
        let slices = BTreeSet::from_iter((0..field.slices()).map(|index| first_row(index).unwrap().slice));
        assert_eq!(slices.len() as u64, field.slices());
        assert!(slices.iter().all(|&slice| field.contains(scheme.number(
            scheme.tops(slice).start + 1,
            slice,
            0
        ))));
        assert_eq!(slices.contains(&712012851), b == 64);
        let cut = field.size() / 7;
        assert_eq!(
            field.slice(0..cut).covered() + field.slice(cut..field.size()).covered(),
            field.range_size()
        );
        assert!(field.parts() <= Field::MAX_PARTS);
    }
}

#[test]
fn whole_bases_give_the_published_counts() {
    for (scheme, expected) in
        [(scheme(17, 1, 3), (27, 1)), (scheme(20, 2, 4), (584, 13)), (scheme(22, 2, 4), (2642, 96))]
    {
        let findings = whole_base(scheme).search_plainly();
        assert_eq!((findings.total().survivors, findings.total().checked), expected, "{scheme}");
        assert_every_level_agrees(&whole_base(scheme), &findings);
    }
}

#[test]
fn slices_give_the_published_counts() {
    for (b, expected) in [(64, (11_768_560, 337_904)), (65, (16_497_727, 527_437))] {
        let total =
            Field::of_slices(scheme(b, 4, 10), 712012851, 1).unwrap().search_with_simd(Level::new()).total();
        assert_eq!((total.survivors, total.checked), expected, "base {b}");
    }
}

/// These bases' ranges clip blocks that have survivors.
#[test]
fn every_shape_of_the_small_bases_agrees_with_brute_force() {
    let mut all_checked = 0;
    for base in Base::all().take_while(|base| base.get() <= 20) {
        let shapes = (2..=base.digits()).flat_map(|k| (0..k - 1).map(move |f| (f, k)));
        for scheme in shapes.map(|(f, k)| scheme(base.get(), f, k)).filter(|scheme| scheme.slices() <= 400) {
            let mut counts = Counts::default();
            let mut listed = Vec::new();
            for number in base.range() {
                let (survives, is_checked) = by_definition(scheme, number);
                counts.survivors += u64::from(survives);
                if is_checked {
                    listed.push(Find { number, num_uniques: num_uniques(base, number) });
                }
            }
            listed.iter().for_each(|&find| counts.count_checked(find));
            let field = whole_base(scheme).with_cutoff(0);
            let findings = field.search_plainly();
            assert_eq!((findings.total(), &findings.listed), (counts, &listed), "{scheme}");
            assert_eq!(field.search_with_simd(Level::new()), findings, "{scheme}");
            all_checked += counts.checked;
        }
    }
    assert!(all_checked > 40);
}

#[test]
fn the_first_and_last_blocks_of_every_base_agree_with_the_reference() {
    for scheme in usual_schemes() {
        let range = scheme.base().range();
        for n in [range.start, range.end - 1] {
            // The GPU kernels leave the clipped blocks out.
            let top = (n / scheme.top_weight()) as u32;
            let k = scheme.shape().residue_digits;
            assert_eq!(reference::certificate(scheme, top, scheme.slice_of(n), k), None, "{scheme}");
            assert!(scheme.tops(scheme.slice_of(n)).contains(&top));

            // The low is changed to one that puts this top in a root class.
            let classes = u128::from(scheme.classes());
            let block = n - n % u128::from(scheme.lows());
            let low = (u128::from(scheme.roots()[0]) + classes - block % classes) % classes;
            let piece = piece_of(scheme, block + low);
            let expected = piece.search_plainly();
            assert_eq!(piece.search_with_simd(Level::new()), expected, "{scheme}");
            assert!(expected.listed.iter().all(|find| by_definition(scheme, find.number).1));
        }
    }
}

#[test]
fn random_pieces_of_random_shapes_agree_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(26);
    let mut cases_with_finds = 0;
    while cases_with_finds < 40 {
        let Ok(base) = Base::try_from(random.u32(22..=70)) else { continue };
        let shape = Shape::new(random.u32(2..=4), random.u32(4..=base.digits()));
        let Ok(scheme) = Scheme::new(base, shape) else { continue };
        let tops = scheme.tops(0).len() as u64;
        let lows = u64::from(scheme.lows());
        let b = u64::from(base.get());
        let cost = (tops / 20 + lows / 20 + 1000 + tops * lows / (b * b * 1000)) / b;
        if scheme.roots().is_empty() || cost > 10_000 {
            continue;
        }
        let field = Field::of_slices(scheme, random.u64(..scheme.slices() - 1), 2).unwrap();
        let first = random.u64(..field.size());
        let field = field.slice(first..first + random.u64(1..=(10_000 / cost).min(200)));
        let field = field.with_cutoff(random.u32(..base.get() * 4 / 5));
        let expected = field.search_plainly();
        assert_every_level_agrees(&field, &expected);

        let cut = random.u64(..=field.size());
        let mut merged = field.slice(cut..field.size()).search_with_simd(Level::new());
        merged.merge(&field.slice(0..cut).search_with_simd(Level::new()));
        assert_eq!(merged, expected, "{field:?}");
        cases_with_finds += usize::from(!expected.listed.is_empty());
    }
}

#[test]
fn every_usual_shape_has_known_answers_with_finds() {
    for scheme in usual_schemes() {
        let cases = Field::known_answer_cases(scheme);
        assert_eq!(cases.len(), 2, "{scheme}");
        for case in &cases {
            assert!(case.size() <= 4 && case.rows().count() == 2, "{case:?}");
            assert!(!case.search_with_simd(Level::new()).listed.is_empty());
        }
    }
    for scheme in [scheme(10, 0, 2), scheme(15, 1, 3), scheme(43, 3, 6), scheme(70, 3, 11)] {
        assert_eq!(Field::known_answer_cases(scheme).len(), 2, "{scheme}");
    }
}

#[test]
fn each_part_can_be_searched_alone() {
    let field = Field::of_slices(scheme(40, 3, 6), 77, 2).unwrap();
    let findings = field.search_with_simd(Level::new());
    assert_eq!((field.parts(), findings.parts.len()), (10, 10));
    for index in 0..field.parts() {
        assert_eq!(field.part(index).search_with_simd(Level::new()).parts, [findings.parts[index as usize]]);
    }
    assert_eq!((0..=field.parts()).map(|index| field.part(index).size()).sum::<u64>(), field.size());
}

#[test]
fn findings_that_cannot_be_right_are_refused() {
    let field = Field::of_slices(scheme(40, 3, 6), 77, 1).unwrap().slice(0..9).with_cutoff(0);
    let right = field.search_with_simd(Level::new());
    let flaw = |spoil: fn(&mut Findings)| {
        let mut findings = right.clone();
        spoil(&mut findings);
        field.verify(&findings, false).unwrap_err()
    };
    assert!(matches!(flaw(|it| it.pieces -= 1), Flaw::Pieces { .. }));
    assert!(matches!(flaw(|it| it.listed.insert(0, it.listed[0])), Flaw::ListedTwice));
    assert!(matches!(flaw(|it| it.listed[0].num_uniques += 1), Flaw::NotNice(_)));
    assert!(matches!(flaw(|it| it.listed[0].number = 1), Flaw::NotNice(_)));
    assert!(matches!(flaw(|it| it.parts.clear()), Flaw::HugeCount));
}
