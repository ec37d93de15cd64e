//! Each process's use of the GPUs, from the counters that Task Manager shows. They cover every maker's cards.

use std::collections::HashSet;
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::Performance::{
    PDH_FMT_COUNTERVALUE_ITEM_W, PDH_FMT_DOUBLE, PDH_HCOUNTER, PDH_HQUERY, PDH_MORE_DATA,
    PdhAddEnglishCounterW, PdhCloseQuery, PdhCollectQueryData, PdhGetFormattedCounterArrayW, PdhOpenQueryW,
};
use windows_sys::w;

use crate::gpus::{Gpu, Shares};

/// Engines for video and for copying do not compete with the search.
const OTHER_ENGINES: [&str; 2] = ["video", "copy"];

pub struct GpuMeter {
    query: Option<Query>,
    /// The counters name an adapter by an id that a card's address does not give. So those in use are known by
    /// Lendwatt's own work on them.
    own_adapters: HashSet<String>,
    /// Those at work that have been looked up, which is slow.
    seen_processes: HashSet<(u32, String)>,
}

impl GpuMeter {
    pub fn new(_: &[Gpu]) -> Self {
        Self { query: Query::open(), own_adapters: HashSet::new(), seen_processes: HashSet::new() }
    }

    pub fn shares(&mut self) -> Option<Shares> {
        let counters = self.query.as_ref()?.read()?;
        let busy = counters.iter().filter(|(_, percent)| *percent >= 1.0);
        let busy = Vec::from_iter(busy.filter_map(|(name, percent)| Some((user_of(name)?, *percent as u32))));
        let users = HashSet::from_iter(busy.iter().map(|(user, _)| user.clone()));
        for (id, adapter) in users.difference(&self.seen_processes) {
            if crate::system::process(*id).is_some_and(|process| process.is_own()) {
                self.own_adapters.insert(adapter.clone());
            }
        }
        self.seen_processes = users;

        let mut shares = Shares::new();
        for ((id, adapter), percent) in busy {
            if self.own_adapters.contains(&adapter) {
                let share = shares.entry(id).or_default();
                *share = percent.max(*share);
            }
        }
        Some(shares)
    }
}

/// The process and the adapter in a name such as `pid_1234_luid_0x00000000_0x0000C5A1_phys_0_eng_0_engtype_3D`.
fn user_of(counter: &str) -> Option<(u32, String)> {
    let counter = counter.to_lowercase();
    let (id, rest) = counter.strip_prefix("pid_")?.split_once("_luid_")?;
    let (adapter, rest) = rest.split_once("_phys_")?;
    let (_, engine) = rest.split_once("_engtype_")?;
    if OTHER_ENGINES.iter().any(|other| engine.starts_with(other)) {
        return None;
    }
    Some((id.parse().ok()?, adapter.into()))
}

struct Query {
    handle: PDH_HQUERY,
    counter: PDH_HCOUNTER,
}

impl Query {
    fn open() -> Option<Self> {
        let mut handle = null_mut();
        // SAFETY: No source means the live counters, and the pointer is to a variable.
        if unsafe { PdhOpenQueryW(null(), 0, &raw mut handle) } != 0 {
            return None;
        }
        let mut query = Self { handle, counter: null_mut() };
        let path = w!(r"\GPU Engine(*)\Utilization Percentage");
        // SAFETY: The query is open, the path ends with a zero, and the pointer is to a field.
        (unsafe { PdhAddEnglishCounterW(handle, path, 0, &raw mut query.counter) } == 0).then_some(query)
    }

    /// Each counter's name and percent, since the last reading. The first reading has none.
    fn read(&self) -> Option<Vec<(String, f64)>> {
        let mut bytes = 0;
        let mut count = 0;
        // SAFETY: The query is open. With no buffer, the second call only says how large one must be.
        let status = unsafe {
            if PdhCollectQueryData(self.handle) != 0 {
                return None;
            }
            PdhGetFormattedCounterArrayW(
                self.counter,
                PDH_FMT_DOUBLE,
                &raw mut bytes,
                &raw mut count,
                null_mut(),
            )
        };
        if status != PDH_MORE_DATA {
            return Some(Vec::new());
        }
        // The names are stored after the items.
        let length = (bytes as usize).div_ceil(size_of::<PDH_FMT_COUNTERVALUE_ITEM_W>());
        let mut items = vec![PDH_FMT_COUNTERVALUE_ITEM_W::default(); length];
        // SAFETY: The buffer has at least that many bytes.
        let status = unsafe {
            let buffer = items.as_mut_ptr();
            PdhGetFormattedCounterArrayW(self.counter, PDH_FMT_DOUBLE, &raw mut bytes, &raw mut count, buffer)
        };
        if status != 0 {
            return Some(Vec::new());
        }
        // The statuses 0 and 1 are those of valid data.
        let valid = items.iter().take(count as usize).filter(|item| item.FmtValue.CStatus <= 1);
        // SAFETY: Each name is within the buffer and ends with a zero, and the values were asked for as doubles.
        let read = |item: &PDH_FMT_COUNTERVALUE_ITEM_W| unsafe {
            let length = (0..).take_while(|&at| *item.szName.add(at) != 0).count();
            let name = String::from_utf16_lossy(std::slice::from_raw_parts(item.szName, length));
            (name, item.FmtValue.Anonymous.doubleValue)
        };
        Some(valid.map(read).collect())
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        // SAFETY: It is open, and is not used again.
        unsafe { PdhCloseQuery(self.handle) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_s_name_gives_its_process_and_adapter_unless_it_is_for_video() {
        let name = |engine| format!("pid_1234_luid_0x00000000_0x0000C5A1_phys_0_eng_0_engtype_{engine}");
        assert_eq!(user_of(&name("3D")), Some((1234, "0x00000000_0x0000c5a1".into())));
        assert_eq!([user_of(&name("VideoDecode")), user_of("_Total")], [None, None]);
    }
}
