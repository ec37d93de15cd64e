//! A run of contributing to a server: requests, retries, the outbox, totals and status.
//!
//! It knows no workload and no platform. A platform lends it [`Http`] and a [`Store`], and a workload's session
//! does its work inside [`Run::conduct`].

mod api_client;
mod history;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
mod outbox;
mod platform;
mod request_error;
mod retries;
mod run;
mod storage;
mod totals;

pub use api_client::Client;
pub use history::{DAYS_KEPT, History, today};
pub use outbox::{KeptResults, Outbox, PendingClaim, fingerprint};
pub use platform::{
    Http, Lock, MAX_REPLY_BYTES, NO_SERVER_NAMED, NoReply, Request, Response, Store, StoreError, UNREACHABLE,
};
pub use request_error::{Complaint, FailedRequest, RequestError, for_display};
pub use retries::Retries;
pub use run::{Command, Event, Failure, Order, Overview, Phase, Proof, Run, RunState, Stage};
pub use storage::{RECORD_VERSION, Storage, Unreadable, read_record, write_record};
pub use totals::Totals;
