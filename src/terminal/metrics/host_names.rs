//! The names under which the metrics answer.
//!
//! Any web page can point its own name at this machine and then read the replies (DNS rebinding), and they say who is
//! paid. Such a request carries that page's name, so only names that no public site can have are answered.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

/// No registry sells names under these. `svc` is Kubernetes'.
const PRIVATE_DOMAINS: [&str; 7] = ["local", "internal", "home.arpa", "lan", "home", "localdomain", "svc"];
const REFUSAL: &str =
    "Lendwatt does not answer under this name. Use its IP address, or start it with --metrics-name NAME.\n";

/// In lower case, with no port and no last dot.
#[derive(Clone, Debug, PartialEq)]
pub struct HostName(String);

impl HostName {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let authority: Authority =
            text.trim().parse().map_err(|_| "give a host name, such as rig1.example.com")?;
        Ok(Self(authority.host().trim_end_matches('.').to_lowercase()))
    }

    fn is_address(&self) -> bool {
        self.0.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }

    fn is_within(&self, domain: &str) -> bool {
        self.0.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    /// Only the local network can give it a meaning.
    fn is_private(&self) -> bool {
        !self.0.contains('.') || PRIVATE_DOMAINS.iter().any(|domain| self.is_within(domain))
    }
}

pub struct OwnNames {
    /// The local network can read the metrics anyway, so its names are no risk.
    pub is_open_to_network: bool,
    pub given: Vec<HostName>,
}

impl OwnNames {
    fn include(&self, name: &HostName) -> bool {
        name.is_address()
            || name.is_within("localhost")
            || self.given.contains(name)
            || self.is_open_to_network && name.is_private()
    }
}

pub async fn require_own_name(
    State(names): State<Arc<OwnNames>>,
    request: Request,
    next: Next,
) -> Result<Response, (StatusCode, &'static str)> {
    // A browser always sends the header. A health check in HTTP/1.0 may not.
    if let Some(host) = request.headers().get(header::HOST) {
        let name = HostName::parse(host.to_str().unwrap_or_default());
        if !name.is_ok_and(|name| names.include(&name)) {
            return Err((StatusCode::FORBIDDEN, REFUSAL));
        }
    }
    Ok(next.run(request).await)
}
