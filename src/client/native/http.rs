//! HTTP, and servers' addresses as people type them.

use std::net::IpAddr;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};

use super::AGENT;
use super::tls;
use crate::{Http, MAX_REPLY_BYTES, NoReply, Request, Response, for_display};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Network(reqwest::Client);

impl Network {
    /// The system's proxy is used, unless the server is on this machine.
    pub fn to(server: &Url) -> anyhow::Result<Self> {
        // Other redirects turn a POST into a GET, whose answer says nothing of the result that was sent.
        let redirects = Policy::custom(|attempt| match attempt.status() {
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => {
                Policy::default().redirect(attempt)
            }
            _ => attempt.stop(),
        });
        let tls = tls::builder().dangerous().with_custom_certificate_verifier(tls::system_verifier()?);
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls.with_no_client_auth())
            .user_agent(AGENT)
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirects);
        let is_local = is_localhost(server) || ip_of(server).is_some_and(|ip| ip.is_loopback());
        Ok(Self(if is_local { builder.no_proxy() } else { builder }.build()?))
    }
}

#[async_trait(?Send)]
impl Http for Network {
    async fn send(&self, Request { url, json, headers, timeout }: Request<'_>) -> Result<Response, NoReply> {
        let mut request = match json {
            // Some servers want the length even of an empty body.
            Some(json) => {
                let post = self.0.post(url).header(CONTENT_TYPE, "application/json");
                post.header(CONTENT_LENGTH, json.len()).body(json.to_owned())
            }
            None => self.0.get(url),
        };
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut reply =
            request.header(ACCEPT, "application/json").timeout(timeout).send().await.map_err(explain)?;
        let header = |name| reply.headers().get(name)?.to_str().ok().map(str::to_owned);
        // As a Wi-Fi login page does, so this is no refusal.
        if let Some(elsewhere) = header(LOCATION).filter(|_| reply.status().is_redirection()) {
            return Err(NoReply::Unreachable(format!("the server redirects to {}", for_display(&elsewhere))));
        }
        let status = reply.status().as_u16();
        let retry_after = header(RETRY_AFTER);
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(explain)? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                return Err(NoReply::Unreachable(format!("the reply has over {MAX_REPLY_BYTES} bytes")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Response { status, retry_after, body: String::from_utf8_lossy(&body).into_owned() })
    }
}

fn explain(error: reqwest::Error) -> NoReply {
    if error.is_timeout() {
        return NoReply::TimedOut;
    }
    let may_want_tls =
        error.is_request() && !error.is_connect() && error.url().is_some_and(|url| url.scheme() == "http");
    let error = anyhow::Error::new(error);
    let why = for_display(&error.root_cause().to_string());
    match error.chain().find_map(tls_error) {
        Some(rustls::Error::InvalidCertificate(_)) => NoReply::Misconfigured(format!(
            "the server is not trusted ({why}). Check the address, or add its authority to this system's certificates"
        )),
        Some(rustls::Error::InvalidMessage(_)) => {
            NoReply::Misconfigured("the server does not speak TLS. Begin its address with http://".into())
        }
        _ if may_want_tls => {
            NoReply::Unreachable(format!("{why}. If the server takes TLS, begin its address with https://"))
        }
        _ => NoReply::Unreachable(why),
    }
}

/// An `io::Error` does not give the error that it wraps as its source.
fn tls_error<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a rustls::Error> {
    error.downcast_ref().or_else(|| tls_error(error.downcast_ref::<std::io::Error>()?.get_ref()?))
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UrlError {
    #[error("{0}; write it like https://example.org")]
    Malformed(<Url as std::str::FromStr>::Err),
    #[error("it must begin with http:// or https://")]
    Scheme,
    #[error("it may have no user, password or query")]
    Extras,
}

/// A bare host gets https, unless it is one that seldom has a certificate. The error does not quote the
/// text, which might hold a password.
pub fn server_url(text: &str) -> Result<Url, UrlError> {
    let text = text.trim();
    let url = if text.contains("://") {
        Url::parse(text)
    } else {
        Url::parse(&format!("http://{text}")).and_then(|url| {
            if is_localhost(&url) || ip_of(&url).is_some() {
                Ok(url)
            } else {
                Url::parse(&format!("https://{text}"))
            }
        })
    };
    let mut url = url.map_err(UrlError::Malformed)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(UrlError::Scheme);
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(UrlError::Extras);
    }
    url.set_fragment(None);
    Ok(url)
}

fn is_localhost(url: &Url) -> bool {
    url.domain() == Some("localhost")
}

fn ip_of(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_however_it_is_typed() {
        for (text, read) in [
            (" HTTPS://Example.ORG:443/api#top\r\n", "https://example.org/api"),
            ("example.org", "https://example.org/"),
            ("example.org:80", "https://example.org:80/"),
            ("LocalHost:8080/", "http://localhost:8080/"),
            ("[::1]:8080", "http://[::1]:8080/"),
        ] {
            assert_eq!(server_url(text).unwrap().as_str(), read);
        }
        for text in ["", "ftp://example.org", "http://", "me:SECRET@example.org", "example.org/?a", "a b"] {
            assert!(!server_url(text).unwrap_err().to_string().contains("SECRET"), "{text:?}");
        }
    }
}
