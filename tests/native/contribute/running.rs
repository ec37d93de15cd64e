//! The program while it contributes, and what it has said.

use std::fs::{File, read_to_string};
use std::path::Path;
use std::process::{Child, Command};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::command_line::program;
use crate::relay::rig::eventually;

/// On the CPU, at the usual priority, since a busy machine would starve it otherwise. No variable of the
/// person who runs the tests may point it at their server.
pub fn contributor(arguments: &str) -> Command {
    let mut command = program(arguments);
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("NICE_") || name.starts_with("MINER_"))
    {
        command.env_remove(name);
    }
    command.envs([("NICE_PRIORITY", "normal"), ("NICE_GPU", "0"), ("NICE_THREADS", "1")]);
    command.envs([("MINER_PRIORITY", "normal"), ("MINER_GPU_DEVICES", "0"), ("MINER_CPU_WORKERS", "1")]);
    command.env("MINER_METRICS_PORT", "0");
    command
}

pub struct Running {
    pub child: Child,
    scratch: TempDir,
}

impl Running {
    pub fn start(arguments: &str) -> Self {
        Self::spawn(&mut contributor(arguments), None)
    }

    pub fn keeping(data: &Path, arguments: &str) -> Self {
        Self::spawn(&mut contributor(arguments), Some(data))
    }

    pub fn spawn(command: &mut Command, data: Option<&Path>) -> Self {
        let scratch = tempdir().unwrap();
        let [output, log] = ["output", "log"].map(|name| File::create(scratch.path().join(name)).unwrap());
        command.arg("--data").arg(data.unwrap_or(scratch.path())).stdout(output).stderr(log);
        Self { child: command.spawn().unwrap(), scratch }
    }

    pub fn output(&self) -> String {
        read_to_string(self.scratch.path().join("output")).unwrap()
    }

    pub fn log(&self) -> String {
        read_to_string(self.scratch.path().join("log")).unwrap()
    }

    /// So far. It also checks that standard output holds nothing but JSON lines.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let output = self.output();
        let whole_lines = output.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines
            .map(|line| line.parse::<Value>().unwrap())
            .filter(|event| event["event"] == kind)
            .collect()
    }

    #[track_caller]
    pub fn until(&self, kind: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let find = || self.events(kind).into_iter().find(&is_wanted);
        assert!(eventually(|| find().is_some()), "no such {kind} in:\n{}\n{}", self.output(), self.log());
        find().unwrap()
    }

    #[track_caller]
    pub fn until_logged(&self, text: &str) {
        assert!(eventually(|| self.log().contains(text)), "no {text:?} in:\n{}", self.log());
    }

    pub fn last_status(&self) -> Value {
        self.events("status").pop().unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    pub fn exits_with(mut self, code: i32) -> Self {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "still running:\n{}", self.log());
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{}", self.log());
        self
    }

    /// The log has a thread of its own, so a line may come after the event that follows it.
    #[track_caller]
    pub fn has_logged(self, text: &str) -> Self {
        self.until_logged(text);
        self
    }
}

/// With `kill -9`.
impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
