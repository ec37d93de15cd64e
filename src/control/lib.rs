//! Lets a run's own user, and no one else, see it and command it from another process.
//!
//! Each run listens on loopback, and leaves its address and key in a private file under `runs/` in the data folder.

pub mod commands;
mod guard;
pub mod keys;
pub mod link;
mod run_file;
pub mod timed_pause;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use lendwatt_client::Order;
use tokio::sync::mpsc;

pub use guard::new_key;
pub use run_file::{Listing, Program, RunFile};
use timed_pause::PauseLength;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A result that is on its way is waited for, lest it be sent twice. The user who has quit waits only this long.
pub const QUIT_WITHOUT_REPLY_AFTER: Duration = Duration::from_secs(1);
pub const AWAITING_LAST_REPLY: &str =
    "The work is saved. The server has a few more seconds to answer for the last results.";

/// What a user asks of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Order(Order),
    /// A pause that ends by itself.
    Pause(PauseLength),
}

pub type Requests = mpsc::UnboundedSender<Request>;
/// Gives the latest `status` event, once there is one.
pub type LatestStatus = Arc<dyn Fn() -> Option<String> + Send + Sync>;

pub fn status_route(latest: LatestStatus) -> MethodRouter {
    get(async move || {
        latest()
            .map(|line| ([(header::CONTENT_TYPE, "application/json")], line))
            .ok_or(StatusCode::SERVICE_UNAVAILABLE)
    })
}

pub struct Remote {
    listener: TcpListener,
    pub listing: Listing,
}

impl Remote {
    /// Port 0 picks a free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let listing = Listing {
            port: listener.local_addr()?.port(),
            key: new_key()?,
            process: std::process::id(),
            program: Some(Program::this()),
        };
        Ok(Self { listener, listing })
    }

    /// Only the `open` routes need no key.
    pub fn serve(
        self,
        latest: LatestStatus,
        requests: Requests,
        private: Router,
        open: Router,
    ) -> io::Result<()> {
        let pass_on = move |request| match requests.send(request) {
            Ok(()) => StatusCode::NO_CONTENT,
            Err(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        let order = {
            let pass_on = pass_on.clone();
            async move |Path(order): Path<Order>| pass_on(Request::Order(order))
        };
        let pause_for = async move |Path(length): Path<String>| {
            length.parse().map_or(StatusCode::BAD_REQUEST, |length| pass_on(Request::Pause(length)))
        };
        let routes = private
            .route("/run/status", status_route(latest))
            .route("/run/{order}", post(order))
            .route("/run/pause-for/{length}", post(pause_for))
            .route_layer(middleware::from_fn_with_state(self.listing.key, guard::require_key))
            .merge(open)
            .layer(middleware::from_fn(guard::require_own_site));
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        tokio::spawn(
            axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).into_future(),
        );
        Ok(())
    }
}
