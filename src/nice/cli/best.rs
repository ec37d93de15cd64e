//! The best find of all runs in a data folder. Most are no near miss, so nothing else keeps them.

use std::time::Duration;

use lendwatt_client::{RECORD_VERSION, Storage, Store, Unreadable, read_record, today, write_record};
use lendwatt_nice::{KeptFind, Status};
use tokio::sync::watch;

const KEY: &str = "best-nice";
/// Another process holds the lock only for one read and one write.
const LOCK_TRIES: u32 = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// The folder's other `finds` count too, since some are older than its record of the best.
pub async fn among(finds: &[KeptFind], store: &dyn Store) -> Option<KeptFind> {
    let kept = read(store).await;
    kept.iter().chain(finds).reduce(|best, find| if beats(find, best) { find } else { best }).cloned()
}

async fn read(store: &dyn Store) -> Option<KeptFind> {
    read_record(&store.read(KEY).await.ok()??, RECORD_VERSION).ok()
}

/// Tells [`keep`] of the status's best find, if that is the best so far.
pub(crate) fn offer(best: &watch::Sender<Option<KeptFind>>, status: &Status) {
    let Some(found) = &status.best else { return };
    let number = found.find.number.clone();
    let find = KeptFind { base: found.base, number, num_uniques: found.find.num_uniques, date: None };
    if best.borrow().as_ref().is_none_or(|best| beats(&find, best)) {
        best.send_replace(Some(KeptFind { date: Some(today()), ..find }));
    }
}

/// Returns when the sender is gone, and its last find has been weighed.
pub(crate) async fn keep(storage: Storage<'_>, mut best: watch::Receiver<Option<KeptFind>>) {
    while best.changed().await.is_ok() {
        let find = best.borrow_and_update().clone();
        if let Some(find) = find {
            store_if_better(storage, &find).await;
        }
    }
}

async fn store_if_better(storage: Storage<'_>, find: &KeptFind) -> Option<()> {
    for _ in 0..LOCK_TRIES {
        let Some(_lock) = storage.try_lock(KEY).await? else {
            tokio::time::sleep(BETWEEN_TRIES).await;
            continue;
        };
        let is_better = match storage.read(KEY).await?.map(|text| read_record(&text, RECORD_VERSION)) {
            Some(Ok(kept)) => beats(find, &kept),
            Some(Err(Unreadable::Newer)) => false,
            Some(Err(Unreadable::Damaged)) | None => true,
        };
        return if is_better { storage.write(KEY, &write_record(find, RECORD_VERSION)).await } else { None };
    }
    None
}

/// By the share of its base's digits. Of equals the smaller wins, as in a run's status and on the page.
fn beats(find: &KeptFind, other: &KeptFind) -> bool {
    let share = u64::from(find.num_uniques) * u64::from(other.base.get());
    let other_share = u64::from(other.num_uniques) * u64::from(find.base.get());
    let value = |find: &KeptFind| find.number.parse().unwrap_or(u128::MAX);
    share > other_share || (share == other_share && value(find) < value(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(base: &str, number: &str, num_uniques: u32) -> KeptFind {
        KeptFind { base: base.parse().unwrap(), number: number.into(), num_uniques, date: None }
    }

    #[test]
    fn the_greater_share_wins_and_then_the_smaller_number() {
        let best_first =
            [find("40", "500", 37), find("40", "99", 36), find("50", "100", 45), find("50", "1", 44)];
        for (place, one) in best_first.iter().enumerate() {
            for (other_place, other) in best_first.iter().enumerate() {
                assert_eq!(beats(one, other), place < other_place, "{one:?} against {other:?}");
            }
        }
    }
}
