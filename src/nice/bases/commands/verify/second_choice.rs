//! Chooses devices for a second search that share as little as they can with those of the first.

use std::rc::Rc;

use lendwatt_devices::cards::Inventory;
use lendwatt_devices::{Backend, Choice, cpu};

use crate::file::{Searcher, Survey};
use crate::{Method, Subject};

/// About how many numbers the reference gets through in ten seconds.
const QUICK_FOR_REFERENCE: f64 = 1e7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FirstSearch {
    /// A GPU had a hand in it.
    Gpu,
    /// Or else no one knows.
    Cpu,
}

impl FirstSearch {
    pub fn of<'a>(mut searchers: impl Iterator<Item = &'a Searcher>) -> Self {
        let is_gpu = |searcher: &Searcher| searcher.backend.is_some() && !searcher.is_cpu();
        if searchers.any(is_gpu) { Self::Gpu } else { Self::Cpu }
    }
}

/// `positions` is about how many the sample has. What the user has named stands.
pub fn second_choice(asked: &Choice, first: FirstSearch, files: &[Rc<Survey>], positions: f64) -> Choice {
    let asked = asked.clone();
    let is_named = asked.backend != Backend::Auto || asked.kernel.is_some() || !asked.devices.is_empty();
    if is_named || !asked.accepts_cpu() {
        return asked;
    }
    if first == FirstSearch::Gpu {
        return Choice { backend: Backend::Cpu, ..asked };
    }
    if files[0].subject().has_gpu_kernel() && asked.cards(Inventory::of_this_machine()).is_ok() {
        // Threads would otherwise work beside the GPU.
        return Choice { threads: None, ..asked };
    }
    let searchers = || files.iter().flat_map(|file| file.sources.values()).flat_map(|source| source.iter());
    let is_unused = |kernel: &&str| searchers().all(|searcher| searcher.kernel.as_deref() != Some(kernel));
    if is_unused(&"reference") && reference_cost(files[0].subject()) * positions <= QUICK_FOR_REFERENCE {
        return Choice { backend: Backend::Reference, ..asked };
    }
    let kernel = cpu::simd_levels().into_iter().map(|(name, _)| name).find(is_unused);
    Choice { backend: Backend::Cpu, kernel: kernel.map(String::from), ..asked }
}

/// For one position, in numbers whose powers are worked out in full.
fn reference_cost(Subject { base, method }: Subject) -> f64 {
    /// A number that is dropped at its first repeat.
    const LOW_DIGITS: f64 = 0.1;
    match method {
        Method::MidOut(scheme) => {
            let tops = (base.size() / scheme.top_weight()) as f64;
            let residues = f64::from(scheme.lows()) * f64::from(base.get());
            2.0 * tops * scheme.roots().len() as f64 + LOW_DIGITS * residues
        }
        Method::Histogram => 1.0,
        _ => LOW_DIGITS,
    }
}
