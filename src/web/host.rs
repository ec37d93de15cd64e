//! What the worker's JavaScript lends the wasm. Its other half is `www/worker/host.ts`.

use async_trait::async_trait;
use js_sys::Promise;
use lendwatt::engine::{Lock, Store};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn emit(this: &Host, kind: &str, json: &str);
    #[wasm_bindgen(method, getter)]
    pub fn cores(this: &Host) -> usize;
    #[wasm_bindgen(method, catch, js_name = describeAdapter)]
    pub async fn describe_adapter(this: &Host) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = startCpuWorker)]
    pub fn start_cpu_worker(this: &Host) -> Result<CpuWorker, JsValue>;
    #[wasm_bindgen(method, catch, js_name = recall)]
    async fn try_recall(this: &Host, key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = remember)]
    async fn try_remember(this: &Host, key: &str, value: &str) -> Result<(), JsValue>;

    pub type AdapterDescription;

    #[wasm_bindgen(method, getter)]
    pub fn name(this: &AdapterDescription) -> String;
    #[wasm_bindgen(method, getter, js_name = isSoftware)]
    pub fn is_software(this: &AdapterDescription) -> bool;

    pub type CpuWorker;

    #[wasm_bindgen(method)]
    pub fn search(this: &CpuWorker, workload: &str, work: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(this: &CpuWorker);

    /// Reaches the page as the worker's `error` event.
    #[wasm_bindgen(js_name = reportError)]
    pub fn report_error(error: &js_sys::Error);
}

#[async_trait(?Send)]
impl Store for Host {
    async fn keys(&self, _: &str) -> Result<Vec<String>, String> {
        Err("records cannot be listed".into())
    }

    async fn read(&self, key: &str) -> Result<Option<String>, String> {
        Ok(self.try_recall(key).await.map_err(message_of)?.as_string())
    }

    async fn write(&self, key: &str, value: &str) -> Result<(), String> {
        self.try_remember(key, value).await.map_err(message_of)
    }

    async fn remove(&self, _: &str) -> Result<(), String> {
        Err("records cannot be removed".into())
    }

    async fn try_lock(&self, _: &str) -> Result<Option<Lock>, String> {
        Err("there are no locks".into())
    }
}

pub fn message_of(error: JsValue) -> String {
    js_sys::Error::unchecked_from_js(error).message().as_string().unwrap_or_else(|| "an unknown error".into())
}
