//! What a worker has been asked to do. Its other half is `TaskSpec`, in `www/shared/protocol.ts`.

use js_sys::{Function, Reflect};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::{BrowserStore, Failure};

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    pub task: Task,
    #[serde(default)]
    pub workload: String,
    pub(crate) device: DeviceChoice,
    /// They come as text, to be read in the same way as on the command line.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    options: JsValue,
    /// The server is the page's own origin only for want of another.
    #[serde(default)]
    pub(crate) is_server_unnamed: bool,
    /// These two are JavaScript, because the page's thread uses the same code.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub store: BrowserStore,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub(crate) describe_adapter: Function,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Contribute,
    Scan,
    Bench,
    Probe,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeviceChoice {
    pub backend: lendwatt_devices::BrowserBackend,
    pub threads: Option<usize>,
    pub allow_software: bool,
}

impl Host {
    pub fn option(&self, name: &str) -> Option<String> {
        Reflect::get(&self.options, &name.into()).ok()?.as_string()
    }

    pub fn optional<T, E: std::error::Error>(
        &self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Failure> {
        let value = self.option(name).as_deref().map(read).transpose();
        value.map_err(|why| Failure::bad_options(format_args!("{name}: {why}")))
    }

    pub fn required<T, E: std::error::Error>(
        &self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Failure> {
        self.optional(name, read)?.ok_or_else(|| Failure::bad_options(format_args!("{name} is missing")))
    }
}
