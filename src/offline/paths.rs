//! Each device through each of its back ends.

use anyhow::Result;
use lendwatt_devices::cards::{CardApi, Inventory};
use lendwatt_devices::{Backend, Choice};
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Path {
    pub device: String,
    /// As `lendwatt devices` lists it. The CPU has none.
    pub index: Option<usize>,
    pub backend: &'static str,
    #[serde(skip)]
    pub api: Option<CardApi>,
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
                    paths.extend(card.apis.into_iter().map(|api| Self {
                        device: card.name.clone(),
                        index: Some(card.index),
                        backend: api.backend.name(),
                        choice: Choice {
                            backend: api.backend,
                            devices: vec![card.index.to_string()],
                            threads: None,
                            ..choice.clone()
                        },
                        api: Some(api),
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
                api: None,
                choice,
            });
        }
        Ok(paths)
    }

    pub fn label(&self) -> String {
        self.index.map_or_else(|| self.device.clone(), |index| format!("{index}: {}", self.device))
    }
}
