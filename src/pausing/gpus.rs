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

/// Those that the work begins on, and any that it has since fallen back to.
#[derive(Default)]
pub struct WatchedGpus {
    watched: Vec<Gpu>,
    /// By their PCI addresses, or else their indexes, as a status names them.
    in_reserve: HashMap<String, Gpu>,
}

impl WatchedGpus {
    /// It may wait long for a driver.
    pub(crate) fn of(choice: &Choice) -> Self {
        if !choice.wants_gpus() {
            return Self::default();
        }
        Self::of_groups(choice.cards(Inventory::of_this_machine()).unwrap_or_default())
    }

    fn of_groups(groups: Vec<Vec<Card>>) -> Self {
        let mut gpus = Self::default();
        for (rank, group) in groups.into_iter().enumerate() {
            let hardware = group.into_iter().filter(|card| card.kind != CardKind::Software);
            for Card { index, name, bus, .. } in hardware {
                let gpu = Gpu { name, bus: bus.clone() };
                if rank == 0 {
                    gpus.watched.push(gpu);
                } else {
                    gpus.in_reserve.insert(bus.unwrap_or_else(|| index.to_string()), gpu);
                }
            }
        }
        gpus
    }

    pub fn list(&self) -> &[Gpu] {
        &self.watched
    }

    /// Takes the places of the devices that are working. Returns whether the list has grown.
    pub fn add_working<'a>(&mut self, places: impl IntoIterator<Item = &'a str>) -> bool {
        let before = self.watched.len();
        self.watched.extend(places.into_iter().filter_map(|place| self.in_reserve.remove(place)));
        self.watched.len() > before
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
    fn a_gpu_in_reserve_is_watched_once_the_work_falls_back_to_it() {
        let group = |index, name: &str, kind, bus: Option<&str>| {
            vec![Card { index, name: name.into(), kind, bus: bus.map(String::from), apis: Vec::new() }]
        };
        let mut gpus = WatchedGpus::of_groups(vec![
            group(0, "First", CardKind::Discrete, Some("0000:01:00.0")),
            group(1, "Built in", CardKind::Integrated, Some("0000:00:02.0")),
            group(2, "With no address", CardKind::Integrated, None),
            group(3, "Renderer", CardKind::Software, None),
        ]);
        let places = ["0000:01:00.0", "0000:00:02.0", "0000:00:02.0", "2", "3"];
        assert_eq!(places.map(|place| gpus.add_working([place])), [false, true, false, true, false]);
        let names = Vec::from_iter(gpus.list().iter().map(|gpu| gpu.name.as_str()));
        assert_eq!(names, ["First", "Built in", "With no address"]);
    }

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
