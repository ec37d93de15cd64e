//! What a workload declares, so that the terminal and the app can tell of it without knowing it.

use lendwatt_client::Overview;
use prometheus_client::registry::Registry;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How a workload's status is put to the user.
pub trait Presenter: 'static {
    type Status: Clone + Serialize + Send + Sync + 'static;
    type Accepted: Serialize;
    type Counts: Counts;
    /// Its command.
    const WORKLOAD: &str;
    /// What is searched, in the plural.
    const CANDIDATES: &str;
    /// What is accepted, in the singular.
    const RESULT: &str;
    /// Where upstream's client serves metrics unasked.
    const USUAL_METRICS_PORT: Option<u16> = None;
    /// The arguments that make its command go on until it is stopped.
    const ENDLESS_ARGUMENTS: &[&str] = &[];
    /// The kinds of its stored records that the app's page may read. A record's key is its kind, a hyphen and more.
    const RECORD_KINDS: &[&str] = &[];

    fn overview(status: &Self::Status) -> &Overview;
    fn overview_mut(status: &mut Self::Status) -> &mut Overview;
    fn counts(status: &Self::Status) -> Self::Counts;
    fn set_counts(status: &mut Self::Status, counts: Self::Counts);
    /// Whether a run that was told to finish would have anything to do, in this process or the next.
    fn has_work_in_hand(_status: &Self::Status) -> bool {
        false
    }
    /// Who is credited or paid, once that is known.
    fn credited(status: &Self::Status) -> Option<&str>;
    /// The rate first, then what has been done.
    fn figures(status: &Self::Status) -> Vec<String>;
    /// What a terminal shows below the message, in 80 columns.
    fn panel(status: &Self::Status) -> Vec<String> {
        let overview = Self::overview(status);
        let lines = [Self::figures(status).join(" | ")].into_iter().chain(device_of(overview));
        lines.filter(|_| overview.rate > 0.0).collect()
    }
    fn describe(status: &Self::Status, accepted: &Self::Accepted) -> String;
    /// All the news of this run that no one may miss.
    fn headlines(_status: &Self::Status) -> Vec<String> {
        Vec::new()
    }
    /// What this run has done.
    fn achievement(status: &Self::Status) -> String;
    fn add_metrics(status: &Self::Status, registry: &mut Registry);
}

/// The part of a status that outlives a process. Each process counts from zero, and a run adds them up.
pub trait Counts: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    fn add(&mut self, later: &Self);
    /// What has been done, in the words of [`Presenter::figures`].
    fn figures(&self) -> Vec<String>;
    /// An object with the names and forms that they have in a status.
    fn as_in_status(&self) -> impl Serialize {
        self
    }
}

pub(crate) fn device_of(overview: &Overview) -> Option<String> {
    let device = overview.device.as_ref()?;
    Some(format!("{} ({}, {})", device.identity.name, device.identity.backend, device.kernel))
}
