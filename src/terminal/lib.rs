//! What the commands of every workload share. `contribute` is for those that work for a server, and `offline`
//! for those that need none.

pub mod console;
#[cfg(feature = "network")]
pub mod contribute;
mod device_flags;
pub mod offline;
pub mod output;
pub mod shared;
pub mod signals;

use std::rc::Rc;

use lendwatt_engine::{Engine, SystemClock, Work};

fn new_engine<W: Work>() -> Engine<W> {
    Engine::new(Rc::new(SystemClock::default()), fastrand::u64(..))
}
