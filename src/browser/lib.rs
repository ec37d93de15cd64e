//! What the browser's tasks of every workload share. This runs in a web worker, which `www/worker` starts.

mod controls;
mod cpu_worker;
mod devices;
mod fetch;
mod host;
mod js;
pub mod probe;
mod store;
mod task;

pub use controls::Controls;
pub use cpu_worker::search_here;
pub use host::{Host, Task};
pub use js::{report_panics, to_js};
pub use store::BrowserStore;
pub use task::Failure;
pub use wasm_bindgen::JsValue;
