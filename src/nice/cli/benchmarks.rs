//! What `bench` and `selftest` need of the two modes.

use crate::only::Field;
use crate::{Base, Span};
use lendwatt_engine::Work;

use lendwatt_terminal::offline::Measurable;
use lendwatt_terminal::offline::trials::{Benchmark, Place};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        names: &["nice-detailed"],
        work: |place| Ok(Box::new(Span::for_bench(base_of(place)?, place.start)?)),
    },
    Benchmark {
        names: &["nice-only", "niceonly"],
        work: |place| Ok(Box::new(Field::for_bench(base_of(place)?, place.start)?)),
    },
];

fn base_of(place: &Place) -> anyhow::Result<Option<Base>> {
    Ok(place.base.map(Base::try_from).transpose()?)
}

impl Measurable for Span {
    fn unit(&self) -> String {
        unit(self.base())
    }

    /// The bar is lowered, so that there are finds to list.
    fn parity_cases(&self) -> anyhow::Result<Vec<Self>> {
        let case =
            |near: Self| near.slice(0..near.size().min(150_001)).with_cutoff(near.base().get() * 4 / 5);
        Ok([*self, Self::for_bench(Some(10.try_into()?), None)?].map(case).into())
    }
}

impl Measurable for Field {
    fn unit(&self) -> String {
        unit(self.base())
    }

    /// Brute force takes about half a second over one of the join's pieces. Base 10 takes the stride.
    fn parity_cases(&self) -> anyhow::Result<Vec<Self>> {
        let piece = self.size() / 3;
        Ok(vec![self.slice(piece..piece + 1), Self::for_bench(Some(10.try_into()?), None)?])
    }
}

fn unit(base: Base) -> String {
    format!("numbers a second in base {base}")
}
