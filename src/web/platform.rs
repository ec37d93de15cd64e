//! The browser's clock, and its fetch, whose other half is `www/worker/network.ts`.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::Promise;
use lendwatt::engine::{Clock, Http, MAX_REPLY_BYTES, NoReply, Request, Response};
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
    fn reply(this: &Exchange) -> Promise;
    #[wasm_bindgen(method)]
    fn abort(this: &Exchange);

    type Reply;

    #[wasm_bindgen(method, getter)]
    fn status(this: &Reply) -> u16;
    #[wasm_bindgen(method, getter, js_name = retryAfter)]
    fn retry_after(this: &Reply) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn body(this: &Reply) -> String;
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
            reply = settled(exchange.0.reply()) => {
                let reply: Reply = reply.map_err(NoReply::Unreachable)?.unchecked_into();
                Ok(Response { status: reply.status(), retry_after: reply.retry_after(), body: reply.body() })
            }
            () = BrowserClock.sleep(timeout) => Err(NoReply::TimedOut),
        }
    }
}
