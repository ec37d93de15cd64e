//! `lendwatt serve`: the page, the package, a small coordinator for nice numbers, and the Quantus relay.

mod body;
mod compression;
mod connections;
mod coordinator;
mod error;
mod headers;
mod limits;
mod relay;
mod site;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use axum::http::StatusCode;
use axum::{Router, middleware};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::net::{TcpListener, TcpSocket};
use tower_http::timeout::TimeoutLayer;

use coordinator::DatabaseThread;
use coordinator::store::Course;
pub use coordinator::store::{Store, StoredResult, backup, is_locked};
pub use coordinator::{field_size, now};
pub use headers::CONTENT_SECURITY_POLICY;
use lendwatt_nice::Base;
use lendwatt_quantus::upstream::Upstream;
use lendwatt_quantus::wire::Terms;
pub use limits::Limits;
use limits::RateLimiter;
pub use site::Site;

/// Room for the relay's visitors to connect all at once, as they do after a restart.
const BACKLOG: u32 = 4096;
/// From the end of its headers. The relay holds a poll for less.
const LONGEST_REQUEST: Duration = Duration::from_secs(60);
/// The base that the public search is working on.
const USUAL_BASE: u32 = 50;

pub struct Settings {
    pub listen: SocketAddr,
    /// Without one, it carries on where it was.
    pub base: Option<Base>,
    /// It does not go on to the next base.
    pub stays: bool,
    /// If there is to be a thread that searches fields again, this is called on it first.
    pub spare_thread: Option<fn()>,
    pub logs_finds: bool,
    /// For both modes. See [`field_size`].
    pub field_size: Option<u64>,
    /// Without a folder, fields and results last only as long as the server.
    pub data: Option<PathBuf>,
    pub site: Site,
    pub upstream: Upstream,
    pub payee: Option<String>,
    pub limits: Limits,
}

impl Settings {
    /// For a server whose only client is the program that it is embedded in. That alone says how much of the machine
    /// is used, so second searches wait for a later `lendwatt serve`.
    pub fn embedded(data: Option<PathBuf>) -> Self {
        Self {
            listen: ([127, 0, 0, 1], 0).into(),
            base: None,
            stays: false,
            spare_thread: None,
            logs_finds: false,
            field_size: None,
            data,
            site: Site::None,
            upstream: Upstream::Practice,
            payee: None,
            limits: Limits::HIGHEST,
        }
    }
}

pub struct Server {
    /// The first that is handed out, if it has work left.
    pub base: Base,
    listener: TcpListener,
    routes: Router,
    limiter: Arc<RateLimiter>,
    database: DatabaseThread,
    upstream_failure: BoxFuture<'static, lendwatt_client::RequestError>,
}

impl Server {
    pub async fn bind(settings: Settings) -> anyhow::Result<Self> {
        let Settings {
            listen,
            base,
            stays,
            spare_thread,
            logs_finds,
            field_size,
            data,
            site,
            upstream,
            payee,
            limits,
        } = settings;
        // Each waiting visitor holds a socket, and the usual limit is 1,024 or less.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!("The limit on open files, and so on visitors, could not be raised: {error}.");
        }
        let listener = listen_on(listen).with_context(|| format!("could not listen on {listen}"))?;
        let terms = Terms { source: upstream.terms().source, payee };
        let (link, upstream_failure) = upstream.open_for_relay();
        let limiter = Arc::new(RateLimiter::new(limits));
        let mut store = match &data {
            Some(data) => {
                Store::open(data).with_context(|| format!("could not use the data in {}", data.display()))?
            }
            None => Store::in_memory()?,
        };
        store.has_spare_thread = spare_thread.is_some();
        let base = store.first_base(base)?.unwrap_or(USUAL_BASE.try_into()?);
        let database = DatabaseThread::start(store, logs_finds)?;
        spare_thread
            .into_iter()
            .try_for_each(|prepare| coordinator::spawn_spare_thread(database.clone(), prepare))?;
        let routes = coordinator::routes(
            database.clone(),
            Course { first: base, stays, field_size },
            limits.max_open_claims.get(),
        )?
        .merge(relay::routes(link, terms, limits.max_visitors.get())?)
        .merge(site.routes())
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, LONGEST_REQUEST))
        .layer(middleware::map_response(error::as_json))
        .layer(middleware::from_fn_with_state(limiter.clone(), limits::admit))
        .layer(middleware::from_fn(headers::add));
        Ok(Self { base, listener, routes, limiter, database, upstream_failure: upstream_failure.boxed() })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Whatever has been acknowledged is on disk, so the process may be ended at any moment. After `stop`,
    /// it is all in the database's one file.
    pub async fn run(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let ending = tokio::select! {
            () = connections::serve(self.listener, self.routes, stop) => Ok(()),
            never = self.limiter.keep_forgetting_idle_addresses() => never,
            why = self.upstream_failure => Err(why.into()),
        };
        self.database.close().await.and(ending)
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
