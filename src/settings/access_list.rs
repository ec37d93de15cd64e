//! Closing a file or folder to other accounts on Windows.

#![expect(unsafe_code, reason = "the standard library has no access lists")]

use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, SECURITY_MAX_SID_SIZE, SetFileSecurityW, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// Windows puts the identifier after the structure that points to it.
#[repr(C)]
struct UserWithRoom {
    user: TOKEN_USER,
    identifier: [u8; SECURITY_MAX_SID_SIZE as usize],
}

/// A file would otherwise be as open as its folder, which may be anywhere.
pub fn keep_others_out(path: &Path) -> io::Result<()> {
    // Inherits nothing, and allows everything to the user. A folder passes that on. It names the user and not the
    // file's owner, which after "Run as administrator" is a group that ordinary starts are not in.
    let inheritance = if path.is_dir() { "OICI" } else { "" };
    let rule = format!("D:P(A;{inheritance};FA;;;{})", user_identifier()?);
    let rule = Vec::from_iter(rule.encode_utf16().chain([0]));
    let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    let mut rights = null_mut();
    // SAFETY: both texts end in a zero, and the descriptor is freed once, after its use.
    unsafe {
        check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rule.as_ptr(),
            SDDL_REVISION_1,
            &mut rights,
            null_mut(),
        ))?;
        let outcome = check(SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, rights));
        LocalFree(rights);
        outcome
    }
}

/// Such as `S-1-5-21-…`. It is the same whether or not the process is elevated.
fn user_identifier() -> io::Result<String> {
    let mut token = null_mut();
    // SAFETY: the call has succeeded, so the handle is open and has no other owner.
    let token = unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        OwnedHandle::from_raw_handle(token)
    };

    let mut found = UserWithRoom { user: TOKEN_USER::default(), identifier: [0; _] };
    let mut size = size_of::<UserWithRoom>() as u32;
    let mut text = null_mut();
    // SAFETY: `found` has that size, and stays in place while its pointer is used. The text ends in a zero, and is
    // freed once, after its use.
    unsafe {
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            (&raw mut found).cast(),
            size,
            &mut size,
        ))?;
        check(ConvertSidToStringSidW(found.user.User.Sid, &mut text))?;
        let letters = Vec::from_iter((0..).map(|at| *text.add(at)).take_while(|&letter| letter != 0));
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&letters))
    }
}

fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
