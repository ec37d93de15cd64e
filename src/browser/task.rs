//! What every task does alike: read its options, make an engine, and report.

use std::rc::Rc;
use std::time::Duration;

use lendwatt_devices::gpu::GpuWork;
use lendwatt_engine::{BenchTimer, Engine, TaskStatus, Tier, Work};
use lendwatt_client::{Client, Event};
use lendwatt_input::bench_duration;
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::controls::Controls;
use crate::host::Host;
use crate::platform::BrowserClock;
use crate::{devices, to_json};

const STATUS_INTERVAL: Duration = Duration::from_millis(250);

/// A scan's options as they were understood, by name.
pub type ScanRange<'a> = &'a [(&'static str, String)];

/// Its other half is in `www/package/tasks.ts`.
#[derive(Serialize)]
struct Progress<'a> {
    #[serde(flatten)]
    status: TaskStatus,
    range: ScanRange<'a>,
}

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

    /// `step` is as in [`Engine::scan_and_fold`].
    pub async fn scan<W: GpuWork, S: Default>(
        &self,
        controls: &Controls,
        work: W,
        range: ScanRange<'_>,
        step: impl Fn(&mut S, &W::Findings),
    ) -> Result<(&'static str, W::Findings, S), Failure> {
        let (engine, tiers) = self.prepare()?;
        let progress = || Progress { status: engine.scan_status(), range };
        self.supervise(controls, &engine, progress, engine.scan_and_fold(tiers, work, step)).await
    }

    pub async fn bench<W: GpuWork>(&self, controls: &Controls, work: W) -> Result<String, Failure> {
        let timer = BenchTimer::new(self.required("seconds", bench_duration)?);
        let (engine, tiers) = self.prepare()?;
        let progress = || Progress { status: engine.bench_status(&timer), range: &[] };
        Ok(to_json(&self.supervise(controls, &engine, progress, engine.bench_by(tiers, work, &timer)).await?))
    }

    /// Does `task` as the page orders, and tells the page how far it has come.
    async fn supervise<'a, W: Work, T>(
        &self,
        controls: &Controls,
        engine: &Engine<W>,
        progress: impl Fn() -> Progress<'a>,
        task: impl Future<Output = Result<T, String>>,
    ) -> Result<T, Failure> {
        let keep_reporting = async {
            loop {
                self.emit("status", &to_json(&progress()));
                engine.clock.sleep(STATUS_INTERVAL).await;
            }
        };
        let obediently = async {
            tokio::select! {
                biased;
                never = engine.obey_pauses(controls.commands()) => never,
                never = keep_reporting => never,
                result = task => result,
            }
        };
        controls.pace(engine, obediently).await.map_err(Failure::Failed)
    }

    pub fn report(&self, event: Event<impl Serialize, impl Serialize>) {
        match event {
            Event::Status(status) => self.emit("status", &to_json(&status)),
            Event::Accepted(result) => self.emit("result", &to_json(&result)),
            Event::Failed(why) => self.fail(&why),
        }
    }
}
