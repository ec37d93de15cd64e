//! What a user is told though they are not watching, and the command of their own that can tell them.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::str::FromStr;
use std::time::Duration;

use lendwatt_input::InputError;
use lendwatt_settings::Refusal;
use lendwatt_settings::command_line::from_home;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::task::JoinSet;
#[cfg(windows)]
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq)]
pub enum Alert {
    /// One of a workload's headlines.
    Found(String),
    /// The work has stopped by itself, for this reason.
    Stopped(String),
}

impl Alert {
    pub fn text(&self) -> &str {
        let (Self::Found(text) | Self::Stopped(text)) = self;
        text
    }

    fn event_name(&self) -> &'static str {
        match self {
            Self::Found(_) => "found",
            Self::Stopped(_) => "stopped",
        }
    }
}

/// A program and its arguments. No shell reads them.
#[derive(Clone, Debug, PartialEq)]
pub struct NotifyCommand {
    program: PathBuf,
    arguments: Vec<String>,
}

impl FromStr for NotifyCommand {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let whole = from_home(text.trim());
        if whole.is_file() {
            return Ok(Self { program: whole, arguments: Vec::new() });
        }
        // On Windows a backslash parts folders, and escapes nothing.
        let text = if cfg!(windows) { text.replace('\\', r"\\") } else { text.into() };
        let words =
            shlex::split(text.trim()).ok_or(InputError::Expected("a command whose quotes are all closed"))?;
        let (program, arguments) = words.split_first().ok_or(InputError::Empty)?;
        Ok(Self { program: from_home(program), arguments: arguments.into() })
    }
}

impl NotifyCommand {
    pub const KEY: &str = "notify-command";

    /// The first event may be months away, so a slip in the name is told before the work begins.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let why =
            "the notify command names no program that can be run. Check its spelling, or give its whole path";
        self.find_program().map(drop).map_err(|_| Refusal::new(Self::KEY, why))
    }

    /// Unlike `Command`, this also finds a `.cmd` or `.bat` file on Windows.
    fn find_program(&self) -> io::Result<PathBuf> {
        which::which(&self.program).map_err(io::Error::other)
    }

    /// What goes wrong is only logged. The arguments are not, since they may hold a token.
    pub async fn run(self, alert: Alert) {
        let program = self.program.display();
        match self.run_within(TIME_LIMIT, &alert).await {
            Ok(Some(status)) if status.success() => {}
            Ok(Some(status)) => tracing::warn!("The notify command {program} has failed ({status})."),
            Ok(None) => {
                tracing::warn!("The notify command {program} was ended after {} s.", TIME_LIMIT.as_secs());
            }
            Err(why) => tracing::warn!("The notify command {program} could not be started: {why}."),
        }
    }

    /// `None` if it had to be ended. The text may hold a server's words, so it is never an argument: `ssh` and
    /// `cmd` would hand that to a shell.
    async fn run_within(&self, limit: Duration, alert: &Alert) -> io::Result<Option<ExitStatus>> {
        let mut command = Command::new(self.find_program()?);
        command.args(&self.arguments).kill_on_drop(true);
        command.env("LENDWATT_EVENT", alert.event_name()).env("LENDWATT_MESSAGE", alert.text());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(CREATE_NO_WINDOW);
        let mut child = command.spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        let to_its_end = async {
            // It need not read this.
            let _ = input.write_all(format!("{}\n", alert.text()).as_bytes()).await;
            drop(input);
            child.wait().await
        };
        match tokio::time::timeout(limit, to_its_end).await {
            Ok(status) => status.map(Some),
            Err(_) => kill(&mut child).await.map(|()| None),
        }
    }
}

/// On Unix, with whatever it has started.
async fn kill(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    if let Some(group) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    child.kill().await
}

/// Runs a terminal's command for each alert, beside the work.
pub(crate) struct Notifier {
    command: Option<NotifyCommand>,
    running: RefCell<JoinSet<()>>,
}

impl Notifier {
    pub fn new(command: Option<NotifyCommand>) -> Self {
        Self { command, running: RefCell::default() }
    }

    pub fn tell(&self, alert: Alert) {
        if let Some(command) = &self.command {
            self.running.borrow_mut().spawn(command.clone().run(alert));
        }
    }

    /// A failure is told just before the program ends, which must not cut the command short.
    pub async fn finish(&self) {
        self.running.take().join_all().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_split_into_words_unless_it_is_a_file() {
        let command: NotifyCommand = " mail -s 'From my rig' \"$USER\";x\r\n".parse().unwrap();
        assert_eq!(
            (command.program.to_str(), command.arguments),
            (Some("mail"), ["-s", "From my rig", "$USER;x"].map(String::from).into())
        );
        assert!(["", " ", "say 'hello"].iter().all(|text| text.parse::<NotifyCommand>().is_err()));

        let file = tempfile::Builder::new().prefix("Ada's own ").tempfile().unwrap();
        let command: NotifyCommand = file.path().to_str().unwrap().parse().unwrap();
        assert_eq!((command.program.as_path(), command.arguments.len()), (file.path(), 0));
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_command_that_hangs_is_ended_with_its_children() {
        let folder = tempfile::tempdir().unwrap();
        let [ended, late] = ["ended", "late"].map(|name| folder.path().join(name));
        let child = format!("until [ -e {} ]; do sleep 0.1; done; touch {}", ended.display(), late.display());
        let command: NotifyCommand = format!("sh -c '({child}) & sleep 600'").parse().unwrap();
        let ending = command.run_within(Duration::from_millis(100), &Alert::Stopped("Why.".into())).await;
        assert_eq!(ending.unwrap(), None);
        std::fs::write(ended, "").unwrap();
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert!(!late.exists());
    }
}
