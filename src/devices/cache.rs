//! Things that are slow to work out and safe to lose: compiled kernels, and the choices among them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::PathBuf;

use atomic_write_file::AtomicWriteFile;

/// A file is named for its key and this release, and holds a checksum and then the value.
/// One that is damaged, or that cannot be read or written, is as good as absent.
#[derive(Clone, Debug, Default)]
pub struct Cache(pub Option<PathBuf>);

impl Cache {
    pub fn get(&self, key: impl Hash) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(key)?).ok()?;
        let (checksum, value) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == digest(value)).then(|| value.into())
    }

    pub fn put(&self, key: impl Hash, value: &[u8]) {
        let (Some(folder), Some(path)) = (&self.0, self.path(key)) else { return };
        let _ = fs::create_dir_all(folder).and_then(|()| {
            let mut file = AtomicWriteFile::open(path)?;
            file.write_all(&[&digest(value).to_le_bytes(), value].concat())?;
            file.commit()
        });
    }

    fn path(&self, key: impl Hash) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(format!("kernel-{:016x}", digest((env!("CARGO_PKG_VERSION"), key)))))
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
