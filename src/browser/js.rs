//! Values and messages between Rust and JavaScript. The messages are listed in `www/shared/protocol.ts`.

use js_sys::{Array, Promise};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::DedicatedWorkerGlobalScope;

#[wasm_bindgen]
extern "C" {
    /// Reaches the page as the worker's `error` event.
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: &js_sys::Error);
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Report<'a> {
    Status {
        #[serde(with = "serde_wasm_bindgen::preserve")]
        value: JsValue,
    },
    Result {
        #[serde(with = "serde_wasm_bindgen::preserve")]
        value: JsValue,
    },
    StartCpu {
        id: u32,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        port: JsValue,
    },
    StopCpu {
        id: u32,
    },
    Failure {
        code: &'a str,
        message: &'a str,
    },
}

impl Report<'_> {
    /// Tells the page's thread.
    pub fn post(self) {
        let moved = if let Self::StartCpu { port, .. } = &self { Array::of1(port) } else { Array::new() };
        scope().post_message_with_transfer(&to_js(&self), &moved).expect("reports are plain data");
    }
}

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| report_error(&js_sys::Error::new(&panic.to_string()))));
}

/// Every integer of 64 bits or more becomes a `bigint`, so that none is rounded.
pub fn to_js(value: &impl Serialize) -> JsValue {
    const SERIALIZER: Serializer =
        Serializer::json_compatible().serialize_large_number_types_as_bigints(true);
    value.serialize(&SERIALIZER).expect("our types have no maps with keys that JavaScript lacks")
}

/// The promise's value, or the message of its error as `error` makes it.
pub async fn settled<E>(promise: Promise, error: fn(String) -> E) -> Result<JsValue, E> {
    let message = |thrown| js_sys::Error::unchecked_from_js(thrown).message().as_string();
    JsFuture::from(promise)
        .await
        .map_err(|thrown| error(message(thrown).unwrap_or("an unknown error".into())))
}
