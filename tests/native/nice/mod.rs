mod conformance;
pub mod fake_server;
pub mod outbox;
mod session;
pub mod tab;
