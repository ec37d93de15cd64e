//! `status`: what is running, and the history of this data folder.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::ToSpan;
use lendwatt_client::native::Folder;
use lendwatt_client::{DAYS_KEPT, History, Totals};
use lendwatt_console as console;
use lendwatt_console::figures::{counted, scaled};
use lendwatt_control::commands::statuses;
use lendwatt_control::link::Fields;
use lendwatt_nice::KeptFind;
use lendwatt_settings::Shared;
use serde::Serialize;

const DAYS_LISTED: usize = 7;
const FINDS_LISTED: usize = 5;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// What a `status` event gains.
#[derive(Serialize)]
struct WithHistory<'a> {
    #[serde(flatten)]
    event: Fields,
    history: Past<'a>,
}

#[derive(Serialize)]
struct Past<'a> {
    work: &'a BTreeMap<String, History>,
    finds: &'a [KeptFind],
    best: &'a Option<KeptFind>,
}

pub async fn run(shared: &Shared) -> Result<()> {
    let runs = statuses(shared).await;
    let store = Folder::new(&shared.data_folder()?);
    let histories = History::all(&store).await?;
    let (mut finds, _) = lendwatt_nice::finds(&store).await?;
    let best = lendwatt_nice_cli::best::among(&finds, &store).await;
    finds.sort_by(|left, right| right.date.cmp(&left.date));
    let latest = &finds[..finds.len().min(FINDS_LISTED)];
    for run in runs.iter().flatten() {
        if shared.json {
            let history = Past { work: &histories, finds: latest, best: &best };
            let event = serde_json::from_str(&run.event)?;
            console::print(serde_json::to_string(&WithHistory { event, history })?);
        } else {
            run.lines.iter().cloned().for_each(console::print);
        }
    }
    if !shared.json {
        describe(&histories, latest, finds.len()).into_iter().for_each(console::print);
        if let Some(KeptFind { base, number, num_uniques, .. }) = best {
            console::print(String::new());
            console::print(format!("The best find: {number} has {num_uniques} of base {base}'s digits"));
        }
    }
    runs.map(drop)
}

fn describe(histories: &BTreeMap<String, History>, latest: &[KeptFind], finds: usize) -> Vec<String> {
    let work =
        |it: &Totals| format!("{} searched, {} accepted", scaled(it.searched as f64).trim_end(), it.accepted);
    let mut lines = Vec::new();
    for (workload, History { totals, days }) in histories {
        lines.extend([String::new(), format!("All time, {workload}: {}", work(totals))]);
        lines.extend(chart(days));
        lines.extend(
            days.iter().rev().take(DAYS_LISTED).map(|(day, totals)| format!("  {day}  {}", work(totals))),
        );
    }
    if finds > 0 {
        lines.extend([String::new(), format!("{}, the latest first:", counted(finds as u64, "find"))]);
    }
    lines.extend(latest.iter().map(|KeptFind { base, number, num_uniques, date }| {
        format!(
            "  {:10}  {number} has {num_uniques} of base {base}'s digits",
            date.as_deref().unwrap_or("earlier")
        )
    }));
    lines
}

/// A bar for each day, in lines of half the days.
fn chart(days: &BTreeMap<String, Totals>) -> Vec<String> {
    let today = jiff::ZonedDateTime::now().date();
    let dates = Vec::from_iter((0..DAYS_KEPT as i64).rev().map(|ago| today.saturating_sub(ago.days())));
    let searched = |date: &jiff::civil::Date| days.get(&date.to_string()).map_or(0, |it| it.searched);
    let most = dates.iter().map(searched).max().unwrap_or(0);
    let bar = |date| match searched(date) {
        0 => '·',
        count => BARS[(count as f64 / most as f64 * 7.0).round() as usize],
    };
    let halves = dates.chunks(DAYS_KEPT / 2).filter(|half| half.iter().any(|date| searched(date) > 0));
    halves
        .map(|half| {
            format!("  {}  {}  {}", half[0], String::from_iter(half.iter().map(bar)), half[half.len() - 1])
        })
        .collect()
}
