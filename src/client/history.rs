//! The work of each day. It is kept in the same record as the totals, so that the two always agree.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::totals::KEY_PREFIX;
use crate::{RECORD_VERSION, Store, StoreError, Totals, read_record};

pub const DAYS_KEPT: usize = 90;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    #[serde(flatten)]
    pub totals: Totals,
    /// By the local date, such as `2027-01-31`. A day with no work is left out.
    #[serde(default)]
    pub days: BTreeMap<String, Totals>,
}

impl History {
    /// Whatever the totals have gained or lost is put down to this day.
    pub(crate) fn advance(&mut self, to: Totals, day: String) {
        let from = std::mem::replace(&mut self.totals, to);
        let Totals { searched, accepted } = self.days.entry(day).or_default();
        *searched = searched.saturating_add(to.searched).saturating_sub(from.searched);
        *accepted = accepted.saturating_add(to.accepted).saturating_sub(from.accepted);
        self.days.retain(|_, work| *work != Totals::default());
        while self.days.len() > DAYS_KEPT {
            self.days.pop_first();
        }
    }

    /// By the workload's name. A record that cannot be read is left out.
    pub async fn all(store: &dyn Store) -> Result<BTreeMap<String, Self>, StoreError> {
        let mut all = BTreeMap::new();
        for key in store.keys(KEY_PREFIX).await? {
            if let Some(Ok(history)) = store.read(&key).await?.map(|text| read_record(&text, RECORD_VERSION))
            {
                all.insert(key[KEY_PREFIX.len()..].into(), history);
            }
        }
        Ok(all)
    }
}

pub fn today() -> String {
    cfg_select! {
        target_arch = "wasm32" => {
            let now = js_sys::Date::new_0();
            format!("{}-{:02}-{:02}", now.get_full_year(), now.get_month() + 1, now.get_date())
        }
        _ => { jiff::ZonedDateTime::now().date().to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_day_gets_its_own_work_and_the_oldest_are_forgotten() {
        let of = |count: u64| Totals { searched: 10 * u128::from(count), accepted: count };
        let mut history = History { totals: of(1000), ..History::default() };
        for day in 1..=100 {
            history.advance(of(1000 + 2 * day + 1), format!("{day:03}"));
            // As when a faulty device's work is dropped.
            history.advance(of(1000 + 2 * day), format!("{day:03}"));
        }
        assert_eq!(history.days, (11..=100).map(|day| (format!("{day:03}"), of(2))).collect());
    }
}
