//! What the worker's JavaScript lends the wasm. Its other half is `www/worker/host.ts`.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::platform::Network;
use crate::store::BrowserStore;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method, getter)]
    pub fn task(this: &Host) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn workload(this: &Host) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn backend(this: &Host) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn threads(this: &Host) -> Option<usize>;
    #[wasm_bindgen(method)]
    pub fn option(this: &Host, name: &str) -> Option<String>;

    #[wasm_bindgen(method)]
    pub fn emit(this: &Host, kind: &str, json: &str);
    #[wasm_bindgen(method)]
    pub fn fail(this: &Host, message: &str);

    #[wasm_bindgen(method, getter)]
    pub fn network(this: &Host) -> Network;
    #[wasm_bindgen(method, getter)]
    pub fn store(this: &Host) -> BrowserStore;
    #[wasm_bindgen(method, getter)]
    pub fn cores(this: &Host) -> usize;
    #[wasm_bindgen(method, js_name = nameUsableAdapter)]
    pub fn name_usable_adapter(this: &Host) -> Promise;
    #[wasm_bindgen(method, catch, js_name = startCpuWorker)]
    pub fn start_cpu_worker(this: &Host) -> Result<CpuWorker, JsValue>;

    pub type CpuWorker;

    #[wasm_bindgen(method)]
    pub fn search(this: &CpuWorker, workload: &str, work: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(this: &CpuWorker);

    /// Reaches the page as the worker's `error` event.
    #[wasm_bindgen(js_name = reportError)]
    pub fn report_error(error: &js_sys::Error);
}

/// The promise's value, or the message of its error.
pub async fn settled(promise: Promise) -> Result<JsValue, String> {
    JsFuture::from(promise).await.map_err(message_of)
}

pub fn message_of(error: JsValue) -> String {
    js_sys::Error::unchecked_from_js(error).message().as_string().unwrap_or_else(|| "an unknown error".into())
}
