//! What every task does alike: read its options, make an engine, and report.

use std::rc::Rc;
use std::time::Duration;

use lendwatt_client::{Client, Event};
use lendwatt_devices::gpu::GpuWork;
use lendwatt_engine::{BenchTimer, DeviceLoss, Engine, FallbackGroup, SystemClock, TaskStatus, Work};
use lendwatt_input::bench_duration;
use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::fetch::Fetch;
use crate::js::Report;
use crate::{Controls, Host, devices, to_js};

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

impl Failure {
    pub fn bad_options(why: impl ToString) -> Self {
        Self::BadOptions(why.to_string())
    }

    pub fn failed(why: impl ToString) -> Self {
        Self::Failed(why.to_string())
    }

    pub fn report(&self) {
        match self {
            Self::BadOptions(message) => Report::Failure { code: "bad-options", message }.post(),
            Self::Failed(message) => Report::Failure { code: "failed", message }.post(),
        }
    }
}

impl Host {
    pub fn new_seed() -> Result<u64, Failure> {
        getrandom::u64().map_err(Failure::failed)
    }

    pub fn prepare<W: GpuWork>(&self) -> Result<(Engine<W>, Vec<FallbackGroup<W>>), Failure> {
        let engine = Engine::new(Rc::new(SystemClock::default()), Self::new_seed()?);
        let groups = devices::groups(self);
        Ok((engine, groups))
    }

    pub fn client(&self) -> Client {
        let root = self.option("root").unwrap_or_default();
        Client { http: Rc::new(Fetch::new(self, &root)), root }
    }

    /// `step` is as in [`Engine::scan_and_fold`].
    pub async fn scan<W: GpuWork, S: Default>(
        &self,
        controls: &Controls,
        work: W,
        range: ScanRange<'_>,
        step: impl Fn(&mut S, &W::Findings),
    ) -> Result<(&'static str, W::Findings, S), Failure> {
        let (engine, groups) = self.prepare()?;
        let progress = || Progress { status: engine.scan_status(), range };
        self.supervise(controls, &engine, progress, engine.scan_and_fold(groups, work, step)).await
    }

    pub async fn bench<W: GpuWork>(&self, controls: &Controls, work: W) -> Result<JsValue, Failure> {
        let timer = BenchTimer::new(self.required("seconds", bench_duration)?);
        let (engine, groups) = self.prepare()?;
        let progress = || Progress { status: engine.bench_status(&timer), range: &[] };
        Ok(to_js(&self.supervise(controls, &engine, progress, engine.bench_by(groups, work, &timer)).await?))
    }

    /// Does `task` as the page orders, and tells the page how far it has come.
    async fn supervise<'a, W: Work, T>(
        &self,
        controls: &Controls,
        engine: &Engine<W>,
        progress: impl Fn() -> Progress<'a>,
        task: impl Future<Output = Result<T, DeviceLoss>>,
    ) -> Result<T, Failure> {
        let keep_reporting = async {
            loop {
                Report::Status { value: to_js(&progress()) }.post();
                engine.clock.sleep(STATUS_INTERVAL).await;
            }
        };
        tokio::select! {
            biased;
            never = controls.steer_task(engine) => never,
            never = keep_reporting => never,
            result = task => result.map_err(Failure::failed),
        }
    }

    pub fn report(&self, event: Event<impl Serialize, impl Serialize>) {
        match event {
            Event::Status(status) => Report::Status { value: to_js(&status) }.post(),
            Event::Accepted(result) => Report::Result { value: to_js(&result) }.post(),
            Event::Failed(why) => Failure::Failed(why.message).report(),
        }
    }
}
