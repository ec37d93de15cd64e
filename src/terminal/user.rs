//! How the user of a terminal commands a run: by keys, by signals, and from another terminal.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use lendwatt_client::{Command, Order};
use lendwatt_console::signals::{Signal, Signals};
use lendwatt_control::keys::Keys;
use lendwatt_control::timed_pause::PauseTimer;
use lendwatt_control::{AWAITING_LAST_REPLY, LatestStatus, Remote, Requests, RunFile};
use lendwatt_engine::Work;
use lendwatt_settings::Shared;
use tokio::sync::mpsc;

use crate::run_control::RunControl;

/// One long sleep would not count the time that the computer itself sleeps.
const CLOCK_INTERVAL: Duration = Duration::from_millis(500);

/// It never returns. The run is listed in its data folder until this is dropped, or only a slow server keeps it.
pub async fn obey<W: Work>(
    signals: &mut Signals,
    control: &RunControl<'_, W>,
    pause_timer: &Cell<PauseTimer>,
    shared: &Shared,
    workload: &str,
    latest: LatestStatus,
) {
    let (sender, mut requests) = mpsc::unbounded_channel();
    let mut run_file = list(shared, workload, latest, sender.clone()).unwrap_or_else(|why| {
        tracing::warn!("`lendwatt status` and `lendwatt stop` cannot reach this run: {why}.");
        None
    });
    let _keys = Keys::listen(sender);
    loop {
        let mut timer = pause_timer.get();
        let order = tokio::select! {
            Some(request) = requests.recv() => timer.take(request, control.state(), &ZonedDateTime::now()),
            signal = signals.next() => Some(order_for(signal, control.run.command())),
            () = tokio::time::sleep(CLOCK_INTERVAL), if timer.end_in(control.state()).is_some() => {
                timer.poll(control.state(), Timestamp::now())
            }
            () = control.kept_by_server(), if run_file.is_some() => {
                tracing::info!("{AWAITING_LAST_REPLY}");
                // `lendwatt stop` waits for this.
                run_file = None;
                continue;
            }
        };
        pause_timer.set(timer);
        if let Some(order) = order {
            control.obey(order);
        }
    }
}

/// Finishing would wait for a pause to end, so then Ctrl-C leaves at once.
fn order_for(signal: Signal, command: Command) -> Order {
    match (signal, command) {
        (Signal::Interrupt, Command::Run) => {
            tracing::warn!("Finishing the work in hand. Press Ctrl-C again to save it and leave now.");
            Order::Finish
        }
        _ => Order::Leave,
    }
}

fn list(
    shared: &Shared,
    workload: &str,
    latest: LatestStatus,
    requests: Requests,
) -> Result<Option<RunFile>> {
    let remote = Remote::bind(0)?;
    let file = RunFile::reserve(&shared.data_folder()?, &format!("{workload}-{}", remote.listing.port))?;
    if let Some(file) = &file {
        file.publish(&remote.listing)?;
    }
    remote.serve(latest, requests, Default::default(), Default::default())?;
    Ok(file)
}
