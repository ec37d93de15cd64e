//! The latest status, served for Prometheus, for a health check and as JSON.

mod health;
mod host_names;

use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use gethostname::gethostname;
use lendwatt_client::Phase;
use lendwatt_engine::DeviceRate;
use lendwatt_input::whole_number;
use prometheus_client::encoding::EncodeCounterValue;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::Presenter;
use host_names::{HostName, OwnNames, require_own_name};
use lendwatt_console as console;
use lendwatt_control::{LatestStatus, VERSION, status_route};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(clap::Args)]
pub struct MetricsOptions {
    /// Serve /metrics, /health and /status here. 0 picks a free port [default: 9900 for quantus, none for nice]
    #[arg(long, value_name = "PORT", value_parser = whole_number::<u16>)]
    metrics_port: Option<u16>,
    /// 0.0.0.0 lets other machines read the metrics
    #[arg(long, value_name = "IP", default_value = "127.0.0.1", value_parser = ip_address)]
    metrics_host: IpAddr,
    /// Public host names under which the metrics are read, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = HostName::parse)]
    metrics_name: Vec<HostName>,
    /// Serve no metrics
    #[arg(long)]
    no_metrics: bool,
    /// Takes the place of the host's name in the metrics.
    #[arg(skip)]
    pub rig_name: Option<String>,
}

impl MetricsOptions {
    /// Whether this machine has the address, if a port was asked for.
    pub async fn check_host(&self) -> std::io::Result<()> {
        if self.metrics_port.is_none() || self.no_metrics {
            return Ok(());
        }
        TcpListener::bind((self.metrics_host, 0)).await.map(drop)
    }

    /// Whether the port that was asked for is free.
    pub async fn check_port(&self) -> std::io::Result<()> {
        let Some(port) = self.metrics_port.filter(|_| !self.no_metrics) else { return Ok(()) };
        TcpListener::bind((self.metrics_host, port)).await.map(drop)
    }

    /// A port that was asked for must be free. The usual one may belong to another miner.
    pub async fn serve<P: Presenter>(
        &self,
        statuses: watch::Receiver<Option<P::Status>>,
        latest: LatestStatus,
        usual_port: Option<u16>,
    ) -> Result<()> {
        let Some(port) = self.metrics_port.or(usual_port).filter(|_| !self.no_metrics) else { return Ok(()) };
        let address = SocketAddr::new(self.metrics_host, port);
        let listener = match TcpListener::bind(address).await {
            Err(why) if self.metrics_port.is_none() => {
                tracing::warn!("The metrics cannot have port {port}: {why}.");
                TcpListener::bind((self.metrics_host, 0)).await
            }
            bound => bound,
        };
        let listener = listener.with_context(|| format!("could not serve the metrics on {address}"))?;
        let url = format!("http://{}/metrics", listener.local_addr()?);
        tracing::info!("Metrics are at {url}");
        console::print_event("metrics", json!({ "url": url }));

        let for_health = statuses.clone();
        let check_health = async move || health::reply(for_health.borrow().as_ref().map(P::overview));
        let rig_name = self.rig_name.clone().unwrap_or_else(|| gethostname().to_string_lossy().into());
        let scrape = async move || {
            let text = statuses.borrow().as_ref().and_then(|status| render::<P>(status, &rig_name));
            text.map(|text| ([(header::CONTENT_TYPE, CONTENT_TYPE)], text))
                .ok_or(StatusCode::SERVICE_UNAVAILABLE)
        };
        let names = OwnNames {
            is_open_to_network: !self.metrics_host.is_loopback(),
            given: self.metrics_name.clone(),
        };
        let routes = Router::new()
            .route("/metrics", get(scrape))
            .route("/health", get(check_health))
            .route("/status", status_route(latest))
            .layer(from_fn_with_state(Arc::new(names), require_own_name));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(())
    }
}

fn ip_address(text: &str) -> Result<IpAddr, &'static str> {
    match text.trim().trim_matches(['[', ']']) {
        name if name.eq_ignore_ascii_case("localhost") => Ok(Ipv4Addr::LOCALHOST.into()),
        text => {
            text.parse().map_err(|_| "give an IP address with no port, such as 0.0.0.0 for every network")
        }
    }
}

/// The reply of `/metrics`.
pub fn render<P: Presenter>(status: &P::Status, rig_name: &str) -> Option<String> {
    let overview = P::overview(status);
    let mut registry = Registry::default();
    type Figure = fn(&DeviceRate) -> Option<f64>;
    let figures: [(&str, &str, Figure); 7] = [
        ("rate", "Numbers or hashes a second on each device", |it| Some(it.rate)),
        ("shares", "Shares that each device has found", |it| Some(it.found as f64)),
        ("redone_batches", "Batches that each card's exact kernel did again", |it| Some(it.redone as f64)),
        ("celsius", "Each card's temperature", |it| it.sensors.celsius.map(f64::from)),
        ("fan_percent", "Each card's fan speed", |it| it.sensors.fan.map(f64::from)),
        ("watts", "Each card's power", |it| it.sensors.watts.map(f64::from)),
        ("per_joule", "Numbers or hashes for a joule on each card", |it| it.per_joule),
    ];
    for (name, help, figure) in figures {
        let family = Family::<[(&str, String); 5], Gauge>::default();
        // Two cards of one model differ only by their place.
        for (place, it) in overview.devices.iter().enumerate() {
            let labels = [
                ("place", place.to_string()),
                ("bus", it.bus.clone().unwrap_or_default()),
                ("device", label(&it.device.identity.name)),
                ("backend", it.device.identity.backend.into()),
                ("kernel", it.device.kernel.into()),
            ];
            if let Some(value) = figure(it) {
                family.get_or_create(&labels).set(value as i64);
            }
        }
        registry.register(format!("lendwatt_device_{name}"), help, family);
    }
    let run =
        [("version", VERSION.to_owned()), ("workload", P::WORKLOAD.to_owned()), ("worker", label(rig_name))];
    registry.register("lendwatt_run", "What runs here", Info::new(run));
    let is_healthy = health::is_healthy(overview);
    gauge(&mut registry, "lendwatt_healthy", "1 while it works, or is paused on purpose", is_healthy.into());
    gauge(&mut registry, "lendwatt_gpus_failed", "1 once every GPU has failed", (!overview.healthy).into());
    gauge(&mut registry, "lendwatt_rate", "Numbers or hashes a second", overview.rate as i64);
    let is_waiting = overview.state == Phase::Waiting;
    gauge(&mut registry, "lendwatt_waiting", "1 while the server gives no work", is_waiting.into());
    P::add_metrics(status, &mut registry);

    let mut text = String::new();
    encode(&mut text, &registry).ok().map(|()| text)
}

/// The library writes a label as it is given.
pub fn label(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '"' || c == '\\', " ")
}

pub fn gauge(registry: &mut Registry, name: &str, help: &str, value: i64) {
    registry.register(name, help, ConstGauge::new(value));
}

/// The name gains `_total`.
pub fn counter(
    registry: &mut Registry,
    name: &str,
    help: &str,
    value: impl EncodeCounterValue + Debug + Send + Sync + 'static,
) {
    registry.register(name, help, ConstCounter::new(value));
}
