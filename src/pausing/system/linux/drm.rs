//! Each process's use of an AMD or Intel GPU, from the kernel's [DRM usage statistics].
//!
//! [DRM usage statistics]: https://docs.kernel.org/gpu/drm-usage-stats.html

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::processes::ProcessCache;

const DRIVERS: [&str; 3] = ["amdgpu", "i915", "xe"];
/// Those that draw or compute, by each driver's names. The engines for video do not compete with the search.
const ENGINES: [&str; 5] = ["gfx", "compute", "render", "rcs", "ccs"];

pub fn reports_usage(bus: &str) -> bool {
    let driver = fs::read_link(Path::new("/sys/bus/pci/devices").join(bus).join("driver"));
    driver.is_ok_and(|driver| DRIVERS.iter().any(|name| driver.ends_with(name)))
}

/// One opening of a card, which several files and processes may share, on one engine.
#[derive(PartialEq, Eq, Hash)]
struct Client {
    bus: String,
    id: u64,
    engine: &'static str,
}

/// How far two clocks have come. The first runs only while the client keeps the engine busy.
#[derive(Clone, Copy)]
struct Usage {
    busy: u64,
    total: u64,
}

pub struct DrmClients {
    /// The `fdinfo` files of each process's open cards.
    files: ProcessCache<Vec<PathBuf>>,
    began: Instant,
    latest: HashMap<Client, Usage>,
}

impl DrmClients {
    pub fn new(processes: &Path) -> Self {
        Self { files: ProcessCache::new(processes), began: Instant::now(), latest: HashMap::new() }
    }

    /// A process's id and its percent of an engine's time since the last call, for each engine that it uses.
    pub fn loads(&mut self, buses: &[&str], now: Instant) -> Vec<(u32, u32)> {
        self.files.refresh(card_files);
        let nanoseconds = (now - self.began).as_nanos() as u64;
        let earlier = std::mem::take(&mut self.latest);
        let mut loads: HashMap<(u32, &str), u64> = HashMap::new();
        for (process, files) in self.files.found() {
            let texts = files.iter().filter_map(|file| fs::read_to_string(file).ok());
            for (client, mut usage) in texts.flat_map(|text| usages(&text, nanoseconds)) {
                if !buses.contains(&client.bus.as_str()) || self.latest.contains_key(&client) {
                    continue;
                }
                if let Some(before) = earlier.get(&client) {
                    // A driver's count may step back for a moment.
                    usage.busy = usage.busy.max(before.busy);
                    let busy = (usage.busy - before.busy).saturating_mul(100);
                    let percent = busy.checked_div(usage.total.saturating_sub(before.total)).unwrap_or(0);
                    *loads.entry((process, client.engine)).or_default() += percent.min(100);
                }
                self.latest.insert(client, usage);
            }
        }
        loads.into_iter().map(|((process, _), percent)| (process, percent.min(100) as u32)).collect()
    }
}

fn card_files(process: &Path) -> Option<Vec<PathBuf>> {
    let open = fs::read_dir(process.join("fd")).ok()?.flatten();
    let cards = open.filter(|file| fs::read_link(file.path()).is_ok_and(|path| path.starts_with("/dev/dri")));
    Some(cards.map(|file| process.join("fdinfo").join(file.file_name())).collect())
}

/// Most drivers count nanoseconds. Intel's newer one counts the card's cycles.
fn usages(fdinfo: &str, nanoseconds: u64) -> Vec<(Client, Usage)> {
    let values: HashMap<&str, &str> = fdinfo.lines().filter_map(|line| line.split_once(':')).collect();
    let number = |key: &str| values.get(key)?.split_whitespace().next()?.parse::<u64>().ok();
    let of_engine = |engine| {
        let usage = match number(&format!("drm-engine-{engine}")) {
            Some(busy) => Usage { busy, total: nanoseconds },
            None => Usage {
                busy: number(&format!("drm-cycles-{engine}"))?,
                total: number(&format!("drm-total-cycles-{engine}"))?,
            },
        };
        let bus = values.get("drm-pdev")?.trim().into();
        Some((Client { bus, id: number("drm-client-id")?, engine }, usage))
    };
    ENGINES.into_iter().filter_map(of_engine).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const CARD: &str = "0000:03:00.0";

    #[test]
    fn a_load_is_the_share_of_the_time_that_a_process_drew_or_computed_on_a_card_in_use() {
        let root = tempfile::tempdir().unwrap();
        let open = |process: u32, file: u32, bus: &str, counts: String| {
            let folder = root.path().join(process.to_string());
            fs::create_dir_all(folder.join("fd")).unwrap();
            fs::create_dir_all(folder.join("fdinfo")).unwrap();
            let _ = std::os::unix::fs::symlink("/dev/dri/renderD128", folder.join(format!("fd/{file}")));
            let text = format!("pos:\t0\ndrm-client-id:\t{process}\ndrm-pdev:\t{bus}\n{counts}\n");
            fs::write(folder.join(format!("fdinfo/{file}")), text).unwrap();
        };
        let mut clients = DrmClients::new(root.path());
        let began = Instant::now();
        let mut loads_at = |second: u64| {
            let busy =
                |engine, percent: u64| format!("drm-engine-{engine}:\t{} ns", second * percent * 10_000_000);
            open(1, 5, CARD, busy("gfx", 40));
            // The same opening, under a second number.
            open(1, 6, CARD, busy("gfx", 40));
            open(2, 5, CARD, busy("dec", 90));
            open(3, 5, "0000:00:02.0", busy("render", 90));
            open(
                4,
                5,
                CARD,
                format!("drm-cycles-ccs:\t{}\ndrm-total-cycles-ccs:\t{}", 14 * second, 20 * second),
            );
            let mut loads = clients.loads(&[CARD], began + Duration::from_secs(second));
            loads.sort();
            loads
        };
        assert_eq!(loads_at(100), []);
        assert_eq!(loads_at(101), [(1, 40), (4, 70)]);
    }
}
