//! The nice numbers coordinator. `rules` decides, `store` remembers, and `routes` speaks HTTP.

mod answer;
mod database_thread;
mod health;
pub mod names;
mod open_claims;
mod own_search;
mod routes;
pub mod rules;
mod sample;
mod spare_thread;
pub mod store;
pub mod stored_field;

use std::time::SystemTime;

pub use database_thread::DatabaseThread;
pub use routes::routes;
pub use spare_thread::spawn as spawn_spare_thread;

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64)
}
