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
        keep_others_out(file.path())?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    })
}

/// A file would otherwise be as open as its folder, which may be anywhere.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no access lists")]
pub(crate) fn keep_others_out(path: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
    };
    use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, SetFileSecurityW};

    // Inherits nothing, and allows everything to the owner. A folder passes that on.
    let rule = match path.is_dir() {
        true => windows_sys::w!("D:P(A;OICI;FA;;;OW)"),
        false => windows_sys::w!("D:P(A;;FA;;;OW)"),
    };
    let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    let mut rights = null_mut();
    // SAFETY: both texts end in a zero, and the descriptor is freed once, after its use.
    unsafe {
        let is_set = ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rule,
            SDDL_REVISION_1,
            &mut rights,
            null_mut(),
        ) != 0
            && SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, rights) != 0;
        let outcome = if is_set { Ok(()) } else { Err(io::Error::last_os_error()) };
        LocalFree(rights);
        outcome
    }
}
