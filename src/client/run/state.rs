//! The one state machine of a run. The terminal and the app call it, and the package reads the tables that
//! `tests/native/typescript.rs` makes of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Phase;

/// Where the user's orders have left a run. Starting is no order, since it makes a new run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RunState {
    Running,
    Paused,
    Finishing,
    PausedFinishing,
    Stopped,
    Leaving,
}

/// What a user can ask of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    Pause,
    Resume,
    Finish,
    Stop,
    Leave,
    TryNow,
}

/// What a session is to do now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Run,
    Pause,
    /// Take no new work, and end when the work in hand has been delivered.
    Finish,
    /// Stop computing now. Finished results are still delivered.
    Stop,
    /// Stop computing, save what is in hand, and end without delivering it.
    Leave,
}

impl Order {
    pub const ALL: [Self; 6] =
        [Self::Pause, Self::Resume, Self::Finish, Self::Stop, Self::Leave, Self::TryNow];
}

impl RunState {
    pub const ALL: [Self; 6] =
        [Self::Running, Self::Paused, Self::Finishing, Self::PausedFinishing, Self::Stopped, Self::Leaving];

    /// No order takes back an end: a run that is finishing, or has stopped, never takes new work again.
    pub fn after(self, order: Order) -> Self {
        match (self, order) {
            (Self::Leaving, _) | (_, Order::Leave) => Self::Leaving,
            (Self::Stopped, _) | (_, Order::Stop) => Self::Stopped,
            (_, Order::Finish) => Self::Finishing,
            (Self::Running, Order::Pause) => Self::Paused,
            (Self::Finishing, Order::Pause) => Self::PausedFinishing,
            (Self::Paused, Order::Resume) => Self::Running,
            (Self::PausedFinishing, Order::Resume) => Self::Finishing,
            (_, Order::Pause | Order::Resume | Order::TryNow) => self,
        }
    }

    /// A run is held while a rule, such as the one for the battery, wants a pause.
    pub fn command(self, is_held: bool) -> Command {
        match self {
            Self::Running | Self::Finishing if is_held => Command::Pause,
            Self::Running => Command::Run,
            Self::Finishing => Command::Finish,
            Self::Paused | Self::PausedFinishing => Command::Pause,
            Self::Stopped => Command::Stop,
            Self::Leaving => Command::Leave,
        }
    }

    /// What to show while no engine speaks for the run.
    pub fn without_engine(self) -> (Phase, &'static str) {
        match self {
            Self::Running => (Phase::Starting, "Starting."),
            Self::Finishing => (Phase::Finishing, "Finishing the work in hand."),
            Self::Paused | Self::PausedFinishing => (Phase::Paused, "Paused."),
            Self::Stopped | Self::Leaving => (Phase::Stopped, "Stopped."),
        }
    }

    /// The user wants it to compute now.
    pub fn is_working(self) -> bool {
        matches!(self, Self::Running | Self::Finishing)
    }

    /// By the user, and not by a rule.
    pub fn is_paused(self) -> bool {
        matches!(self, Self::Paused | Self::PausedFinishing)
    }

    pub fn is_finishing(self) -> bool {
        matches!(self, Self::Finishing | Self::PausedFinishing)
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Stopped | Self::Leaving)
    }
}

#[cfg(test)]
mod tests {
    use super::RunState::*;
    use super::*;

    #[test]
    fn each_order_leads_where_the_table_says() {
        #[rustfmt::skip]
        let table = [
            // From           Pause            Resume     Finish     Stop     Leave    TryNow
            (Running,         [Paused,          Running,   Finishing, Stopped, Leaving, Running]),
            (Paused,          [Paused,          Running,   Finishing, Stopped, Leaving, Paused]),
            (Finishing,       [PausedFinishing, Finishing, Finishing, Stopped, Leaving, Finishing]),
            (PausedFinishing, [PausedFinishing, Finishing, Finishing, Stopped, Leaving, PausedFinishing]),
            (Stopped,         [Stopped,         Stopped,   Stopped,   Stopped, Leaving, Stopped]),
            (Leaving,         [Leaving,         Leaving,   Leaving,   Leaving, Leaving, Leaving]),
        ];
        assert_eq!(RunState::ALL.map(|state| (state, Order::ALL.map(|order| state.after(order)))), table);
    }

    #[test]
    fn a_rule_can_pause_work_but_holds_up_no_end() {
        let free = RunState::ALL.map(|state| state.command(false));
        let held = RunState::ALL.map(|state| state.command(true));
        use Command::*;
        assert_eq!(free, [Run, Pause, Finish, Pause, Stop, Leave]);
        assert_eq!(held, [Pause, Pause, Pause, Pause, Stop, Leave]);
    }
}
