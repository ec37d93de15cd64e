mod conformance;
pub mod fake_server;
mod outbox;
mod session;
pub mod tab;
