//! A client for the server that was named, or for one embedded in this process.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use lendwatt_client::{Client, Http, NoReply, Request, Response};
use lendwatt_client::native::Network;
use lendwatt_server::{Server, Settings, is_locked};
use reqwest::Url;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::console;

/// Saved work is filed under its server's root, and the embedded server has another port in each run.
const EMBEDDED_ROOT: &str = "embedded";
const LOCK_INTERVAL: Duration = Duration::from_millis(500);

pub fn named(url: &Url) -> Result<Client> {
    Ok(Client { http: Rc::new(Network::to(url)?), root: url.as_str().trim_end_matches('/').into() })
}

/// Serves until it is closed or dropped.
pub struct EmbeddedServer {
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl EmbeddedServer {
    /// As `lendwatt serve` is by default. Without a folder it keeps nothing.
    pub async fn start(data: Option<PathBuf>) -> Result<(Self, Client)> {
        let server = loop {
            match Server::bind(Settings::embedded(data.clone())).await {
                Err(why) if is_locked(&why) => {
                    console::warn(
                        "Another program has locked the embedded server's database. Waiting for it.",
                    );
                    tokio::time::sleep(LOCK_INTERVAL).await;
                }
                server => break server?,
            }
        };
        let client = named(&format!("http://{}", server.address()?).parse()?)?;
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(async {
            if let Err(why) = server.run(async { _ = stopped.await }).await {
                console::warn(&format!("The embedded server has failed: {why:#}."));
            }
        });
        Ok((Self { stop, task }, Client { http: Rc::new(Embedded(client)), root: EMBEDDED_ROOT.into() }))
    }

    /// Leaves the database whole in its one file.
    pub async fn close(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

struct Embedded(Client);

#[async_trait(?Send)]
impl Http for Embedded {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        let url = request.url.replacen(EMBEDDED_ROOT, &self.0.root, 1);
        self.0.http.send(Request { url: &url, ..request }).await
    }
}
