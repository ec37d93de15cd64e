//! The GPUs that a run works on: their temperatures, and what other programs ask of them.

use std::collections::HashMap;

use lendwatt_devices::Choice;
use lendwatt_devices::cards::{Card, CardKind, Inventory};
use lendwatt_devices::sensors::{CardSensors, is_asleep};
use serde::{Deserialize, Serialize};

use crate::machine::{Load, Temperature};
use crate::programs::Process;
use crate::system;

/// They draw the desktop, and with it Lendwatt's own page. A game that keeps them busy is counted for itself.
const DESKTOP_PROGRAMS: [&str; 15] = [
    "cinnamon",
    "cosmic-comp",
    "csrss",
    "dwm",
    "gnome-shell",
    "hyprland",
    "kwin_wayland",
    "kwin_x11",
    "picom",
    "sway",
    "system",
    "x",
    "xfwm4",
    "xorg",
    "xwayland",
];

/// As much of a card as the rules need. A worker tells the app, which thus loads no graphics driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gpu {
    pub name: String,
    /// Its PCI address.
    pub bus: Option<String>,
}

impl Gpu {
    /// Those that the work begins on. It may wait long for a driver.
    pub(crate) fn in_use(choice: &Choice) -> Vec<Self> {
        if !choice.wants_gpus() {
            return Vec::new();
        }
        let groups = choice.cards(Inventory::of_this_machine()).unwrap_or_default();
        let cards = groups.into_iter().next().unwrap_or_default().into_iter();
        let hardware = cards.filter(|card| card.kind != CardKind::Software);
        hardware.map(|Card { name, bus, .. }| Self { name, bus }).collect()
    }
}

pub fn temperatures(gpus: &[Gpu], sensors: &CardSensors) -> Vec<Temperature> {
    let celsius = |bus: &String| {
        // A card that sleeps is cool. Asking would fail, or wake it.
        if is_asleep(bus) { Some(0) } else { sensors.readings(bus)?.celsius }
    };
    let of = |gpu: &Gpu| Temperature { gpu: gpu.name.clone(), celsius: gpu.bus.as_ref().and_then(celsius) };
    gpus.iter().map(of).collect()
}

/// The percent of a GPU's time that each process has lately taken, by its id.
pub type Shares = HashMap<u32, u32>;

/// A process that cannot be looked up is left out, since it may be a worker that has just ended.
pub fn heaviest_load(shares: Shares, look_up: impl Fn(u32) -> Option<Process>) -> Option<Load> {
    let mut shares = Vec::from_iter(shares.into_iter().filter(|&(_, percent)| percent > 0));
    shares.sort_by_key(|&(_, percent)| std::cmp::Reverse(percent));
    shares.into_iter().find_map(|(id, percent)| {
        let process = look_up(id)?;
        let counts = !process.is_own() && !DESKTOP_PROGRAMS.contains(&process.name.as_str());
        counts.then_some(Load { program: process.name, percent })
    })
}

pub fn load_sensor(gpus: Vec<Gpu>) -> impl FnMut() -> Option<Option<Load>> {
    let mut meter = (!gpus.is_empty()).then(|| system::GpuMeter::new(&gpus));
    move || match &mut meter {
        Some(meter) => Some(heaviest_load(meter.shares()?, system::process)),
        None => Some(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::ProgramName;

    #[test]
    fn only_another_program_s_load_counts() {
        let own = std::process::id();
        let [worker, gone, desktop, game, browser] = [1, 2, 3, 4, 5].map(|step| own + step);
        let look_up = |id| {
            let other = |name| Some(Process { id, parent: Some(1), name: ProgramName::of(name) });
            match id {
                _ if id == own => system::process(own),
                _ if id == worker => Some(Process { id, parent: Some(own), ..system::process(own)? }),
                _ if id == desktop => other("Xorg"),
                _ if id == game => other("Game.exe"),
                _ if id == browser => other("firefox"),
                _ => None,
            }
        };
        let mut shares = Shares::from([(own, 99), (worker, 98), (gone, 97), (desktop, 96), (browser, 0)]);
        assert_eq!(heaviest_load(shares.clone(), look_up), None);
        shares.extend([(game, 40), (browser, 3)]);
        let load = Load { program: ProgramName::of("game"), percent: 40 };
        assert_eq!(heaviest_load(shares, look_up), Some(load));
    }
}
