//! `lendwatt serve`: the page, the package, and a small coordinator for the nice numbers search.

mod coordinator;
mod error;
mod site;
mod store;

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Context;
use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;

use crate::nice::Base;
pub use site::Site;
use store::Store;

pub struct Settings {
    pub listen: SocketAddr,
    pub base: Base,
    pub field_size: u64,
    pub data: PathBuf,
    pub site: Site,
}

pub struct Server {
    listener: TcpListener,
    routes: Router,
}

impl Server {
    pub async fn bind(Settings { listen, base, field_size, data, site }: Settings) -> anyhow::Result<Self> {
        let listener =
            TcpListener::bind(listen).await.with_context(|| format!("could not listen on {listen}"))?;
        let store =
            Store::open(&data).with_context(|| format!("could not use the data in {}", data.display()))?;
        let routes = coordinator::routes(store, base, field_size)?
            .merge(site.routes())
            .layer(middleware::from_fn(allow_any_origin));
        Ok(Self { listener, routes })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Whatever has been acknowledged is on disk, so the process may be ended at any moment.
    pub async fn run(self) -> std::io::Result<()> {
        axum::serve(self.listener, self.routes).await
    }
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
