//! Each device through each of its back ends.

use anyhow::Result;
use lendwatt_devices::cards::{Inventory, Sighting};
use lendwatt_devices::{Backend, Choice};
use serde::Serialize;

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
            Some(Err(why)) if choice.accepts_cpu() => tracing::warn!("The GPU is not used: {why}."),
            Some(Err(why)) => return Err(why.into()),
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
