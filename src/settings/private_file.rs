//! Files that hold a key or a password.

use std::io::{self, Write};
use std::path::Path;

use lendwatt_client::native::once_free;

/// Whole or not at all, and for this user alone to read.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    // A link stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    once_free(|| {
        // On Unix a temporary file is private from the start.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        #[cfg(windows)]
        crate::access_list::keep_others_out(file.path())?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    })
}
