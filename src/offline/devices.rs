//! `devices`: what this machine has to work with.

use anyhow::Result;
use lendwatt_devices::cards::{CardKind, Inventory};
use lendwatt_devices::{cores, cpu};
use serde::Serialize;
use serde_json::json;

use lendwatt_console::{print_report, table};

#[derive(Serialize)]
struct Gpu<'a> {
    index: usize,
    name: &'a str,
    kind: CardKind,
    bus: Option<&'a str>,
    backends: Vec<&'a str>,
}

pub fn run() -> Result<()> {
    let Inventory { cards, no_cuda } = Inventory::of_this_machine();
    let gpus = Vec::from_iter(cards.iter().map(|card| Gpu {
        index: card.index,
        name: &card.name,
        kind: card.kind,
        bus: card.bus.as_deref(),
        backends: card.apis.iter().map(|api| api.backend.name()).collect(),
    }));
    let (kernel, _) = cpu::simd_levels()[0];
    let mut notes = Vec::from_iter(no_cuda.iter().map(|why| format!("CUDA is not available: {why}.")));
    #[cfg(feature = "cuda")]
    if no_cuda.is_none() {
        notes.push(match lendwatt_devices::cuda::Nvrtc::all() {
            Ok(all) => format!("CUDA compiles with NVRTC {}.{}.", all[0].version.0, all[0].version.1),
            Err(why) => {
                format!("CUDA can mine Quantus, and search the bases in public use, but no others: {why}.")
            }
        });
    }
    if gpus.iter().any(|gpu| gpu.kind == CardKind::Software) {
        notes.push("A software renderer is used only with --allow-software.".into());
    }

    let rows = gpus.iter().map(|Gpu { index, name, kind, bus, backends }| {
        let kind = format!("{kind:?}").to_lowercase();
        [index.to_string(), name.to_string(), kind, backends.join(", "), bus.unwrap_or_default().into()]
    });
    let cpu = ["", &format!("CPU ({} threads)", cores()), kernel, "cpu", ""].map(String::from);
    let lines =
        [vec![table(["Index", "Name", "Kind", "Back ends", "Bus"], rows.chain([cpu]))], notes.clone()];
    let report = json!({ "gpus": gpus, "cpu": { "threads": cores(), "kernel": kernel }, "notes": notes });
    print_report(&report, &lines.concat().join("\n"))
}
