//! The real program, on a copy of what each release stored. `tests/formats/README.md` describes the samples.

mod release_0_1;
mod release_0_2;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::{TempDir, tempdir};

use crate::contribute::running::{Running, contributor};
use crate::server::Served;

const DATABASE: &str = "coordinator.sqlite";

/// By their paths within it.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut to_visit = vec![folder.to_owned()];
    while let Some(path) = to_visit.pop() {
        if path.is_dir() {
            to_visit.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files.insert(path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap());
        }
    }
    files
}

struct Data(TempDir);

impl Data {
    fn copy_of(samples: &str) -> Self {
        let data = Self(tempdir().unwrap());
        for (name, bytes) in files_in(&Path::new(samples).join("data")) {
            fs::create_dir_all(data.path(&name).parent().unwrap()).unwrap();
            fs::write(data.path(name), bytes).unwrap();
        }
        data
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn serve(&self, options: &str) -> Served {
        Served::logging_to(Stdio::null(), self.0.path(), options)
    }

    fn start(&self, arguments: &str) -> Running {
        Running::keeping(self.0.path(), arguments)
    }

    /// The samples name a server that does not exist, so this one answers for it as the proxy.
    fn contribute(&self, options: &str, server: &Served) -> Running {
        let mut command = contributor(&format!("nice --json {options}"));
        command.envs([("HTTP_PROXY", &*server.1), ("http_proxy", &server.1)]);
        command.env_remove("NO_PROXY").env_remove("no_proxy");
        Running::spawn(&mut command, Some(self.0.path())).exits_with(0)
    }

    #[track_caller]
    fn assert_still_has(&self, files: BTreeMap<PathBuf, Vec<u8>>, folder: &str) {
        let now = files_in(&self.path(folder));
        assert!(!files.is_empty());
        files.iter().for_each(|(name, bytes)| assert!(now.get(name) == Some(bytes), "{name:?} has changed"));
    }
}
