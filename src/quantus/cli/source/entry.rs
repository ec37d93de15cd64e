//! One value of a source's option, as its own type.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use lendwatt_client::native::server_url;
use lendwatt_input::{label, switch};
use lendwatt_quantus::upstream::{Pin, Proxy, Secret, check_filled_in, clean_login, clean_token};
use lendwatt_settings::command_line::from_home;
use lendwatt_settings::{Refusal, text_file};
use lendwatt_terminal::server::Url;

use super::flags::*;
use super::server_url::{JOINERS, ServerUrl};

const MAX_FILE_BYTES: u64 = 4096;

#[derive(Clone)]
pub enum Entry {
    /// With what stood between them, if they are several.
    Pools(Vec<ServerUrl>, Option<char>),
    Node(ServerUrl),
    Relay(Url),
    Practice(bool),
    User(String),
    Password(Given<Secret>),
    Token(Given<Secret>),
    Pin(Given<Pin>),
    Worker(String),
    Tls(bool),
    Proxy(Proxy),
}

/// A file is read only when a run starts.
#[derive(Clone, PartialEq)]
pub enum Given<T> {
    Itself(T),
    InFile(PathBuf),
}

impl Entry {
    /// `None` for a key that is no source's. Given a login, a bare `--pool HOST:PORT` is a pool and not a relay.
    pub fn parse(key: &str, text: &str, has_login: bool) -> Result<Option<Self>, Refusal> {
        let text = text.trim_start_matches('\u{feff}');
        // A secret may have quotes of its own, and a login's are taken off with its other faults of pasting.
        let bare = without_quotes(text);
        let parse = || {
            Ok::<_, anyhow::Error>(Some(match key {
                URL | STRATUM => pools(bare)?,
                POOL => pools_or_relay(bare, has_login)?,
                NODE => Self::Node(ServerUrl::of_node(bare)?),
                PRACTICE => Self::Practice(switch(text)?),
                USER => Self::User(logins(text)?),
                // A rig's script passes its password on even when it has none.
                PASSWORD if text.trim().is_empty() => Self::Password(Given::Itself(Secret::public())),
                PASSWORD => Self::Password(Given::Itself(text.parse()?)),
                PASSWORD_FILE => Self::Password(Given::InFile(text.into())),
                TOKEN => Self::Token(Given::Itself(token(text)?)),
                TOKEN_FILE => Self::Token(Given::InFile(text.into())),
                PIN => Self::Pin(Given::Itself(bare.parse()?)),
                PIN_FILE => Self::Pin(Given::InFile(text.into())),
                WORKER => Self::Worker(worker(bare)?),
                TLS => Self::Tls(switch(text)?),
                PROXY => Self::Proxy(bare.parse()?),
                _ => return Ok(None),
            }))
        };
        parse().map_err(|why| Refusal::new(key, why))
    }
}

impl<T: Clone> Given<T> {
    /// `key` is that of the option for a file. The error does not quote the path, which may be a secret by mistake.
    pub fn read(&self, key: &str, parse: fn(&str) -> Result<T>) -> Result<T, Refusal> {
        match self {
            Self::Itself(value) => Ok(value.clone()),
            Self::InFile(path) => {
                let text = text_file::read(&from_home(path), MAX_FILE_BYTES).map_err(|why| {
                    Refusal::new(key, format!("the file could not be read: {why}"))
                        .in_terminal(format!("--{key} could not be read: {why}"))
                })?;
                parse(&text).map_err(|why| Refusal::new(key, why))
            }
        }
    }
}

impl Given<Secret> {
    pub fn is_public(&self) -> bool {
        matches!(self, Self::Itself(secret) if secret.is_public())
    }
}

/// Windows' `cmd` passes single quotes on, and Docker's `--env-file` both kinds.
fn without_quotes(text: &str) -> &str {
    let within = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote);
    within('"').or_else(|| within('\'')).unwrap_or(text)
}

fn pools(text: &str) -> Result<Entry> {
    let text = text.trim().trim_end_matches(JOINERS);
    let urls = text.split(JOINERS).map(ServerUrl::parse).collect::<Result<_>>()?;
    Ok(Entry::Pools(urls, JOINERS.into_iter().rfind(|&joiner| text.contains(joiner))))
}

fn pools_or_relay(text: &str, has_login: bool) -> Result<Entry> {
    match (pools(text), server_url(text)) {
        (Ok(_), Ok(relay)) if !has_login => Ok(Entry::Relay(relay)),
        (Ok(pools), _) => Ok(pools),
        (Err(_), Ok(relay)) => Ok(Entry::Relay(relay)),
        (Err(as_pool), Err(as_relay)) => bail!("for a relay, {as_relay}. For a pool, {as_pool:#}"),
    }
}

/// One login, or one for each of some joined pools.
fn logins(text: &str) -> Result<String> {
    let mut cleaned = String::new();
    for piece in text.split_inclusive(JOINERS) {
        let login = piece.strip_suffix(JOINERS).unwrap_or(piece);
        cleaned += &clean_login(login)?;
        cleaned += &piece[login.len()..];
    }
    Ok(label(&cleaned)?)
}

pub fn token(text: &str) -> Result<Secret> {
    let secret: Secret = text.parse()?;
    clean_token(secret.expose())?.parse().context("the token")
}

fn worker(text: &str) -> Result<String> {
    check_filled_in(text)?;
    Ok(label(text)?)
}
