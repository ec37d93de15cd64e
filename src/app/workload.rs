//! All that the app knows of a workload, which is what its status declares.

use lendwatt_terminal::Presenter;

use crate::ledger::{Ledger, LedgerOf};

#[derive(Clone, Copy)]
pub struct Workload {
    /// Its command, and its table in the settings.
    pub name: &'static str,
    /// The arguments that make it go on until it is stopped.
    pub endless_arguments: &'static [&'static str],
    /// The kinds of its stored records that the page may read.
    pub record_kinds: &'static [&'static str],
    pub(crate) new_ledger: fn() -> Box<dyn Ledger>,
}

impl Workload {
    pub fn of<P: Presenter>() -> Self {
        Self {
            name: P::WORKLOAD,
            endless_arguments: P::ENDLESS_ARGUMENTS,
            record_kinds: P::RECORD_KINDS,
            new_ledger: || Box::new(LedgerOf::<P::Counts>::default()),
        }
    }
}
