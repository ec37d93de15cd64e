//! A client for the server that was named, or for one embedded in this process.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use lendwatt_client::Client;
use lendwatt_client::native::Network;
pub use reqwest::Url;

/// Starts `lendwatt serve` in this process, with its defaults. Without a folder it keeps nothing.
pub type Embed = fn(Option<PathBuf>) -> LocalBoxFuture<'static, Result<EmbeddedServer>>;

/// Serves until it is closed or dropped.
pub struct EmbeddedServer {
    pub client: Client,
    /// Awaiting this leaves the database whole in its one file.
    pub close: LocalBoxFuture<'static, ()>,
}

pub fn named(url: &Url) -> Result<Client> {
    let http = Rc::new(Network::to(url)?);
    Ok(Client { http, root: url.as_str().trim_end_matches('/').into() })
}
