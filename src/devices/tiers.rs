//! From the user's choice to the tiers of devices that the engine tries, natively.

use super::cards::{Card, Inventory};
use super::cpu::thread::{Thread, cores};
use super::sighting::Sighting;
use super::{Backend, Choice, NativeWork, cpu};
use lendwatt_engine::{Slot, Tier, Way, Work};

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

    fn gpu<W: NativeWork>(&self, card: &Card) -> Slot<W> {
        let way = |sighting: &Sighting| {
            let label = format!("{} ({})", card.name, sighting.backend.name());
            let (sighting, choice) = (sighting.clone(), self.clone());
            let place = card.bus.clone().unwrap_or_else(|| card.index.to_string());
            cfg_select! {
                feature = "wgpu" => {
                    Way::new(label, move || super::guided::Guided::open(sighting.clone(), place.clone(), choice.clone()))
                }
                _ => {
                    drop((sighting, place, choice));
                    Way::closed(label, lendwatt_engine::Fault::Unavailable("this program was built without GPU support".into()))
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
