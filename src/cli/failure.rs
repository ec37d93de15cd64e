//! Tells of the error that ends the program: on standard error, in the log file, and to the app if this is its worker.

use std::io::{Write, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgMatches;
use lendwatt_console::{Usage, log_file, output};
use lendwatt_settings::Refusal;
use lendwatt_settings::command_line::from_home;

const BAD_ARGUMENTS: u8 = 2;

pub fn report(
    error: &anyhow::Error,
    #[cfg_attr(not(feature = "server"), expect(unused_variables, reason = "there are no workers"))]
    matches: &ArgMatches,
) -> ExitCode {
    #[cfg(feature = "server")]
    if lendwatt_terminal::worker::is_worker(matches) {
        lendwatt_terminal::worker::report_error(matches.subcommand_name().unwrap_or_default(), error);
    }
    let line = format!("error: {error:#}");
    write_to_log_file(&line);
    output::ERR.send(move || drop(writeln!(stderr(), "{line}")));
    if error.is::<Usage>() || error.is::<Refusal>() { BAD_ARGUMENTS.into() } else { ExitCode::FAILURE }
}

/// This is also how the help and the version are printed.
pub fn report_arguments(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    write_to_log_file(error.to_string().lines().next().unwrap_or_default());
    BAD_ARGUMENTS.into()
}

/// The error may have come before the file was opened, or before the arguments were understood.
fn write_to_log_file(line: &str) {
    if let Some(path) = log_file_in_arguments() {
        let _ = log_file::open(&path);
    }
    log_file::write(line);
}

fn log_file_in_arguments() -> Option<PathBuf> {
    let mut words = std::env::args_os();
    while let Some(word) = words.next() {
        if word == "--log-file" {
            return words.next().filter(|path| !path.to_string_lossy().starts_with('-')).map(from_home);
        }
        if let Some(path) = word.to_str().and_then(|word| word.strip_prefix("--log-file=")) {
            return Some(from_home(path));
        }
    }
    None
}
