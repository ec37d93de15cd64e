//! The log as a file, which rotates.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};

use crate::output::{LOG, plain_line};

const MAX_BYTES: u64 = 10_000_000;
const OLD_FILES: usize = 4;

static PATH: OnceLock<PathBuf> = OnceLock::new();

/// Only the first call that succeeds counts.
pub fn open(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    open_to_append(&path)?;
    PATH.get_or_init(|| path);
    Ok(())
}

/// Work goes on if the disk is full.
pub fn write(line: &str) {
    let Some(path) = PATH.get() else { return };
    let line = plain_line(&format!("{} {line}", jiff::ZonedDateTime::now().strftime("%F %T")));
    LOG.send(move || drop(append(path, &line)));
}

/// The file is opened for each line, since logrotate may have moved it or emptied it.
fn append(path: &Path, line: &str) -> io::Result<()> {
    if open_to_append(path)?.metadata()?.len() > MAX_BYTES {
        let mut files =
            FileRotate::new(path, AppendCount::new(OLD_FILES), ContentLimit::None, Compression::None, None);
        // If it cannot be moved, it grows.
        let _ = files.rotate();
    }
    open_to_append(path)?.write_all(line.as_bytes())
}

fn open_to_append(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn it_follows_logrotate_and_rotates_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        let [log, moved, rotated] = ["log", "log.old", "log.1"].map(|name| folder.path().join(name));
        append(&log, "first\n").unwrap();
        fs::rename(&log, &moved).unwrap();
        append(&log, "second\n").unwrap();
        assert_eq!([&moved, &log].map(|path| fs::read_to_string(path).unwrap()), ["first\n", "second\n"]);

        open_to_append(&log).unwrap().set_len(MAX_BYTES + 1).unwrap();
        append(&log, "third\n").unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "third\n");
        assert_eq!(rotated.metadata().unwrap().len(), MAX_BYTES + 1);
    }
}
