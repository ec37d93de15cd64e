//! How the nice numbers search is put to the user.

use lendwatt_client::Overview;
use lendwatt_nice::report::Field;
use lendwatt_nice::{AcceptedField, KeptFind, LONG_FIELD_SECONDS, Status};
use prometheus_client::registry::Registry;

use lendwatt_console::figures::{amount, long_time};
use lendwatt_terminal::metrics::{counter, gauge};
use lendwatt_terminal::{Counts, Presenter};

use crate::counts::NiceCounts;

pub struct NicePresenter;

impl Presenter for NicePresenter {
    type Status = Status;
    type Accepted = AcceptedField;
    type Counts = NiceCounts;
    const WORKLOAD: &str = "nice";
    const CANDIDATES: &str = "numbers";
    const RESULT: &str = "field";
    const ENDLESS_ARGUMENTS: &[&str] = &["--repeat"];
    const RECORD_KINDS: &[&str] = &["find", "best"];

    fn overview(status: &Status) -> &Overview {
        &status.overview
    }

    fn overview_mut(status: &mut Status) -> &mut Overview {
        &mut status.overview
    }

    fn counts(status: &Status) -> NiceCounts {
        NiceCounts::of(status)
    }

    fn set_counts(status: &mut Status, counts: NiceCounts) {
        counts.put_in(status);
    }

    fn has_work_in_hand(status: &Status) -> bool {
        status.has_work_in_hand
    }

    fn credited(status: &Status) -> Option<&str> {
        Some(&status.username)
    }

    fn figures(status: &Status) -> Vec<String> {
        let mut figures = vec![amount(status.overview.rate, "numbers/s")];
        if let Some(field) = &status.field {
            let left = long_time(field.seconds_left).map(|time| format!(", {time} left"));
            // A whole percent of a long field takes minutes.
            let percent = if field.seconds_left.is_some_and(|seconds| seconds > LONG_FIELD_SECONDS) {
                format!("{:.2}", (10_000.0 * field.progress).floor() / 100.0)
            } else {
                format!("{:.0}", (100.0 * field.progress).floor())
            };
            figures.push(format!("{percent}%{}", left.unwrap_or_default()));
        }
        figures.extend(NiceCounts::of(status).figures());
        figures
    }

    fn describe(_: &Status, AcceptedField { field, numbers, .. }: &AcceptedField) -> String {
        let Field { base, start, size, coordinate } = field;
        let accepted = match coordinate {
            Some(coordinate) => {
                format!("Accepted: {size} numbers in base {base}, from place {start} of {coordinate}.")
            }
            None => format!("Accepted: {size} numbers from {start} in base {base}."),
        };
        match numbers.iter().max_by_key(|find| find.num_uniques) {
            Some(best) => {
                format!("{accepted} The best, {}, has {} unique digits.", best.number, best.num_uniques)
            }
            None => accepted,
        }
    }

    fn headlines(status: &Status) -> Vec<String> {
        status.nice.iter().map(KeptFind::headline).collect()
    }

    fn achievement(status: &Status) -> String {
        format!("{}, {}", amount(status.searched as f64, Self::CANDIDATES), NiceCounts::of(status).score())
    }

    fn add_metrics(status: &Status, registry: &mut Registry) {
        // A GPU in nice-only mode passes 2^64 within a day.
        counter(registry, "lendwatt_numbers", "Numbers searched", status.searched as f64);
        counter(registry, "lendwatt_fields_accepted", "Fields that the server has accepted", status.accepted);
        counter(registry, "lendwatt_nice_numbers", "Nice numbers found", status.nice.len() as u64);
        gauge(
            registry,
            "lendwatt_fields_unsent",
            "Finished fields that wait to be sent",
            status.unsent as i64,
        );
    }
}
