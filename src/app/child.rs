//! The processes that work for the app.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use anyhow::{Context, Result};
use lendwatt_control::Order;
use lendwatt_settings::{Schema, Settings, SettingsError};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout, Command};

#[derive(Clone)]
pub struct Launcher {
    /// Found at the start, since an upgrade may replace the file.
    executable: PathBuf,
    /// The shared options that the app was given.
    arguments: Vec<OsString>,
    settings_file: PathBuf,
    schema: Schema,
}

impl Launcher {
    pub fn new(arguments: Vec<OsString>, settings_file: PathBuf, schema: Schema) -> Result<Self> {
        Ok(Self { executable: std::env::current_exe()?, arguments, settings_file, schema })
    }

    pub fn settings(&self) -> Result<Settings, SettingsError> {
        Settings::read(&self.settings_file, &self.schema)
    }

    pub fn command(&self, words: &[impl AsRef<str>]) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(words.iter().map(AsRef::as_ref)).args(&self.arguments).stdin(Stdio::null());
        // They would beat the settings that the page shows.
        for (name, _) in std::env::vars_os() {
            if self.schema.is_variable(&name.to_string_lossy()) {
                command.env_remove(name);
            }
        }
        // Ctrl-C is for the app to act on.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(CREATE_NO_WINDOW);
        command
    }

    /// `None` unless the command is one that contributes. Else its option for going on until it is stopped, if it needs one.
    fn words_for<'a>(&self, workload: &'a str) -> Option<Vec<&'a str>> {
        let options = Vec::from_iter(
            self.schema.program().find_subcommand(workload)?.get_arguments().filter_map(|it| it.get_long()),
        );
        let repeat = options.contains(&"repeat").then_some("--repeat");
        options
            .contains(&"supervised")
            .then(|| [workload, "--supervised", "--json"].into_iter().chain(repeat).collect())
    }

    pub fn start(&self, workload: &str) -> Result<Child> {
        let words = self.words_for(workload).with_context(|| format!("there is no workload {workload:?}"))?;
        let settings = self.settings()?;
        // The page has no use for them, and every account could read them.
        let wants_metrics = settings.table(workload).contains("metrics-port");
        let mut command = self.command(&words);
        command.args((!wants_metrics).then_some("--no-metrics")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process =
            command.spawn().with_context(|| format!("{} could not be started", self.executable.display()))?;
        let (input, output) =
            (process.stdin.take().expect("it is piped"), process.stdout.take().expect("it is piped"));
        Ok(Child { process, input, lines: BufReader::new(output).lines(), is_ending: false })
    }
}

#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// It saves its work and ends if this is dropped, or the app dies.
pub struct Child {
    process: tokio::process::Child,
    input: ChildStdin,
    lines: Lines<BufReader<ChildStdout>>,
    /// It has been told to.
    pub is_ending: bool,
}

impl Child {
    pub async fn tell(&mut self, order: Order) {
        self.is_ending |= matches!(order, Order::Stop | Order::Leave);
        // If it has ended, the next event says so.
        let _ = self.input.write_all(format!("{}\n", serde_json::json!(order)).as_bytes()).await;
    }

    /// Its next event, or else how it ended. Safe to cancel.
    pub async fn next_event(&mut self) -> Result<Value, Option<ExitStatus>> {
        while let Ok(Some(line)) = self.lines.next_line().await {
            if let Ok(event) = line.parse() {
                return Ok(event);
            }
        }
        Err(self.process.wait().await.ok())
    }

    pub async fn kill(&mut self) {
        let _ = self.process.kill().await;
    }
}
