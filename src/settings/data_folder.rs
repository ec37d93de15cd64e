//! Where data is kept unless `--data` says otherwise.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use directories::ProjectDirs;

/// `None` if there is no home folder.
pub fn usual() -> Option<PathBuf> {
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let folders = ProjectDirs::from("", "", "lendwatt")?;
        Some(moved(folders.data_dir(), folders.data_local_dir()).into())
    });
    FOLDER.clone()
}

/// The two differ on Windows, where 0.1.0 used the roaming one. That follows its user to other machines, which
/// would then send the same results again. If it cannot be moved now, it stays in use.
fn moved<'a>(roaming: &'a Path, local: &'a Path) -> &'a Path {
    if local.exists() || !roaming.exists() {
        return local;
    }
    let _ = local.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(roaming, local));
    // Another process may have moved it first.
    if roaming.exists() { roaming } else { local }
}
