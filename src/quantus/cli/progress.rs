//! How mining is put to the user.

use crate::report::RigFigures;
use crate::wire::Source;
use crate::{AcceptedShare, Status};
use lendwatt_client::{Overview, Phase};
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use lendwatt_terminal::contribute::figures::{amount, counted, long_time, scaled};
use lendwatt_terminal::contribute::metrics::{counter, gauge, label};
use lendwatt_terminal::contribute::reporter::Progress;

impl Progress for Status {
    type Accepted = AcceptedShare;
    const WORKLOAD: &str = "quantus";
    const CANDIDATES: &str = "hashes";
    const RESULT: &str = "share";
    const USUAL_METRICS_PORT: Option<u16> = Some(9900);

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn devices_mut(&mut self) -> &mut [lendwatt_engine::DeviceRate] {
        &mut self.overview.devices
    }

    fn credited(&self) -> Option<&str> {
        self.terms.as_ref()?.payee.as_deref()
    }

    fn panel(&self) -> Vec<String> {
        super::panel::lines(self, &score(self))
    }

    fn figures(&self) -> Vec<String> {
        let wait = long_time(self.seconds_per_share).map(|wait| format!("one every {wait}"));
        [format!("{}H/s", scaled(self.overview.rate)), score(self)].into_iter().chain(wait).collect()
    }

    fn describe(&self, AcceptedShare { forwarded, token, .. }: &AcceptedShare) -> String {
        let details = super::panel::difficulty_and_latency(&self.rig).join(", ");
        match token {
            Some(token) => format!("A share was accepted. Its token is {token}"),
            None if *forwarded && is_for_node(self) => format!("Solution sent ({details})"),
            None => format!("Share accepted ({details})"),
        }
    }

    fn achievement(&self) -> String {
        format!("{}, {}", amount(self.hashes as f64, Self::CANDIDATES), score(self))
    }

    fn add_metrics(&self, registry: &mut Registry) {
        let Self { overview, hashes, shares, .. } = self;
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
            &self.rig;
        for (name, help, value) in [
            ("pool_latency_seconds", "The last round trip to the pool", *latency),
            ("difficulty", "The hashes that a share takes on average", *difficulty),
            ("job_age_seconds", "How long the job has been mined", *job_age),
            ("uptime_seconds", "How long this run has lasted", Some(*uptime)),
            ("average_rate", "Hashes a second over 15 minutes", Some(*average_rate)),
            ("effective_rate", "Hashes a second, going by the accepted shares", Some(*effective_rate)),
            ("seconds_per_share", "The expected time to a share", self.seconds_per_share),
        ] {
            value.into_iter().for_each(|value| {
                registry.register(format!("lendwatt_{name}"), help, ConstGauge::new(value))
            });
        }
        pool.iter().for_each(|pool| {
            registry.register("lendwatt_pool", "The pool in use", Info::new([("address", label(pool))]))
        });
        counter(registry, "miner_hashes", "Hashes computed", *hashes);

        let (cpus, gpus): (Vec<_>, Vec<_>) = overview.devices.iter().partition(|device| device.threads > 0);
        let [cpu_rate, gpu_rate] =
            [&cpus, &gpus].map(|those| those.iter().map(|it| it.rate as i64).sum::<i64>());
        let (threads, gpus) = (cpus.iter().map(|it| it.threads as i64).sum(), gpus.len() as i64);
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
    let shares = status.shares;
    let gains = match shares.accepted {
        0 if is_for_node(status) => format!("{} sent", counted(shares.sent, "solution")),
        accepted => counted(accepted, Status::RESULT),
    };
    let losses = [(shares.stale, "stale"), (shares.rejected, "rejected"), (shares.unanswered, "unanswered")];
    losses
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .fold(gains, |score, (count, why)| format!("{score}, {count} {why}"))
}
