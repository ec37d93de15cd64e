//! The server that a command uses when none is named.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::FutureExt;
use lendwatt_client::{Client, Http, NoReply, Request, Response};
use lendwatt_server::{Server, Settings, is_locked};
use lendwatt_terminal::server::{EmbeddedServer, named};
use tokio::sync::oneshot;

/// Saved work is filed under its server's root, and the embedded server has another port in each run.
const EMBEDDED_ROOT: &str = "embedded";
const LOCK_INTERVAL: Duration = Duration::from_millis(500);

pub async fn start(data: Option<PathBuf>) -> Result<EmbeddedServer> {
    let server = loop {
        match Server::bind(Settings::embedded(data.clone())).await {
            Err(why) if is_locked(&why) => {
                tracing::warn!(
                    "Another program has locked the embedded server's database. Waiting for it. If that is a run of \
                     an earlier release, stop it."
                );
                tokio::time::sleep(LOCK_INTERVAL).await;
            }
            server => break server?,
        }
    };
    let client = named(&format!("http://{}", server.address()?).parse()?)?;
    let (stop, stopped) = oneshot::channel::<()>();
    let task = tokio::spawn(async {
        if let Err(why) = server.run(async { _ = stopped.await }).await {
            tracing::warn!("The embedded server has failed: {why:#}.");
        }
    });
    let close = async {
        drop(stop);
        let _ = task.await;
    };
    let client = Client { http: Rc::new(Embedded(client)), root: EMBEDDED_ROOT.into() };
    Ok(EmbeddedServer { client, close: close.boxed_local() })
}

struct Embedded(Client);

#[async_trait(?Send)]
impl Http for Embedded {
    async fn send(&self, request: Request<'_>) -> Result<Response, NoReply> {
        let url = request.url.replacen(EMBEDDED_ROOT, &self.0.root, 1);
        self.0.http.send(Request { url: &url, ..request }).await
    }
}
