//! Each device through each of its back ends, and a check that one gives the reference's answers.

use anyhow::{Error, Result, ensure};
use lendwatt::backend::cards::{Inventory, Sighting};
use lendwatt::backend::{Backend, Choice, NativeWork};
use lendwatt::engine::Work;
use lendwatt::{nice, quantus};
use serde::Serialize;

use super::with_engine;

#[derive(Clone, Serialize)]
pub struct Path {
    pub device: String,
    /// As `lendwatt devices` lists it. The CPU has none.
    pub index: Option<usize>,
    pub backend: &'static str,
    #[serde(skip)]
    #[cfg_attr(not(feature = "wgpu"), expect(dead_code, reason = "only the probe reads it"))]
    pub sighting: Option<Sighting>,
    /// Uses this path and no other.
    #[serde(skip)]
    pub choice: Choice,
}

impl Path {
    /// All that the user's choice allows, the CPU last.
    pub fn all(choice: &Choice) -> Result<Vec<Self>> {
        let mut paths = Vec::new();
        match choice.wants_gpus().then(|| choice.cards(Inventory::of_this_machine())) {
            Some(Ok(groups)) => {
                for card in groups.concat() {
                    paths.extend(card.sightings.into_iter().map(|sighting| Self {
                        device: card.name.clone(),
                        index: Some(card.index),
                        backend: sighting.backend.name(),
                        choice: Choice {
                            backend: sighting.backend,
                            devices: vec![card.index.to_string()],
                            threads: None,
                            ..choice.clone()
                        },
                        sighting: Some(sighting),
                    }));
                }
            }
            Some(Err(why)) if choice.accepts_cpu() => eprintln!("The GPU is not used: {why}."),
            Some(Err(why)) => return Err(Error::msg(why)),
            None => {}
        }
        if choice.accepts_cpu() {
            let backend =
                if choice.backend == Backend::Reference { Backend::Reference } else { Backend::Cpu };
            let choice = Choice { backend, ..choice.clone() };
            paths.push(Self {
                device: "CPU".into(),
                index: None,
                backend: backend.name(),
                sighting: None,
                choice,
            });
        }
        Ok(paths)
    }

    pub fn label(&self) -> String {
        self.index.map_or_else(|| self.device.clone(), |index| format!("{index}: {}", self.device))
    }
}

/// Larger than the known-answer cases: several workgroups, with finds to list.
pub fn nice_parity(near: nice::Span) -> nice::Span {
    near.slice(0..near.size().min(150_001)).with_cutoff(near.base().get() * 4 / 5)
}

/// Brute force takes about half a second over one of the join's pieces.
pub fn nice_only_parity(near: &nice::only::Field) -> nice::only::Field {
    near.slice(near.size() / 3..near.size() / 3 + 1)
}

pub fn quantus_parity() -> [quantus::Span; 2] {
    let (header, target) = (quantus::Bytes([0x5a; 32]), quantus::Difficulty::at_least_one(50).target());
    let line = quantus::Span::on_line(header, target, &quantus::Bytes([0xc3; 24]), 1).slice(0..1001);
    [line, quantus::Span::consecutive(header, target, line.nonce(0), line.size()).unwrap_or(line)]
}

pub async fn check<W: NativeWork>(work: &W, choice: &Choice) -> Result<()> {
    let (_, found) =
        with_engine(choice, async |engine, tiers| engine.scan(tiers, work.clone()).await).await?;
    ensure!(W::agree(&found, &work.search_plainly()), "the reference has another answer for {work}");
    Ok(())
}
