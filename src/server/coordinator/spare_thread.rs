//! The server's own thread, which searches a field again when no other contributor is there to.

use std::time::{Duration, Instant};

use fearless_simd::Level;
use lendwatt_nice::{Mode, Search, Span, only};
use tokio::runtime::Handle;

use super::answer::Answer;
use super::stored_field::StoredField;
use super::{DatabaseThread, now};
use crate::error::Refusal;

/// Between looks for work, and between looks at whether the work in hand is still wanted.
const INTERVAL: Duration = Duration::from_secs(1);

/// `prepare` is called on it first. It ends when the database is closed.
pub fn spawn(database: DatabaseThread, prepare: fn()) -> std::io::Result<()> {
    let runtime = Handle::current();
    let work = move || {
        prepare();
        while !database.is_closed() {
            if !matches!(runtime.block_on(check_one(&database)), Ok(true)) {
                std::thread::sleep(INTERVAL);
            }
        }
    };
    std::thread::Builder::new().name("check".into()).spawn(work).map(drop)
}

/// Returns whether there was one.
async fn check_one(database: &DatabaseThread) -> Result<bool, Refusal> {
    let Some((id, field)) = database.ask(|store| Ok(store.take_own_check(now())?)).await? else {
        return Ok(false);
    };
    let is_wanted = async || {
        database.ask(move |store| Ok(store.is_check_pending(id)?)).await.unwrap_or(!database.is_closed())
    };
    let answer = match field.mode {
        Mode::Detailed => search::<Span>(&field, 1 << 22, is_wanted).await?,
        Mode::NiceOnly => search::<only::Field>(&field, 256, is_wanted).await?,
    };
    if let Some(answer) = answer {
        database.ask(move |store| Ok(store.record_own_answer(id, &answer, now())?)).await?;
    }
    Ok(true)
}

/// `None` if someone else has settled the field meanwhile.
async fn search<W: Search>(
    field: &StoredField,
    slice: u64,
    is_wanted: impl AsyncFn() -> bool,
) -> anyhow::Result<Option<Answer>> {
    let work = W::field(field.base, field.numbers.start, field.size())?;
    let (mut findings, mut done, mut looked) = (W::Findings::default(), 0, Instant::now());
    while done < work.size() {
        let end = work.size().min(done + slice.min(work.longest_batch(done)));
        W::merge(&mut findings, &work.slice(done..end).search_with_simd(Level::new()));
        done = end;
        if looked.elapsed() > INTERVAL {
            if !is_wanted().await {
                return Ok(None);
            }
            looked = Instant::now();
        }
    }
    work.verify(&findings, false)?;
    Ok(Some(Answer::new(W::tally(&findings), work.witnesses(&findings))))
}
