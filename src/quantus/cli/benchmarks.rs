//! What `bench` and `selftest` need of Quantus.

use anyhow::{Result, ensure};
use lendwatt_engine::Work;
use lendwatt_offline::Measurable;
use lendwatt_offline::trials::{Benchmark, Place};
use lendwatt_quantus::{Bytes, Difficulty, Span};

pub const BENCHMARKS: &[Benchmark] = &[Benchmark {
    names: &["quantus"],
    work: |place| {
        ensure!(*place == Place::default(), "it takes no --base or --start");
        Ok(Box::new(hashing()))
    },
}];

pub fn hashing() -> Measurable<Span> {
    Measurable { work: Span::for_bench(), unit: "hashes a second".into(), parity_cases }
}

fn parity_cases(_: &Span) -> Result<Vec<Span>> {
    let header = Bytes([0x5a; 32]);
    let target = Difficulty::at_least_one(50).target();
    let line = Span::on_line(header, target, &Bytes([0xc3; 24]), 1).slice(0..1001);
    Ok(vec![line, Span::consecutive(header, target, line.nonce(0), line.size())?])
}
