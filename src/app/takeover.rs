//! A data folder has one app. A newer one takes the place of the one that is running.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use lendwatt_client::Order;
use lendwatt_control::{Listing, Program, Request, RunFile};
use semver::Version;

use crate::saved_run::SavedRun;

/// The other may be just starting or ending.
const TRIES: u32 = 100;
const BETWEEN_TRIES: Duration = Duration::from_millis(100);

pub enum Claim {
    Reserved(RunFile),
    Running(Listing),
}

/// The running app, unless this program is to take its place.
pub fn app_to_keep(data: &Path) -> Option<Listing> {
    let this = Program::this();
    Listing::of(data, RunFile::APP).filter(|running| !supersedes(&this, running.program.as_ref()))
}

pub async fn claim(data: &Path) -> Result<Claim> {
    for _ in 0..TRIES {
        let reserved = RunFile::reserve(data, RunFile::APP)
            .with_context(|| format!("could not use {}", data.display()))?;
        if let Some(file) = reserved {
            return Ok(Claim::Reserved(file));
        }
        match Listing::of(data, RunFile::APP) {
            Some(running) if supersedes(&Program::this(), running.program.as_ref()) => {
                end(&running, data).await?
            }
            Some(running) => return Ok(Claim::Running(running)),
            None => tokio::time::sleep(BETWEEN_TRIES).await,
        }
    }
    bail!("another app holds {}, and does not answer", data.display())
}

async fn end(running: &Listing, data: &Path) -> Result<()> {
    tracing::info!("Taking over from the app in process {}.", running.process);
    // It takes the order for its user's Quit, and saves that.
    let saved = SavedRun::read(data);
    let ended = running.give(Request::Order(Order::Leave), data, RunFile::APP).await;
    if saved != SavedRun::read(data) {
        saved.write(data);
    }
    ended.context("could not take over from the running app")
}

/// The same release does so from another folder, since the running one may have lost its file. 0.2.0 names no program.
fn supersedes(this: &Program, running: Option<&Program>) -> bool {
    let Some(running) = running else { return true };
    match (Version::parse(&this.version), Version::parse(&running.version)) {
        (Ok(ours), Ok(theirs)) => ours > theirs || ours == theirs && this.path != running.path,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_older_or_a_moved_program_is_superseded() {
        let program = |version: &str, path: &str| Program { version: version.into(), path: path.into() };
        let this = program("0.10.0", "new");
        assert!(supersedes(&this, None));
        for (version, path, is_superseded) in [
            ("0.9.0", "new", true),
            ("0.10.0-rc.1", "new", true),
            ("0.10.0", "old", true),
            ("0.10.0", "new", false),
            ("0.11.0", "old", false),
        ] {
            assert_eq!(supersedes(&this, Some(&program(version, path))), is_superseded, "{version} {path}");
        }
    }
}
