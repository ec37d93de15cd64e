//! What `bench` and `selftest` need of each mode.

use anyhow::Result;
use lendwatt_engine::Work;
use lendwatt_nice::only::Field;
use lendwatt_nice::{Base, Span, midout};
use lendwatt_offline::Measurable;
use lendwatt_offline::trials::{Benchmark, Place};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark { names: &["nice-detailed"], work: |place| Ok(Box::new(detailed(place)?)) },
    Benchmark { names: &["nice-only", "niceonly"], work: |place| Ok(Box::new(nice_only(place)?)) },
    Benchmark { names: &["nice-midout", "midout"], work: |place| Ok(Box::new(midout(place)?)) },
];

pub fn detailed(place: &Place) -> Result<Measurable<Span>> {
    let work = Span::for_bench(base_of(place)?, place.start)?;
    Ok(Measurable { unit: unit(work.base()), work, parity_cases: detailed_cases })
}

/// The bar is lowered, so that there are finds to list.
fn detailed_cases(span: &Span) -> Result<Vec<Span>> {
    let case = |near: Span| near.slice(0..near.size().min(150_001)).with_cutoff(near.base().get() * 4 / 5);
    Ok([*span, Span::for_bench(Some(10.try_into()?), None)?].map(case).into())
}

pub fn nice_only(place: &Place) -> Result<Measurable<Field>> {
    let work = Field::for_bench(base_of(place)?, place.start)?;
    Ok(Measurable { unit: unit(work.base()), work, parity_cases: nice_only_cases })
}

/// Brute force takes about half a second over one of the join's pieces. Base 10 takes the stride.
fn nice_only_cases(field: &Field) -> Result<Vec<Field>> {
    let piece = field.size() / 3;
    Ok(vec![field.slice(piece..piece + 1), Field::for_bench(Some(10.try_into()?), None)?])
}

pub fn midout(place: &Place) -> Result<Measurable<midout::Field>> {
    let work = midout::Field::for_bench(base_of(place)?, place.start, fastrand::u64(..))?;
    Ok(Measurable { unit: unit(work.base()), work, parity_cases: midout_cases })
}

/// A few pieces from each of two slices. The bar is lowered, so that there are finds to list.
fn midout_cases(field: &midout::Field) -> Result<Vec<midout::Field>> {
    let edge = field.kind().pieces_per_slice();
    Ok(vec![field.slice(edge - 3..edge + 2).with_cutoff(field.base().get() * 4 / 5)])
}

fn base_of(place: &Place) -> Result<Option<Base>> {
    Ok(place.base.map(Base::try_from).transpose()?)
}

fn unit(base: Base) -> String {
    format!("numbers a second in base {base}")
}
