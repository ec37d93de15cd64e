//! `lendwatt serve`: the page, the package, a small coordinator for nice numbers, and the Quantus relay.

mod body;
mod compression;
mod connections;
mod coordinator;
mod error;
mod headers;
mod limits;
mod options;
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
pub use coordinator::names::read as read_name;
pub use coordinator::now;
pub use coordinator::rules::{Confirm, Policy};
use coordinator::store::Inspection;
pub use coordinator::store::{FieldRecord, Store, StoredResult, WitnessTally, backup, is_locked, restore};
pub use coordinator::stored_field::MidoutTally;
pub use headers::CONTENT_SECURITY_POLICY;
use lendwatt_quantus::upstream::Upstream;
use lendwatt_quantus::wire::Terms;
use limits::RateLimiter;
pub use options::Options;
pub use site::Site;

/// Room for the relay's visitors to connect all at once, as they do after a restart.
const BACKLOG: u32 = 4096;
/// From the end of its headers. The relay holds a poll for less.
const LONGEST_REQUEST: Duration = Duration::from_secs(60);

pub struct Settings {
    /// Those that are not chosen are as they were at the last start.
    pub options: Options,
    /// Without a folder, fields and results last only as long as the server.
    pub data: Option<PathBuf>,
    pub site: Site,
    pub upstream: Upstream,
    pub payee: Option<String>,
    /// The spare thread calls this first.
    pub prepare_spare_thread: fn(),
    /// Its only client is the program that it is in, and its options are not kept.
    pub is_embedded: bool,
}

impl Settings {
    pub fn embedded(data: Option<PathBuf>) -> Self {
        Self {
            options: Options::embedded(),
            data,
            site: Site::None,
            upstream: Upstream::Practice,
            payee: None,
            prepare_spare_thread: || {},
            is_embedded: true,
        }
    }
}

pub struct Server {
    /// With those that were kept.
    pub options: Options,
    listener: TcpListener,
    routes: Router,
    limiter: Arc<RateLimiter>,
    database: DatabaseThread,
    upstream_failure: BoxFuture<'static, lendwatt_client::RequestError>,
}

impl Server {
    pub async fn bind(settings: Settings) -> anyhow::Result<Self> {
        let Settings { options, data, site, upstream, payee, prepare_spare_thread, is_embedded } = settings;
        // Each waiting visitor holds a socket, and the usual limit is 1,024 or less.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!("The limit on open files, and so on visitors, could not be raised: {error}.");
        }
        // An embedded server starts with every run of its program.
        let inspection = if is_embedded { Inspection::Quick } else { Inspection::Full };
        let mut store = match &data {
            Some(data) => Store::open(data, inspection)
                .with_context(|| format!("could not use the data in {}", data.display()))?,
            None => Store::in_memory()?,
        };
        let kept = store.kept_options()?;
        let options = options.over(if is_embedded { kept.search_only() } else { kept });
        let address = options.address();
        let listener = listen_on(address).with_context(|| format!("could not listen on {address}"))?;
        if !is_embedded {
            store.keep_options(&options)?;
            store.note_first_start()?;
        }
        let policy = options.policy();
        store.adopt_policy(policy)?;
        let database = DatabaseThread::start(store, is_embedded)?;
        if policy.has_spare_thread {
            coordinator::spawn_spare_thread(database.clone(), prepare_spare_thread)?;
        }

        let terms = Terms { source: upstream.terms().source, payee };
        let (link, upstream_failure) = upstream.open_for_relay();
        let limits = options.limits();
        let limiter = Arc::new(RateLimiter::new(limits));
        let routes = coordinator::routes(database.clone(), policy.first_base, limits.max_open_claims)?
            .merge(relay::routes(link, terms, limits.max_visitors)?)
            .merge(site.routes())
            .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, LONGEST_REQUEST))
            .layer(middleware::map_response(error::as_json))
            .layer(middleware::from_fn_with_state(limiter.clone(), limits::admit))
            .layer(middleware::from_fn(headers::add));
        Ok(Self { options, listener, routes, limiter, database, upstream_failure: upstream_failure.boxed() })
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
