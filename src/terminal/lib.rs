//! What the commands of every workload share. `contribute` is for those that work for a server, and `offline`
//! for those that need none.

pub mod console;
#[cfg(feature = "network")]
pub mod contribute;
mod data_folder;
mod device_flags;
mod log_file;
pub mod offline;
pub mod output;
#[cfg(feature = "network")]
pub mod private_file;
#[cfg(feature = "network")]
pub mod remote;
#[cfg(feature = "network")]
pub mod settings;
pub mod shared;
pub mod signals;
pub mod unquoted;

use std::rc::Rc;

use lendwatt_engine::{Engine, SystemClock, Work};

fn new_engine<W: Work>() -> Engine<W> {
    Engine::new(Rc::new(SystemClock::default()), fastrand::u64(..))
}
