mod conformance;
mod fake_server;
mod session;
