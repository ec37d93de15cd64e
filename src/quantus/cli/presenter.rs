//! How mining is put to the user.

use lendwatt_client::{Overview, Phase};
use lendwatt_quantus::report::RigFigures;
use lendwatt_quantus::wire::Source;
use lendwatt_quantus::{AcceptedShare, Status};
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use lendwatt_console::figures::{amount, long_time, scaled};
use lendwatt_terminal::Presenter;
use lendwatt_terminal::metrics::{counter, gauge, label};

use crate::counts::{self, QuantusCounts};

pub struct QuantusPresenter;

impl Presenter for QuantusPresenter {
    type Status = Status;
    type Accepted = AcceptedShare;
    type Counts = QuantusCounts;
    const WORKLOAD: &str = "quantus";
    const CANDIDATES: &str = "hashes";
    const RESULT: &str = "share";
    const USUAL_METRICS_PORT: Option<u16> = Some(9900);

    fn overview(status: &Status) -> &Overview {
        &status.overview
    }

    fn overview_mut(status: &mut Status) -> &mut Overview {
        &mut status.overview
    }

    fn counts(status: &Status) -> QuantusCounts {
        QuantusCounts { hashes: status.hashes, shares: status.shares }
    }

    fn set_counts(status: &mut Status, counts: QuantusCounts) {
        status.hashes = counts.hashes;
        status.shares = counts.shares;
    }

    fn credited(status: &Status) -> Option<&str> {
        status.terms.as_ref()?.payee.as_deref()
    }

    fn panel(status: &Status) -> Vec<String> {
        crate::panel::lines(status, &score(status))
    }

    fn figures(status: &Status) -> Vec<String> {
        let wait = long_time(status.seconds_per_share).map(|wait| format!("one every {wait}"));
        let redone: u64 = status.overview.devices.iter().map(|device| device.redone).sum();
        let redone = (redone > 0).then(|| format!("batches redone: {redone}"));
        let rate = format!("{}H/s", scaled(status.overview.rate));
        [rate, score(status)].into_iter().chain(wait).chain(redone).collect()
    }

    fn describe(status: &Status, AcceptedShare { forwarded, token, .. }: &AcceptedShare) -> String {
        let details = crate::panel::difficulty_and_latency(&status.rig).join(", ");
        match token {
            Some(token) => format!("A share was accepted. Its token is {token}"),
            None if *forwarded && is_for_node(status) => format!("Solution sent ({details})"),
            None => format!("Share accepted ({details})"),
        }
    }

    fn achievement(status: &Status) -> String {
        format!("{}, {}", amount(status.hashes as f64, Self::CANDIDATES), score(status))
    }

