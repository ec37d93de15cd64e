//! The server's own thread, which searches a field again when no other contributor is there to.

use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Handle;

use super::own_search::OwnSearch;
use super::{DatabaseThread, now};

/// Between looks for work.
const INTERVAL: Duration = Duration::from_secs(1);

/// `prepare` is called on it first. It ends when the database is closed, or at its own first wrong answer.
pub fn spawn(database: DatabaseThread, prepare: fn()) -> std::io::Result<()> {
    let runtime = Handle::current();
    let work = move || {
        prepare();
        if let Err(why) = keep_checking(&database, &runtime) {
            tracing::warn!(
                "The spare thread has stopped, since {why:#}. Second searches are left to the members."
            );
            let _ = runtime.block_on(database.ask(|store| {
                store.policy.has_spare_thread = false;
                Ok(())
            }));
        }
    };
    std::thread::Builder::new().name("check".into()).spawn(work).map(drop)
}

fn keep_checking(database: &DatabaseThread, runtime: &Handle) -> Result<()> {
    let mut search = OwnSearch::default();
    while !database.is_closed() {
        let Ok(Some((id, field))) = runtime.block_on(database.ask(|store| Ok(store.take_own_check(now())?)))
        else {
            std::thread::sleep(INTERVAL);
            continue;
        };
        if let Ok(Some((result, spot))) =
            runtime.block_on(database.ask(move |store| Ok(store.spot_to_check(id)?)))
        {
            let (counts, finds) = field.search_part(spot.part, &mut search)?;
            let _ = runtime.block_on(
                database.ask(move |store| Ok(store.record_spot_check(result, counts, &finds, now())?)),
            );
            continue;
        }
        let is_wanted = || {
            let reply = runtime.block_on(database.ask(move |store| Ok(store.is_own_check_wanted(id)?)));
            reply.unwrap_or(!database.is_closed())
        };
        if let Some(answer) = field.search(&mut search, is_wanted)? {
            let record = database.ask(move |store| Ok(store.record_own_answer(id, &answer, now())?));
            if runtime.block_on(record).is_err() {
                std::thread::sleep(INTERVAL);
            }
        }
    }
    Ok(())
}
