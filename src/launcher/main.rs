//! `Lendwatt App.exe`. A Windows program either has a console or cannot print to one, so this starts the one that has,
//! with its console hidden.

#![windows_subsystem = "windows"]

use std::io::{self, BufRead, BufReader};
use std::os::windows::process::CommandExt;
use std::process::{ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

const TIME_TO_READ_LOG: Duration = Duration::from_secs(1);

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
    let options = Vec::from_iter(std::env::args_os().skip(1));
    let mut command = Command::new(std::env::current_exe()?.with_file_name("lendwatt.exe"));
    command.arg("app").args(&options).creation_flags(CREATE_NO_WINDOW);
    // A browser that the app starts inherits its working folder, which then cannot be deleted. After a double-click,
    // that would be the program's own.
    if options.is_empty()
        && let Some(home) = std::env::home_dir()
    {
        command.current_dir(home);
    }
    let mut app = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;

    // That browser inherits the pipe too, so the log may not end when the app does.
    let log = app.stderr.take().expect("it is piped");
    let last_line = Arc::new(Mutex::new(None));
    let (log_end, has_log_ended) = mpsc::channel();
    let kept = last_line.clone();
    std::thread::spawn(move || {
        keep_last_line(log, &kept);
        log_end.send(())
    });
    if app.wait()?.success() {
        return Ok(None);
    }
    let _ = has_log_ended.recv_timeout(TIME_TO_READ_LOG);
    Ok(last_line.lock().expect("no holder panics").take())
}

fn keep_last_line(log: ChildStderr, kept: &Mutex<Option<String>>) {
    for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        if !line.is_empty() {
            *kept.lock().expect("no holder panics") = Some(line);
        }
    }
}

#[expect(unsafe_code, reason = "it calls Windows")]
fn show(text: &str) {
    let text = Vec::from_iter(text.encode_utf16().chain([0]));
    // SAFETY: both texts end in a zero.
    unsafe { MessageBoxW(std::ptr::null_mut(), text.as_ptr(), windows_sys::w!("Lendwatt"), MB_ICONERROR) };
}
