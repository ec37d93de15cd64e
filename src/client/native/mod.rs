//! What the operating system lends a run.

#[cfg(feature = "network")]
mod http;
mod store;
#[cfg(feature = "network")]
pub mod tls;

#[cfg(feature = "network")]
pub use http::{Network, UrlError, server_url};
pub use store::{Folder, once_free};

/// How this program names itself to servers and pools.
#[cfg(feature = "network")]
pub const AGENT: &str = concat!("lendwatt/", env!("CARGO_PKG_VERSION"));
