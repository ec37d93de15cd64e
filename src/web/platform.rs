//! The browser's clock and its fetch.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt::engine::{Clock, Http, Request, Response};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, RequestCredentials, RequestInit, WorkerGlobalScope};

use crate::host::message_of;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds_now() -> f64;
}

pub struct BrowserClock;

impl Clock for BrowserClock {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds_now() / 1000.0)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        gloo_timers::future::sleep(duration).boxed_local()
    }
}

pub struct Fetch;

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, request: Request<'_>) -> Result<Response, String> {
        let timeout = request.timeout;
        tokio::select! {
            biased;
            response = fetch(request) => {
                response.map_err(|error| format!("the server could not be reached ({})", message_of(error)))
            }
            () = BrowserClock.sleep(timeout) => Err(format!("the server did not answer in {} s", timeout.as_secs())),
        }
    }
}

/// A request that no one waits for must not keep one of the browser's few connections to its server.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn fetch(Request { url, json, .. }: Request<'_>) -> Result<Response, JsValue> {
    let (init, headers) = (RequestInit::new(), Headers::new()?);
    // This asks the public server for its errors as JSON, not HTML.
    headers.set("accept", "application/json")?;
    if let Some(json) = json {
        headers.set("content-type", "application/json")?;
        init.set_method("POST");
        init.set_body(&json.into());
    }
    init.set_headers(&headers);
    init.set_credentials(RequestCredentials::Omit);
    // Claims share one URL, and a browser's cache would make them queue behind each other.
    init.set_cache(web_sys::RequestCache::NoStore);
    let abort = AbortOnDrop(AbortController::new()?);
    init.set_signal(Some(&abort.0.signal()));

    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    let response: web_sys::Response =
        JsFuture::from(scope.fetch_with_str_and_init(url, &init)).await?.unchecked_into();
    let body = JsFuture::from(response.text()?).await?.as_string().unwrap_or_default();
    Ok(Response { status: response.status(), retry_after: response.headers().get("retry-after")?, body })
}
