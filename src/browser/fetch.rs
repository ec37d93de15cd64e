//! HTTP in a browser, which does not tell a script why a request failed, so the cause is worked out.

use std::cell::Cell;
use std::time::Duration;

use async_trait::async_trait;
use js_sys::Uint8Array;
use lendwatt_client::{Http, MAX_REPLY_BYTES, NO_SERVER_NAMED, NoReply, Request, Response, UNREACHABLE};
use lendwatt_engine::{Clock, SystemClock};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestCredentials,
    RequestInit, RequestMode, SecurityPolicyViolationEvent,
    SecurityPolicyViolationEventDisposition as Disposition, Url,
};

use crate::js::{Report, scope};
use crate::{BrowserStore, Host};

/// A proxy's 502 has no CORS headers either, so only time tells it from a server that never sends them.
const CORS_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Fetch {
    origin: String,
    store: BrowserStore,
    clock: SystemClock,
    /// Until an API has answered, the page's own site may have been asked by mistake.
    may_be_no_api: Cell<bool>,
    has_heard_server: Cell<bool>,
    /// Since when the server has answered every time, though never so that we could read it.
    unreadable_since: Cell<Option<Duration>>,
}

/// A request that no one waits for must not keep one of the browser's few connections to its server.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, Request { url, json, headers, timeout }: Request<'_>) -> Result<Response, NoReply> {
        let request = AbortOnDrop(AbortController::new().unwrap_throw());
        let options = RequestInit::new();
        options.set_signal(Some(&request.0.signal()));
        options.set_credentials(RequestCredentials::Omit);
        // Claims share one URL, and a browser's cache would make them queue behind each other.
        options.set_cache(RequestCache::NoStore);
        tokio::select! {
            biased;
            reply = self.exchange(url, json, headers, &options) => reply,
            () = self.clock.sleep(timeout) => Err(NoReply::TimedOut),
        }
    }

    fn needs_preflight(&self) -> bool {
        self.origin != scope().origin()
    }
}

impl Fetch {
    pub fn new(host: &Host, root: &str) -> Self {
        let origin = Url::new(root).map(|url| url.origin()).unwrap_or_default();
        let message =
            format!("Requests are blocked. Add {origin} to connect-src in the Content-Security-Policy.");
        let on_violation = Closure::<dyn Fn(_)>::new(move |event: SecurityPolicyViolationEvent| {
            if event.effective_directive() == "connect-src" && event.disposition() == Disposition::Enforce {
                Report::Failure { code: "server-blocked", message: &message }.post();
            }
        });
        let _ = scope().add_event_listener_with_callback(
            "securitypolicyviolation",
            on_violation.into_js_value().unchecked_ref(),
        );
        Self {
            origin,
            store: host.store.clone(),
            clock: SystemClock::default(),
            may_be_no_api: host.is_server_unnamed.into(),
            has_heard_server: Cell::default(),
            unreadable_since: Cell::default(),
        }
    }

    async fn exchange(
        &self,
        url: &str,
        json: Option<&str>,
        own_headers: &[(&str, &str)],
        options: &RequestInit,
    ) -> Result<Response, NoReply> {
        // `accept` asks the public server for its errors as JSON, not HTML.
        let mut headers = vec![["accept", "application/json"]];
        headers.extend(own_headers.iter().map(|&(name, value)| [name, value]));
        if let Some(json) = json {
            let _ = JsFuture::from(self.store.confirm_leases()).await;
            headers.push(["content-type", "application/json"]);
            options.set_method("POST");
            options.set_body(&json.into());
        }
        options.set_headers(&crate::to_js(&headers));
        let Some(reply) = fetch(url, options).await else {
            return Err(NoReply::Unreachable(self.explain_failure(options).await.into()));
        };
        self.has_heard_server.set(true);
        let (status, header) = (reply.status(), |name| reply.headers().get(name).ok().flatten());
        if reply.ok() && header("content-type").is_some_and(|kind| kind.contains("json")) {
            self.may_be_no_api.set(false);
        }
        // A site answers a path that it does not know with 404, or with its own page.
        if self.may_be_no_api.get() && matches!(status, 200..300 | 404 | 405) {
            return Err(NoReply::Misconfigured(NO_SERVER_NAMED.into()));
        }
        Ok(Response { status, retry_after: header("retry-after"), body: read_text(&reply).await? })
    }

    async fn explain_failure(&self, options: &RequestInit) -> &'static str {
        let (server, page) = (&self.origin, scope().origin());
        if !scope().navigator().on_line() {
            return "this device is offline, so the server could not be reached";
        }
        // This gets a reply whether or not the page may read it.
        options.set_mode(RequestMode::NoCors);
        options.set_method("HEAD");
        options.set_body(&JsValue::NULL);
        if self.has_heard_server.get() || *server == page || fetch(server, options).await.is_none() {
            self.unreadable_since.set(None);
            return UNREACHABLE;
        }
        let since = self.unreadable_since.get().unwrap_or(self.clock.now());
        self.unreadable_since.set(Some(since));
        if self.clock.now() - since >= CORS_TIMEOUT && !self.has_heard_server.get() {
            let message = &format!(
                "{server} answers, but does not let this page read its replies. Check that it is a Lendwatt server. It \
                 must send Access-Control-Allow-Origin for {page}, and allow the content-type header. If it does, a \
                 proxy is answering for it: try again later."
            );
            Report::Failure { code: "cors", message }.post();
        }
        "this page may not read the reply, which may be a proxy’s while the server restarts. If this lasts, check \
         that the address is a Lendwatt server’s, and its CORS headers"
    }
}

async fn fetch(url: &str, options: &RequestInit) -> Option<web_sys::Response> {
    Some(JsFuture::from(scope().fetch_with_str_and_init(url, options)).await.ok()?.unchecked_into())
}

/// An endless reply must not fill the memory.
async fn read_text(reply: &web_sys::Response) -> Result<String, NoReply> {
    let Some(stream) = reply.body() else { return Ok(String::new()) };
    let (reader, mut bytes) =
        (stream.get_reader().unchecked_into::<ReadableStreamDefaultReader>(), Vec::new());
    while bytes.len() <= MAX_REPLY_BYTES {
        let read = JsFuture::from(reader.read())
            .await
            .map_err(|_| NoReply::Unreachable("the reply was cut off".into()))?;
        let Ok(chunk) =
            read.unchecked_into::<ReadableStreamReadResult>().get_value().dyn_into::<Uint8Array>()
        else {
            return Ok(String::from_utf8_lossy(&bytes).into_owned());
        };
        bytes.extend(chunk.to_vec());
    }
    Err(NoReply::Unreachable(format!("the reply was longer than {MAX_REPLY_BYTES} bytes")))
}
