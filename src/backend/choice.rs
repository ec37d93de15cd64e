//! From what the user asked for to the tiers of devices that the engine tries, natively.

use std::path::PathBuf;

use super::cards::{Card, CardKind, Inventory, Sighting};
use super::cpu::thread::Thread;
use super::{NativeWork, Tuning, cpu};
use crate::engine::{Slot, Tier, Way, Work};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, clap::ValueEnum)]
pub enum Backend {
    /// Every GPU, or else the CPU
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
    Vulkan,
    Dx12,
    /// The slow, plain code that the others are checked against
    Reference,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Metal => "metal",
            Self::Vulkan => "vulkan",
            Self::Dx12 => "dx12",
            Self::Reference => "reference",
        }
    }
}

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
    pub allow_software: bool,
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

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(crate::input::MAX_THREADS)
}

impl Choice {
    pub fn tiers<W: NativeWork>(&self) -> Vec<Tier<W>> {
        let mut tiers = Vec::new();
        if self.wants_gpus() {
            let helps = self.threads.is_some_and(|threads| threads > 0) && self.kernel.is_none();
            let tier = |cards: Vec<Card>| {
                let gpus = cards.iter().map(|card| self.gpu(card));
                gpus.chain(helps.then(|| self.cpu())).collect()
            };
            match self.cards(Inventory::of_this_machine()) {
                Ok(groups) => tiers.extend(groups.into_iter().map(tier)),
                Err(why) => tiers.push(vec![Slot::Gpu(vec![Way::closed("The GPU", why)])]),
            }
        }
        if self.accepts_cpu() {
            tiers.push(vec![self.cpu()]);
        }
        tiers
    }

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

    /// Groups of cards, each used once the one before has failed, with only the sightings that may be used.
    /// Integrated GPUs wait behind discrete ones, because working both at once upsets some drivers.
    pub fn cards(&self, inventory: &Inventory) -> Result<Vec<Vec<Card>>, String> {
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

        let offers_backend = |card: &&Card| card.sightings.iter().any(|it| self.accepts(it));
        let first = inventory.cards.iter().find(offers_backend).ok_or("no adapter was found")?;
        self.usable(first)?;
        let usable = Vec::from_iter(inventory.cards.iter().filter_map(|card| self.usable(card).ok()));
        let work_together = |left: &Card, right: &Card| {
            left.kind == right.kind || self.allow_integrated && right.kind == CardKind::Integrated
        };
        let most = self.most_gpus.unwrap_or(usize::MAX);
        Ok(usable.chunk_by(work_together).map(|group| group.iter().take(most).cloned().collect()).collect())
    }

    fn accepts(&self, sighting: &Sighting) -> bool {
        self.backend == Backend::Auto || self.backend == sighting.backend
    }

    fn usable(&self, card: &Card) -> Result<Card, String> {
        let sightings = Vec::from_iter(card.sightings.iter().filter(|it| self.accepts(it)).cloned());
        if sightings.is_empty() {
            Err(format!("{} is not offered by {}", card.name, self.backend.name()))
        } else if card.kind == CardKind::Software && !self.allow_software {
            Err(format!("{} is a software renderer (--allow-software accepts it)", card.name))
        } else {
            Ok(Card { sightings, ..card.clone() })
        }
    }

    fn gpu<W: NativeWork>(&self, card: &Card) -> Slot<W> {
        let way = |sighting: &Sighting| {
            let label = format!("{} ({})", card.name, sighting.backend.name());
            let (sighting, choice) = (sighting.clone(), self.clone());
            cfg_select! {
                feature = "wgpu" => {
                    Way::new(label, move || super::guided::Guided::open(sighting.clone(), choice.clone()))
                }
                _ => {
                    drop((sighting, choice));
                    Way::closed(label, "this program was built without GPU support".into())
                }
            }
        };
        Slot::Gpu(card.sightings.iter().map(way).collect())
    }

    fn cpu<W: Work>(&self) -> Slot<W> {
        let threads = self.threads.unwrap_or(cpu::default_threads(cores()));
        let prepare = self.prepare_thread.unwrap_or(|| ());
        if self.backend == Backend::Reference {
            return cpu::slot("reference", "reference", threads, move || {
                Thread::spawn(prepare, W::search_plainly)
            });
        }
        let levels = cpu::simd_levels();
        let names = levels.iter().map(|&(name, _)| name).collect();
        match super::kernels_named(names, self.kernel.as_deref()) {
            Ok(named) => {
                let (kernel, level) =
                    *levels.iter().find(|(name, _)| *name == named[0]).unwrap_or(&levels[0]);
                cpu::slot("cpu", kernel, threads, move || {
                    Thread::spawn(prepare, move |work: &W| work.search_with_simd(level))
                })
            }
            Err(why) => Slot::Cpu { way: Way::closed(cpu::LABEL, why), threads: 1 },
        }
    }
}
