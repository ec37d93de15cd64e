mod conformance;
pub mod fake_server;
mod membership;
mod only;
pub mod outbox;
mod politeness;
mod session;
mod sparse_session;
pub mod tab;
