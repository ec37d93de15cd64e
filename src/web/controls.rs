//! The page's orders to a run.

use lendwatt::engine::{Command, Engine, Pace, Work};
use tokio::sync::watch;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Controls {
    command: watch::Sender<Command>,
    pace: watch::Sender<Pace>,
}

#[wasm_bindgen]
impl Controls {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self { command: watch::Sender::new(Command::Run), pace: watch::Sender::default() }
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
}

impl Controls {
    pub fn commands(&self) -> watch::Receiver<Command> {
        self.command.subscribe()
    }

    /// Keeps the engine at the ordered pace, from before `session` starts until it ends.
    pub async fn pace<W: Work>(&self, engine: &Engine<W>, session: impl Future<Output = ()>) {
        let mut orders = self.pace.subscribe();
        let follow = async {
            loop {
                engine.set_pace(*orders.borrow_and_update());
                // This fails only when the sender is gone, and it is borrowed here.
                let _ = orders.changed().await;
            }
        };
        tokio::select! {
            biased;
            () = follow => {}
            () = session => {}
        }
    }
}
