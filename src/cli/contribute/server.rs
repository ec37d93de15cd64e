//! A client for the server that was named, or for one embedded in this process.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use async_trait::async_trait;
use lendwatt::engine::{Client, Http, NoReply, Request, Response};
use lendwatt::native::Network;
use lendwatt::server::{Server, Settings};
use reqwest::Url;

use super::console;

/// Saved work is filed under its server's root, and the embedded server has another port in each run.
const EMBEDDED_ROOT: &str = "embedded";

pub fn named(url: &Url) -> Result<Client> {
    Ok(Client { http: Rc::new(Network::to(url)?), root: url.as_str().trim_end_matches('/').into() })
}

/// As `lendwatt serve` is by default. Without a folder it keeps nothing.
pub async fn embedded(data: Option<PathBuf>) -> Result<Client> {
    let server = Server::bind(Settings::embedded(data)).await?;
    let client = named(&format!("http://{}", server.address()?).parse()?)?;
    tokio::spawn(async {
        if let Err(why) = server.run().await {
            console::warn(&format!("The embedded server has failed: {why:#}."));
        }
    });
    Ok(Client { http: Rc::new(Embedded(client)), root: EMBEDDED_ROOT.into() })
}

struct Embedded(Client);

#[async_trait(?Send)]
impl Http for Embedded {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        let url = request.url.replacen(EMBEDDED_ROOT, &self.0.root, 1);
        self.0.http.send(Request { url: &url, ..request }).await
    }
}
