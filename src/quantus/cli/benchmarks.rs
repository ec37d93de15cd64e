//! What `bench` and `selftest` need of Quantus.

use crate::{Bytes, Difficulty, Span};
use lendwatt_engine::Work;

use lendwatt_terminal::offline::Measurable;
use lendwatt_terminal::offline::trials::{Benchmark, Place};

pub const BENCHMARKS: &[Benchmark] = &[Benchmark {
    names: &["quantus"],
    work: |place| {
        anyhow::ensure!(*place == Place::default(), "it takes no --base or --start");
        Ok(Box::new(Span::for_bench()))
    },
}];

impl Measurable for Span {
    fn unit(&self) -> String {
        "hashes a second".into()
    }

    fn parity_cases(&self) -> anyhow::Result<Vec<Self>> {
        let (header, target) = (Bytes([0x5a; 32]), Difficulty::at_least_one(50).target());
        let line = Self::on_line(header, target, &Bytes([0xc3; 24]), 1).slice(0..1001);
        Ok(vec![line, Self::consecutive(header, target, line.nonce(0), line.size())?])
    }
}
