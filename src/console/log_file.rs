//! The log as a file, which rotates.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};

use crate::output::{LOG, plain_line};

const MAX_BYTES: usize = 10_000_000;
const OLD_FILES: usize = 4;

static FILE: OnceLock<Mutex<FileRotate<AppendCount>>> = OnceLock::new();

pub fn open(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    // The library would say nothing of a file that it cannot write.
    File::options().append(true).create(true).open(&path)?;
    let limit = ContentLimit::BytesSurpassed(MAX_BYTES);
    FILE.get_or_init(|| {
        FileRotate::new(path, AppendCount::new(OLD_FILES), limit, Compression::None, None).into()
    });
    Ok(())
}

/// Work goes on if the disk is full.
pub fn write(line: &str) {
    let Some(file) = FILE.get() else { return };
    let line = plain_line(&format!("{} {line}", jiff::ZonedDateTime::now().strftime("%F %T")));
    LOG.send(move || drop(file.lock().map(|mut file| file.write_all(line.as_bytes()))));
}
