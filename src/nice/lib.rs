//! The nice numbers search. A number is nice in base b when its square and its cube together use every
//! digit exactly once. The detailed search counts the distinct digits for every number in a field.

mod api;
mod base;
pub mod cut;
mod errors;
mod finds;
#[cfg(feature = "wgpu")]
mod gpu;
pub mod midout;
pub mod only;
pub mod progress;
pub mod reference;
pub mod report;
mod search;
mod session;
#[cfg(feature = "cuda")]
pub mod shipped_ptx;
mod simd;
mod span;
mod tallies;
mod tally;
#[cfg(target_arch = "wasm32")]
pub mod web;
pub mod wire;

pub use api::{Api, NoWork, PUBLIC_SERVER, address_of};
pub use base::Base;
pub use errors::{Flaw, RangeError};
pub use finds::{KeptFind, finds};
pub use report::{AcceptedField, ScanReport, Status};
pub use search::{Mode, Search};
#[cfg(not(target_arch = "wasm32"))]
pub use session::auto;
pub use session::{LONG_FIELD_SECONDS, Plan, Prefetch, Session};
pub use span::Span;
pub use tallies::{BaseTally, Tallies};
pub use tally::{Find, Tally};
