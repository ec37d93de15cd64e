mod conformance;
mod session;
