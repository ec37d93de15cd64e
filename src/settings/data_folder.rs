//! Where data is kept unless `--data` says otherwise, and who may read it.

use std::fs;
use std::io;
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

/// Makes the folder if need be, and closes it to other accounts.
#[cfg(unix)]
pub fn make_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    const STICKY: u32 = 0o1000;
    const GROUP_AND_OTHERS: u32 = 0o077;

    let close = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let mode = fs::metadata(folder)?.permissions().mode();
        fs::set_permissions(folder, fs::Permissions::from_mode(mode & !GROUP_AND_OTHERS))
    };
    // Such as /tmp or a home folder, which has other uses.
    let is_shared = fs::metadata(folder).is_ok_and(|it| it.permissions().mode() & STICKY != 0)
        || folder.canonicalize().is_ok_and(|it| Some(it) == std::env::home_dir());
    if is_shared || close(folder).is_err() { close(&folder.join("records")) } else { Ok(()) }
}

/// Makes the folder if need be, and closes a new one to other accounts. The usual one is inside a private folder.
#[cfg(windows)]
pub fn make_private(folder: &Path) -> io::Result<()> {
    if folder.exists() || usual().as_deref() == Some(folder) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    crate::access_list::keep_others_out(folder)
}
