//! What the user asked for, natively, and which cards that comes to.

use std::path::PathBuf;

use super::Tuning;
use super::card_api::{Backend, CardApi, CardKind};
use super::cards::{Card, Inventory};
use lendwatt_engine::Fault;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub backend: Backend,
    /// `None` chooses by measurement.
    pub kernel: Option<String>,
    /// GPUs, each by its index or part of its name. With none named, all that are worth using.
    pub devices: Vec<String>,
    /// Do not fall back to the CPU.
    pub needs_gpu: bool,
    /// Use no more GPUs than this.
    pub most_gpus: Option<usize>,
    /// If given, this many also work beside the GPUs. With 0, the CPU is never used.
    pub threads: Option<usize>,
    /// The pace may add threads beside the GPUs, though none work there at first.
    pub threads_may_change: bool,
    pub allow_software: bool,
    /// A fault's cure is told by the app's controls, and not by flags.
    pub is_for_app: bool,
    /// Use an integrated GPU beside a discrete one too.
    pub allow_integrated: bool,
    /// A GPU batch is at most this large, whatever its time.
    pub batch_size: Option<u64>,
    pub tuning: Tuning,
    /// Where compiled kernels and the choices among them are kept.
    pub cache: Option<PathBuf>,
    /// Called first on each thread that searches.
    pub prepare_thread: Option<fn()>,
}

impl Choice {
    pub fn wants_gpus(&self) -> bool {
        let names_cpu_kernel = self.kernel.as_ref().is_some_and(|kernel| kernel.starts_with("simd"));
        match self.backend {
            Backend::Cpu | Backend::Reference => false,
            Backend::Auto if names_cpu_kernel && self.devices.is_empty() => false,
            _ => self.most_gpus != Some(0),
        }
    }

    /// Whatever is named must be used, so only `auto` with nothing else named can fall back.
    pub fn accepts_cpu(&self) -> bool {
        let names_nothing = self.backend == Backend::Auto && self.kernel.is_none() && self.devices.is_empty();
        self.threads != Some(0) && (!self.wants_gpus() || names_nothing && !self.needs_gpu)
    }

    /// Groups of cards, each used once the one before has failed, with only the apis that may be used.
    /// Integrated GPUs wait behind discrete ones, because working both at once upsets some drivers.
    pub fn cards(&self, inventory: &Inventory) -> Result<Vec<Vec<Card>>, Fault> {
        if let (Backend::Cuda, Some(why)) = (self.backend, &inventory.no_cuda) {
            return Err(why.clone());
        }
        if !self.devices.is_empty() {
            let named = self.devices.iter().map(|wanted| inventory.named(wanted));
            let mut cards = named.collect::<Result<Vec<_>, _>>()?.concat();
            cards.sort_by_key(|card| card.index);
            cards.dedup_by_key(|card| card.index);
            return Ok(vec![cards.into_iter().map(|card| self.usable(card)).collect::<Result<_, _>>()?]);
        }

        let offers_backend = |card: &&Card| card.apis.iter().any(|it| self.accepts(it));
        let first = inventory
            .cards
            .iter()
            .find(offers_backend)
            .ok_or(Fault::Unavailable("no adapter was found".into()))?;
        self.usable(first)?;
        let usable = Vec::from_iter(inventory.cards.iter().filter_map(|card| self.usable(card).ok()));
        let work_together = |left: &Card, right: &Card| {
            left.kind == right.kind || self.allow_integrated && right.kind == CardKind::Integrated
        };
        let most = self.most_gpus.unwrap_or(usize::MAX);
        Ok(usable.chunk_by(work_together).map(|group| group.iter().take(most).cloned().collect()).collect())
    }

    fn accepts(&self, api: &CardApi) -> bool {
        self.backend == Backend::Auto || self.backend == api.backend
    }

    fn usable(&self, card: &Card) -> Result<Card, Fault> {
        let apis = Vec::from_iter(card.apis.iter().filter(|it| self.accepts(it)).cloned());
        if apis.is_empty() {
            Err(Fault::Unavailable(format!("{} is not offered by {}", card.name, self.backend.name())))
        } else if card.kind == CardKind::Software && !self.allow_software {
            let cure = if self.is_for_app {
                "tick it under Devices to use it"
            } else {
                "--allow-software accepts it"
            };
            Err(Fault::Unavailable(format!("{} is a software renderer ({cure})", card.name)))
        } else {
            Ok(Card { apis, ..card.clone() })
        }
    }
}
