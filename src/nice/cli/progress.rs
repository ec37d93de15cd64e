//! How the nice numbers search is put to the user.

use crate::{AcceptedField, Status};
use lendwatt_client::Overview;
use prometheus_client::registry::Registry;

use lendwatt_terminal::contribute::figures::{amount, counted, long_time};
use lendwatt_terminal::contribute::metrics::{counter, gauge};
use lendwatt_terminal::contribute::reporter::Progress;

impl Progress for Status {
    type Accepted = AcceptedField;
    const WORKLOAD: &str = "nice";
    const CANDIDATES: &str = "numbers";
    const RESULT: &str = "field";
    const USUAL_METRICS_PORT: Option<u16> = None;

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn devices_mut(&mut self) -> &mut [lendwatt_engine::DeviceRate] {
        &mut self.overview.devices
    }

    fn credited(&self) -> Option<&str> {
        Some(&self.username)
    }

    fn figures(&self) -> Vec<String> {
        let mut figures = vec![amount(self.overview.rate, "numbers/s")];
        if let Some(field) = &self.field {
            let left = long_time(field.seconds_left).map(|time| format!(", {time} left"));
            figures.push(format!("{:.0}%{}", (100.0 * field.progress).floor(), left.unwrap_or_default()));
        }
        figures.push(score(self));
        figures.extend(self.best.iter().map(|best| format!("best {}/{}", best.find.num_uniques, best.base)));
        figures
    }

    fn describe(&self, AcceptedField { field, numbers, .. }: &AcceptedField) -> String {
        let accepted =
            format!("Accepted: {} numbers from {} in base {}.", field.size, field.start, field.base);
        match numbers.iter().max_by_key(|find| find.num_uniques) {
            Some(best) => {
                format!("{accepted} The best, {}, has {} unique digits.", best.number, best.num_uniques)
            }
            None => accepted,
        }
    }

    fn headlines(&self) -> Vec<String> {
        self.nice
            .iter()
            .map(|find| format!("{} IS A NICE NUMBER IN BASE {}", find.number, find.base))
            .collect()
    }

    fn achievement(&self) -> String {
        format!("{}, {}", amount(self.searched as f64, Self::CANDIDATES), score(self))
    }

    fn add_metrics(&self, registry: &mut Registry) {
        // A GPU in nice-only mode passes 2^64 within a day.
        counter(registry, "lendwatt_numbers", "Numbers searched", self.searched as f64);
        counter(registry, "lendwatt_fields_accepted", "Fields that the server has accepted", self.accepted);
        counter(registry, "lendwatt_nice_numbers", "Nice numbers found", self.nice.len() as u64);
        gauge(registry, "lendwatt_fields_unsent", "Finished fields that wait to be sent", self.unsent as i64);
    }
}

fn score(status: &Status) -> String {
    let accepted = counted(status.accepted, Status::RESULT);
    if status.unsent == 0 { accepted } else { format!("{accepted}, {} unsent", status.unsent) }
}
