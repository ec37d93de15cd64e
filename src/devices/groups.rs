//! From the user's choice to the groups of devices that the engine tries, natively.

use std::collections::BTreeSet;

use super::card_api::CardApi;
use super::cards::{Card, Inventory};
use super::cpu::thread::{Thread, cores};
use super::{Backend, Choice, NativeWork, OpenGpus, cpu};
use lendwatt_engine::{DeviceOpener, DeviceSlot, FallbackGroup, Fault, Work};

impl Choice {
    pub fn groups<W: NativeWork>(&self) -> Vec<FallbackGroup<W>> {
        self.groups_sharing(&OpenGpus::default())
    }

    /// For one of a run's kinds of work.
    pub fn groups_sharing<W: NativeWork>(&self, open_gpus: &OpenGpus) -> Vec<FallbackGroup<W>> {
        let mut groups = Vec::new();
        if self.wants_gpus() {
            let helpers = self.threads.unwrap_or(0);
            let helps = (helpers > 0 || self.threads_may_change) && self.kernel.is_none();
            let slots_for = |cards: Vec<Card>| {
                let gpus = cards.iter().map(|card| self.gpu(card, open_gpus));
                gpus.chain(helps.then(|| self.cpu(helpers))).collect()
            };
            match self.cards(Inventory::of_this_machine()) {
                Ok(card_groups) => groups.extend(card_groups.into_iter().map(slots_for)),
                Err(why) => groups.push(vec![DeviceSlot::Gpu(vec![DeviceOpener::closed("The GPU", why)])]),
            }
        }
        if self.accepts_cpu() {
            groups.push(vec![self.cpu(self.threads.unwrap_or(cpu::default_threads(cores())))]);
        }
        groups
    }

    /// Whether this machine has what is named, as far as can be told with no device opened.
    pub fn check(&self) -> Result<(), Fault> {
        if self.wants_gpus() && !self.accepts_cpu() {
            self.cards(Inventory::of_this_machine())?;
        } else if self.backend != Backend::Reference {
            let kernels = cpu::simd_levels().into_iter().map(|(name, _)| name).collect();
            super::kernels_named(kernels, self.kernel.as_deref())?;
        }
        Ok(())
    }

    /// Whether some GPU opens, if the run could not do without.
    pub async fn check_opening<W: NativeWork>(&self) -> Result<(), Fault> {
        if self.accepts_cpu() {
            return Ok(());
        }
        let mut first_fault = None;
        for slot in self.groups::<W>().into_iter().flatten() {
            let DeviceSlot::Gpu(openers) = slot else { continue };
            for opener in openers {
                match (opener.open)().await {
                    Ok(_) => return Ok(()),
                    Err(fault) => _ = first_fault.get_or_insert(fault),
                }
            }
        }
        first_fault.map_or(Ok(()), Err)
    }

    /// Whether some GPU has the kernel that is named, for any of these kinds of work. A card that does not open cannot
    /// tell, and is left for the run to report.
    pub async fn check_gpu_kernel<W: NativeWork>(&self, kinds: &[W::Kind]) -> Result<(), Fault> {
        if self.kernel.is_none() || !self.wants_gpus() {
            return Ok(());
        }
        let any_kernel = Self { kernel: None, ..self.clone() };
        let mut offered = BTreeSet::new();
        for slot in any_kernel.groups::<W>().into_iter().flatten() {
            let DeviceSlot::Gpu(openers) = slot else { continue };
            for opener in openers {
                if let Ok(device) = (opener.open)().await {
                    offered.extend(kinds.iter().flat_map(|&kind| device.kernels(kind).unwrap_or_default()));
                }
            }
        }
        if !offered.is_empty() {
            super::kernels_named(Vec::from_iter(offered), self.kernel.as_deref())?;
        }
        Ok(())
    }

    fn gpu<W: NativeWork>(&self, card: &Card, open_gpus: &OpenGpus) -> DeviceSlot<W> {
        let opener = |api: &CardApi| {
            let label = format!("{} ({})", card.name, api.backend.name());
            let (api, choice) = (api.clone(), self.clone());
            let open_gpus = open_gpus.clone();
            let place = card.bus.clone().unwrap_or_else(|| card.index.to_string());
            cfg_select! {
                feature = "wgpu" => {
                    DeviceOpener::new(label, move || super::configured_gpu::ConfiguredGpu::open(api.clone(), place.clone(), choice.clone(), open_gpus.clone()))
                }
                _ => {
                    drop((api, place, choice, open_gpus));
                    DeviceOpener::closed(label, Fault::Unavailable("this program was built without GPU support".into()))
                }
            }
        };
        DeviceSlot::Gpu(card.apis.iter().map(opener).collect())
    }

    fn cpu<W: Work>(&self, threads: usize) -> DeviceSlot<W> {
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
            Err(why) => DeviceSlot::Cpu { opener: DeviceOpener::closed(cpu::LABEL, why), threads: 1 },
        }
    }
}
