//! Starts this program again: as a worker, to check settings, or as one of the page's tools.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use lendwatt_console as console;
use lendwatt_control::link::{Instruction, Report, WORKER_OPTION, json_of};
use lendwatt_settings::{Problem, Schema, Settings};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::{mpsc, oneshot};
#[cfg(windows)]
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::Workload;
use crate::supervisor::Exit;

/// A driver may be slow to list its cards.
const TIME_TO_CHECK: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Launcher {
    /// Found at the start, since an upgrade may replace the file.
    executable: PathBuf,
    /// The shared options that the app was given.
    arguments: Vec<OsString>,
    /// They would beat the settings that the page shows.
    unwanted_variables: Vec<OsString>,
}

pub enum News {
    Report(Report),
    /// It comes last.
    Exit(Exit),
}

/// The process saves its work and ends if this is dropped, or the app dies.
pub struct WorkerProcess {
    instructions: mpsc::UnboundedSender<Instruction>,
    kill: oneshot::Sender<()>,
}

impl Launcher {
    pub fn new(arguments: Vec<OsString>, schema: &Schema) -> Result<Self> {
        let names = std::env::vars_os().map(|(name, _)| name);
        let unwanted_variables = names.filter(|name| schema.is_variable(&name.to_string_lossy())).collect();
        Ok(Self { executable: std::env::current_exe()?, arguments, unwanted_variables })
    }

    /// The settings that the app's own command line gives, which beats the file.
    pub fn option_keys(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(|word| word.to_str()?.strip_prefix("--"))
    }

    pub fn command(&self, words: &[impl AsRef<str>]) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(words.iter().map(AsRef::as_ref)).args(&self.arguments).stdin(Stdio::null());
        for name in &self.unwanted_variables {
            command.env_remove(name);
        }
        // Ctrl-C is for the app to act on.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(CREATE_NO_WINDOW);
        command
    }

    /// The worker waits for [`Instruction::Begin`]. Its log becomes part of the app's.
    pub fn start(
        &self,
        workload: &Workload,
        settings: &Settings,
        listener: impl Fn(News) + Send + Sync + 'static,
    ) -> Result<WorkerProcess> {
        self.spawn(workload, settings, Stdio::piped(), listener)
    }

    /// Asks a worker, which begins no work, whether this machine can honour the settings.
    pub async fn check(
        &self,
        workload: &Workload,
        settings: &Settings,
        changed_keys: Vec<String>,
    ) -> Result<(), Problem> {
        let (sender, mut news) = mpsc::unbounded_channel();
        let process = self
            .spawn(workload, settings, Stdio::null(), move |heard| drop(sender.send(heard)))
            .map_err(|why| Problem::general(format!("{why:#}")))?;
        process.tell(Instruction::Check { changed_keys });
        let why = match tokio::time::timeout(TIME_TO_CHECK, news.recv()).await {
            Ok(Some(News::Exit(Exit::Clean))) => return Ok(()),
            Ok(Some(News::Report(Report::Failed(failure, _)))) => return Err(failure.problem),
            Ok(Some(News::Exit(Exit::Crashed(how)))) => how,
            _ => "it did not answer".into(),
        };
        process.kill();
        Err(Problem::general(format!("The work could not be tried with these settings ({why}).")))
    }

    fn spawn(
        &self,
        workload: &Workload,
        settings: &Settings,
        log: Stdio,
        listener: impl Fn(News) + Send + Sync + 'static,
    ) -> Result<WorkerProcess> {
        let mut command = self.command(&[workload.name, &format!("--{WORKER_OPTION}")]);
        command.args(workload.endless_arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut child =
            command.spawn().with_context(|| format!("{} could not be started", self.executable.display()))?;
        let (instructions, to_write) = mpsc::unbounded_channel();
        let (kill, is_to_die) = oneshot::channel();
        // Apart from the app's own task, which a worker that has hung must not hold up.
        tokio::spawn(write_instructions(child.stdin.take().expect("it is piped"), to_write));
        tokio::spawn(async move {
            tokio::select! {
                () = hear_out(&mut child, &listener) => {}
                Ok(()) = is_to_die => drop(child.start_kill()),
            }
            let exit = child.wait().await.map_or_else(|why| Exit::Crashed(why.to_string()), exit_of);
            listener(News::Exit(exit));
        });
        let process = WorkerProcess { instructions, kill };
        process.tell(Instruction::Settings(settings.text().into()));
        Ok(process)
    }
}

impl WorkerProcess {
    pub fn tell(&self, instruction: Instruction) {
        // If it has ended, its last news says so.
        let _ = self.instructions.send(instruction);
    }

    pub fn kill(self) {
        let _ = self.kill.send(());
    }
}

async fn write_instructions(mut input: ChildStdin, mut instructions: mpsc::UnboundedReceiver<Instruction>) {
    while let Some(instruction) = instructions.recv().await {
        if input.write_all(format!("{}\n", json_of(&instruction)).as_bytes()).await.is_err() {
            return;
        }
    }
}

/// Returns when the process has ended.
async fn hear_out(child: &mut Child, listener: &impl Fn(News)) {
    let reports = for_each_line(child.stdout.take(), |line| {
        // A driver may print there too.
        if let Ok(report) = serde_json::from_str(line) {
            listener(News::Report(report));
        }
    });
    let log = for_each_line(child.stderr.take(), |line| console::log(line.into()));
    let _ = tokio::join!(reports, log, child.wait());
}

async fn for_each_line(stream: Option<impl AsyncRead + Unpin>, take: impl Fn(&str)) {
    let Some(stream) = stream else { return };
    let mut lines = BufReader::new(stream).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        take(String::from_utf8_lossy(&line).trim_end());
    }
}

fn exit_of(status: ExitStatus) -> Exit {
    if status.success() {
        Exit::Clean
    } else if is_by_user(status) {
        Exit::Terminated
    } else {
        Exit::Crashed(status.to_string())
    }
}

/// Before the worker listens for signals. SIGKILL is also how a system that is short of memory ends a process.
#[cfg(unix)]
fn is_by_user(status: ExitStatus) -> bool {
    matches!(std::os::unix::process::ExitStatusExt::signal(&status), Some(libc::SIGTERM | libc::SIGINT))
}

/// This is Task Manager's code. A worker that ends with it by itself has first reported a failure.
#[cfg(windows)]
fn is_by_user(status: ExitStatus) -> bool {
    status.code() == Some(1)
}
