//! The running processes, from `/proc`. Reading them all each second would cost more than a pause may take.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::programs::{Process, ProgramName};

pub const PROC: &str = "/proc";
/// A process is read at each of its first refreshes, while it may yet become another program or open a GPU.
const YOUNG_FOR: u32 = 10;
/// After that, it is read once in this many.
const REREAD_EVERY: u32 = 30;

/// What has been found in each process, kept between readings.
pub struct ProcessCache<T> {
    root: PathBuf,
    refreshes: u32,
    /// With the refresh from which each is no longer young.
    entries: BTreeMap<u32, (Option<T>, u32)>,
}

impl<T> ProcessCache<T> {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), refreshes: 0, entries: BTreeMap::new() }
    }

    /// `read` is given a process's folder. Returns `None` if the processes cannot be listed.
    pub fn refresh(&mut self, read: impl Fn(&Path) -> Option<T>) -> Option<()> {
        let folders = fs::read_dir(&self.root).ok()?.flatten();
        let ids = folders.filter_map(|folder| folder.file_name().to_str()?.parse::<u32>().ok());
        let now = self.refreshes;
        let mut known = std::mem::take(&mut self.entries);
        for id in ids {
            let read = || read(&self.root.join(id.to_string()));
            let entry = match known.remove(&id) {
                Some((_, old_at)) if now < old_at || id % REREAD_EVERY == now % REREAD_EVERY => {
                    (read(), old_at)
                }
                Some(entry) => entry,
                None => (read(), if now == 0 { 0 } else { now + YOUNG_FOR }),
            };
            self.entries.insert(id, entry);
        }
        self.refreshes += 1;
        Some(())
    }

    pub fn found(&self) -> impl Iterator<Item = (u32, &T)> {
        self.entries.iter().filter_map(|(&id, (found, _))| Some((id, found.as_ref()?)))
    }
}

/// `None` once it has ended, even if its parent has not yet noticed.
pub fn process(id: u32) -> Option<Process> {
    let stat = fs::read(format!("{PROC}/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name is in brackets, and may hold any character.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(Process { id, parent: fields.next()?.parse().ok(), name: ProgramName::of(name) })
}

pub fn program_sensor(names: Vec<ProgramName>) -> impl FnMut() -> Option<Option<ProgramName>> {
    let mut cache = ProcessCache::new(Path::new(PROC));
    move || {
        cache.refresh(|folder| names_of(folder).find(|name| names.contains(name)))?;
        let running = cache.found().find(|&(id, _)| process(id).is_some_and(|process| !process.is_own()));
        Some(running.map(|(_, name)| name.clone()))
    }
}

/// The kernel's name has a script's own, but only 15 bytes. The command has the whole of it, and a Windows game's.
fn names_of(folder: &Path) -> impl Iterator<Item = ProgramName> {
    let read = |file| String::from_utf8_lossy(&fs::read(folder.join(file)).unwrap_or_default()).into_owned();
    let short = read("comm").trim_end().to_owned();
    let command = read("cmdline");
    let mut words = command.split('\0');
    let program = words.next().map(ProgramName::of);
    let script = words.next().filter(|word| word.rsplit('/').next().is_some_and(|it| it.starts_with(&short)));
    [Some(ProgramName::of(&short)), program, script.map(ProgramName::of)].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_program_is_known_by_its_own_name_and_not_by_what_it_opens() {
        for (short, command, name, is_known) in [
            ("a-very-long-pro", "/opt/a-very-long-program\0--flag\0", "a-very-long-program", true),
            ("a-very-long-scr", "/bin/sh\0./a-very-long-script\0", "a-very-long-script", true),
            ("MainThread", "C:\\Games\\Elden Ring.exe\0", "elden ring", true),
            ("man", "man\0blender\0", "blender", false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("comm"), format!("{short}\n")).unwrap();
            fs::write(folder.path().join("cmdline"), command).unwrap();
            assert_eq!(names_of(folder.path()).any(|it| it.as_str() == name), is_known, "{name}");
        }
    }

    #[test]
    fn new_processes_are_read_at_once_and_old_ones_in_turn() {
        let root = tempfile::tempdir().unwrap();
        let folder = |id: u32| root.path().join(id.to_string());
        for id in 1..=2 * REREAD_EVERY {
            fs::create_dir(folder(id)).unwrap();
        }
        let mut cache = ProcessCache::new(root.path());
        let mut readings_in_refresh = || {
            let readings = Cell::new(0);
            cache.refresh(|_| Some(readings.replace(readings.get() + 1))).unwrap();
            (readings.get(), cache.found().count())
        };
        assert_eq!([readings_in_refresh(), readings_in_refresh()], [(60, 60), (2, 60)]);
        fs::create_dir(folder(1000)).unwrap();
        assert_eq!([readings_in_refresh(), readings_in_refresh()], [(3, 61), (3, 61)]);
        fs::remove_dir(folder(1000)).unwrap();
        assert_eq!(readings_in_refresh(), (2, 60));
    }
}
