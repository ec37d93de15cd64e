//! The page's orders to a run.

use lendwatt_client::{Command};
use lendwatt_engine::{Engine, Pace, Work};
use tokio::sync::{Notify, watch};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Controls {
    command: watch::Sender<Command>,
    pace: watch::Sender<Pace>,
    told_to_try_now: Notify,
}

#[wasm_bindgen]
impl Controls {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self {
            command: watch::Sender::new(Command::Run),
            pace: watch::Sender::default(),
            told_to_try_now: Notify::new(),
        }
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

    /// Passes the pace and each "try now" on to the engine, from before `session` starts until it ends.
    pub async fn pace<W: Work, T>(&self, engine: &Engine<W>, session: impl Future<Output = T>) -> T {
        let mut orders = self.pace.subscribe();
        let follow = async {
            loop {
                engine.set_pace(*orders.borrow_and_update());
                // This fails only when the sender is gone, and it is borrowed here.
                let _ = orders.changed().await;
            }
        };
        let hurry = async {
            loop {
                self.told_to_try_now.notified().await;
                engine.try_now();
            }
        };
        tokio::select! {
            biased;
            never = follow => never,
            never = hurry => never,
            value = session => value,
        }
    }
}
