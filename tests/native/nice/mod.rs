mod conformance;
pub mod fake_server;
pub mod outbox;
mod session;
mod sparse_session;
pub mod tab;
