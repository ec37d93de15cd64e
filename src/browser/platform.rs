//! The browser's clock, and its fetch, whose other half is `www/worker/network.ts`.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::Promise;
use lendwatt_engine::{Clock};
use lendwatt_client::{Http, MAX_REPLY_BYTES, NoReply, Request, Response};
use wasm_bindgen::prelude::*;

use crate::host::settled;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds_now() -> f64;

    pub type Network;

    #[wasm_bindgen(method, js_name = send)]
    fn start_sending(this: &Network, url: &str, json: Option<&str>, max_bytes: usize) -> Exchange;

    type Exchange;

    #[wasm_bindgen(method, getter)]
    fn outcome(this: &Exchange) -> Promise;
    #[wasm_bindgen(method)]
    fn abort(this: &Exchange);

    /// A reply, unless it says `why` there is none.
    type Outcome;

    #[wasm_bindgen(method, getter)]
    fn why(this: &Outcome) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = isMisconfigured)]
    fn is_misconfigured(this: &Outcome) -> bool;
    #[wasm_bindgen(method, getter)]
    fn status(this: &Outcome) -> u16;
    #[wasm_bindgen(method, getter, js_name = retryAfter)]
    fn retry_after(this: &Outcome) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn body(this: &Outcome) -> String;
}

impl Outcome {
    fn read(&self) -> Result<Response, NoReply> {
        match self.why() {
            Some(why) if self.is_misconfigured() => Err(NoReply::Misconfigured(why)),
            Some(why) => Err(NoReply::Unreachable(why)),
            None => {
                Ok(Response { status: self.status(), retry_after: self.retry_after(), body: self.body() })
            }
        }
    }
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

/// A request that no one waits for must not keep one of the browser's few connections to its server.
struct AbortOnDrop(Exchange);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[async_trait(?Send)]
impl Http for Network {
    async fn send(&self, Request { url, json, timeout }: Request<'_>) -> Result<Response, NoReply> {
        let exchange = AbortOnDrop(self.start_sending(url, json, MAX_REPLY_BYTES));
        tokio::select! {
            biased;
            outcome = settled(exchange.0.outcome()) => {
                outcome.map_err(NoReply::Unreachable)?.unchecked_into::<Outcome>().read()
            }
            () = BrowserClock.sleep(timeout) => Err(NoReply::TimedOut),
        }
    }
}