    fn add_metrics(status: &Status, registry: &mut Registry) {
        let Status { overview, hashes, shares, .. } = status;
        counter(registry, "lendwatt_shares_accepted", "Shares accepted", shares.accepted);
        counter(registry, "lendwatt_solutions_sent", "Solutions sent to a node", shares.sent);
        gauge(
            registry,
            "lendwatt_shares_unanswered",
            "Shares that a pool has not answered",
            shares.unanswered as i64,
        );
        counter(registry, "lendwatt_shares_stale", "Shares overtaken by a new job", shares.stale);
        counter(registry, "lendwatt_shares_rejected", "Shares refused for another reason", shares.rejected);
        let RigFigures { pool, latency, difficulty, job_age, uptime, average_rate, effective_rate } =
            &status.rig;
        for (name, help, value) in [
            ("pool_latency_seconds", "The last round trip to the pool", *latency),
            ("difficulty", "The hashes that a share takes on average", *difficulty),
            ("job_age_seconds", "How long the job has been mined", *job_age),
            ("uptime_seconds", "How long this run has lasted", Some(*uptime)),
            ("average_rate", "Hashes a second over 15 minutes", Some(*average_rate)),
            ("effective_rate", "Hashes a second, going by the accepted shares", Some(*effective_rate)),
            ("seconds_per_share", "The expected time to a share", status.seconds_per_share),
        ] {
            if let Some(value) = value {
                registry.register(format!("lendwatt_{name}"), help, ConstGauge::new(value));
            }
        }
        if let Some(pool) = pool {
            registry.register("lendwatt_pool", "The pool in use", Info::new([("address", label(pool))]));
        }
        counter(registry, "miner_hashes", "Hashes computed", *hashes);

        let (cpus, gpus): (Vec<_>, Vec<_>) = overview.devices.iter().partition(|device| device.threads > 0);
        let [cpu_rate, gpu_rate] =
            [&cpus, &gpus].map(|those| those.iter().map(|it| it.rate as i64).sum::<i64>());
        let threads: i64 = cpus.iter().map(|it| it.threads as i64).sum();
        let gpus = gpus.len() as i64;
        for (name, help, value) in [
            ("miner_hash_rate", "Hashes a second on all devices", cpu_rate + gpu_rate),
            ("miner_cpu_hash_rate", "Hashes a second on the CPU", cpu_rate),
            ("miner_gpu_hash_rate", "Hashes a second on the GPUs", gpu_rate),
            (
                "miner_active_jobs",
                "1 while a job is being mined",
                (overview.state == Phase::Searching).into(),
            ),
            ("miner_workers", "CPU threads and GPUs at work", threads + gpus),
            ("miner_cpu_workers", "CPU threads at work", threads),
            ("miner_gpu_devices", "GPUs at work", gpus),
            ("miner_effective_cpus", "Cores that this process may use", lendwatt_devices::cores() as i64),
        ] {
            gauge(registry, name, help, value);
        }
    }
}

fn is_for_node(status: &Status) -> bool {
    status.terms.as_ref().is_some_and(|terms| terms.source == Source::Node)
}

fn score(status: &Status) -> String {
    counts::score(status.shares, is_for_node(status))
}

#[cfg(test)]
mod tests {
    use lendwatt_engine::{DeviceInUse, DeviceRate, Identity, SensorReadings};
    use lendwatt_quantus::report::ShareCounts;
    use lendwatt_terminal::metrics::render;

    use super::*;

    fn status_of_cards_that_redid(batches: [u64; 2]) -> Status {
        let card = |redone| DeviceRate {
            device: DeviceInUse { identity: Identity::new("cuda", "Card"), kernel: "fast" },
            threads: 0,
            rate: 1e9,
            bus: None,
            found: 0,
            redone,
            sensors: SensorReadings::default(),
            per_joule: None,
        };
        let overview = Overview::without_engine(Phase::Searching, "Mining.".into());
        Status {
            overview: Overview { devices: batches.map(card).into(), ..overview },
            terms: None,
            hashes: 0,
            shares: ShareCounts::default(),
            seconds_per_share: None,
            upstream_refusal: None,
            rig: RigFigures {
                pool: None,
                latency: None,
                difficulty: None,
                job_age: None,
                uptime: 0.0,
                average_rate: 0.0,
                effective_rate: 0.0,
            },
        }
    }

    #[test]
    fn redone_batches_reach_the_log_the_terminal_the_status_and_the_metrics() {
        let status = status_of_cards_that_redid([3, 4]);
        assert_eq!(QuantusPresenter::figures(&status).last().unwrap(), "batches redone: 7");
        assert!(QuantusPresenter::panel(&status).last().unwrap().ends_with("redone by the exact kernel: 4"));
        assert_eq!(serde_json::to_value(&status).unwrap()["devices"][1]["redone"], 4);
        let sample = r#"lendwatt_device_redone_batches{place="1",bus="",device="Card",backend="cuda",kernel="fast"} 4"#;
        assert!(render::<QuantusPresenter>(&status, "rig").unwrap().lines().any(|line| line == sample));

        let sound = status_of_cards_that_redid([0, 0]);
        let lines = [QuantusPresenter::figures(&sound), QuantusPresenter::panel(&sound)].concat();
        assert!(!lines.concat().contains("redone"));
    }
}
