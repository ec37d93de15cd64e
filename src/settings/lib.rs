//! What the user has asked for, by options, variables and `settings.toml`, and where their data is kept.

mod data_folder;
mod device_flags;
pub mod file;
pub mod private_file;
mod shared;
pub mod unquoted;
pub mod variables;

pub use shared::Shared;
