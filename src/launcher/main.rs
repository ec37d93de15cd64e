//! `Lendwatt App.exe`. A Windows program either has a console or cannot print to one, so this starts the one that has,
//! with its console hidden.

#![windows_subsystem = "windows"]

use std::io::{self, BufRead, BufReader};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

fn main() {
    match run_app() {
        Ok(None) => {}
        Ok(Some(last_words)) => show(&last_words),
        Err(why) => show(&format!(
            "lendwatt.exe could not be started: {why}\n\nUnpack the whole zip first, and keep its files together."
        )),
    }
}

/// If it fails, this gives the last line of its log.
fn run_app() -> io::Result<Option<String>> {
    let mut app = Command::new(std::env::current_exe()?.with_file_name("lendwatt.exe"))
        .arg("app")
        .args(std::env::args_os().skip(1))
        .creation_flags(CREATE_NO_WINDOW)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let log = BufReader::new(app.stderr.take().expect("it is piped"));
    let last_words = log.lines().map_while(Result::ok).filter(|line| !line.is_empty()).last();
    Ok(last_words.filter(|_| !app.wait().is_ok_and(|exit| exit.success())))
}

#[expect(unsafe_code, reason = "it calls Windows")]
fn show(text: &str) {
    let text = Vec::from_iter(text.encode_utf16().chain([0]));
    // SAFETY: both texts end in a zero.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), windows_sys::w!("Lendwatt"), MB_ICONERROR) };
}
