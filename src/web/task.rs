//! What every task does alike: read its options, make an engine, and report.

use std::rc::Rc;

use lendwatt::backend::gpu::GpuWork;
use lendwatt::engine::{Client, Engine, Event, Tier};
use lendwatt::input::bench_duration;
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::host::Host;
use crate::platform::BrowserClock;
use crate::{devices, to_json};

pub enum Failure {
    BadOptions(String),
    Failed(String),
}

/// `www/worker/main.ts` tells the two apart by their types.
impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::BadOptions(why) => js_sys::RangeError::new(&why).into(),
            Failure::Failed(why) => why.into(),
        }
    }
}

impl Host {
    /// Options come as text, to be read in the same way as on the command line.
    pub fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        let value = self.option(name).as_deref().map(read).transpose();
        value.map_err(|why| Failure::BadOptions(format!("{name}: {why}")))
    }

    pub fn required<T>(
        &self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        self.optional(name, read)?.ok_or_else(|| Failure::BadOptions(format!("{name} is missing")))
    }

    pub fn prepare<W: GpuWork>(&self) -> Result<(Engine<W>, Vec<Tier<W>>), Failure> {
        let seed = getrandom::u64().map_err(|error| Failure::Failed(error.to_string()))?;
        let engine = Engine::new(Rc::new(BrowserClock), seed);
        let tiers = devices::tiers(self);
        Ok((engine, tiers))
    }

    pub fn client(&self) -> Client {
        Client { http: Rc::new(self.network()), root: self.option("root").unwrap_or_default() }
    }

    pub async fn scan<W: GpuWork>(&self, work: W) -> Result<(&'static str, W::Findings), Failure> {
        let (engine, tiers) = self.prepare()?;
        engine.scan(tiers, work).await.map_err(Failure::Failed)
    }

    pub async fn bench<W: GpuWork>(&self, work: W) -> Result<String, Failure> {
        let (time, (engine, tiers)) = (self.required("seconds", bench_duration)?, self.prepare()?);
        Ok(to_json(&engine.bench(tiers, work, time).await.map_err(Failure::Failed)?))
    }

    pub fn report(&self, event: Event<impl Serialize, impl Serialize>) {
        match event {
            Event::Status(status) => self.emit("status", &to_json(&status)),
            Event::Accepted(result) => self.emit("result", &to_json(&result)),
            Event::Failed(why) => self.fail(&why),
        }
    }
}
