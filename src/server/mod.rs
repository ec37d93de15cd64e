//! `lendwatt serve`: the page, the package, a small coordinator for nice numbers, and the Quantus relay.

mod body;
mod coordinator;
mod error;
mod relay;
mod site;
mod store;

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::net::{TcpListener, TcpSocket};

use crate::nice::Base;
use crate::quantus::upstream::Upstream;
use crate::quantus::wire::Terms;
pub use site::Site;
use store::Store;

/// Room for the relay's visitors to connect all at once, as they do after a restart.
const BACKLOG: u32 = 4096;

pub struct Settings {
    pub listen: SocketAddr,
    pub base: Base,
    pub field_size: u64,
    pub data: PathBuf,
    pub site: Site,
    pub upstream: Upstream,
    pub payee: Option<String>,
}

pub struct Server {
    listener: TcpListener,
    routes: Router,
    upstream_failure: BoxFuture<'static, String>,
}

impl Server {
    pub async fn bind(settings: Settings) -> anyhow::Result<Self> {
        let Settings { listen, base, field_size, data, site, upstream, payee } = settings;
        // Each waiting visitor holds a socket, and the usual limit is 1,024 or less.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            log(&format!("The limit on open files, and so on visitors, could not be raised: {error}."));
        }
        let listener = listen_on(listen).with_context(|| format!("could not listen on {listen}"))?;
        let store =
            Store::open(&data).with_context(|| format!("could not use the data in {}", data.display()))?;
        let terms = Terms { source: upstream.source(), payee };
        let (link, upstream_failure) = upstream.open(log);
        let routes = coordinator::routes(store, base, field_size)?
            .merge(relay::routes(link, terms)?)
            .merge(site.routes())
            .layer(middleware::from_fn(allow_any_origin));
        Ok(Self { listener, routes, upstream_failure: upstream_failure.boxed() })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Whatever has been acknowledged is on disk, so the process may be ended at any moment.
    pub async fn run(self) -> anyhow::Result<()> {
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        tokio::select! {
            served = axum::serve(listener, self.routes) => Ok(served?),
            why = self.upstream_failure => Err(anyhow::Error::msg(why)),
        }
    }
}

fn listen_on(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // For a quick restart. On Windows it would let two servers share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// One request's panic must not fail all that follow.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn log(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Nothing here is private and nothing uses credentials, so any page may call it.
async fn allow_any_origin(request: Request, next: Next) -> Response {
    let mut response = match *request.method() {
        Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ => next.run(request).await,
    };
    response.headers_mut().extend(
        [
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "*"),
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, OPTIONS"),
            (header::ACCESS_CONTROL_MAX_AGE, "86400"),
            (header::CACHE_CONTROL, "no-cache"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ]
        .map(|(name, value)| (name, HeaderValue::from_static(value))),
    );
    response
}
