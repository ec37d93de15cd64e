//! The real program's relay, between visitors over HTTP and a test node or pool, all on loopback.

mod flags;
mod node;
pub mod rig;
mod stratum;
mod visitors;
