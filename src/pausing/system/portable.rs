//! What one library does for both Windows and macOS.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{APP_NAME, AWAKE_REASON};
use crate::programs::{Process, ProgramName};

/// It holds off only the sleep that follows idle time, until it is dropped.
pub struct SleepLock {
    _lock: keepawake::KeepAwake,
}

impl SleepLock {
    pub fn take() -> Option<Self> {
        let lock = keepawake::Builder::default().idle(true).app_name(APP_NAME).reason(AWAKE_REASON).create();
        Some(Self { _lock: lock.ok()? })
    }
}

pub fn process(id: u32) -> Option<Process> {
    let id = Pid::from_u32(id);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, ProcessRefreshKind::nothing());
    system.process(id).map(describe)
}

pub fn program_sensor(names: Vec<ProgramName>) -> impl FnMut() -> Option<Option<ProgramName>> {
    let mut system = System::new().ok();
    move || {
        let system = system.as_mut()?;
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
        let named = system.processes().values().map(describe).filter(|it| names.contains(&it.name));
        let running = Vec::from_iter(named.filter(|it| !it.is_own()).map(|it| it.name));
        let first = names.iter().find(|name| running.contains(name));
        (!system.processes().is_empty()).then(|| first.cloned())
    }
}

fn describe(process: &sysinfo::Process) -> Process {
    Process {
        id: process.pid().as_u32(),
        parent: process.parent().map(Pid::as_u32),
        name: ProgramName::of(&process.name().to_string_lossy()),
    }
}
