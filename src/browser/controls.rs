//! The page's orders to a run.

use lendwatt_client::{Command, Run};
use lendwatt_engine::{Engine, Pace, Work};
use tokio::sync::{Notify, watch};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Controls {
    command: watch::Sender<Command>,
    pace: watch::Sender<Pace>,
    told_to_try_now: Notify,
}

#[wasm_bindgen]
impl Controls {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn order(&self, command: &str, intensity: u8, threads: Option<usize>) {
        self.pace.send_replace(Pace { intensity, threads });
        self.command.send_replace(match command {
            "run" => Command::Run,
            "pause" => Command::Pause,
            "finish" => Command::Finish,
            _ => Command::Stop,
        });
    }

    #[wasm_bindgen(js_name = tryNow)]
    pub fn try_now(&self) {
        self.told_to_try_now.notify_one();
    }
}

impl Controls {
    pub fn commands(&self) -> watch::Receiver<Command> {
        self.command.subscribe()
    }

    /// Passes the pace and each "try now" on, from before `session` starts until it ends.
    pub async fn steer<W: Work>(&self, run: &Run<'_, W>, session: impl Future<Output = ()>) {
        let hurry = async {
            loop {
                self.told_to_try_now.notified().await;
                run.try_now();
            }
        };
        tokio::select! {
            biased;
            never = follow(&self.pace, |&pace| run.engine.set_pace(pace)) => never,
            never = hurry => never,
            () = session => {}
        }
    }

    /// For a scan or a benchmark. It never returns.
    pub(crate) async fn steer_task<W: Work, T>(&self, engine: &Engine<W>) -> T {
        tokio::select! {
            never = follow(&self.pace, |&pace| engine.set_pace(pace)) => never,
            never = follow(&self.command, |&command| engine.set_paused(command == Command::Pause)) => never,
        }
    }
}

async fn follow<Value, Never>(watched: &watch::Sender<Value>, obey: impl Fn(&Value)) -> Never {
    let mut changes = watched.subscribe();
    loop {
        obey(&changes.borrow_and_update());
        // This fails only when the sender is gone, and it is borrowed here.
        let _ = changes.changed().await;
    }
}
