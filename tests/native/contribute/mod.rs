//! The real program's `nice` and `quantus`, against servers on loopback that each test starts.

mod flags;
mod giving_way;
mod http;
mod mock;
mod nice;
mod quantus;
#[cfg(unix)]
mod resuming;
pub mod running;
