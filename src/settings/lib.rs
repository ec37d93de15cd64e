//! What the user has asked for, by flags, variables and `settings.toml`, and where their data is kept.
//!
//! Each option is declared once, in a command's `clap` struct. Its variable and its key in the file follow from
//! that, and go through the same parser as its flag. [`Layers`] merges the three.

#[cfg(windows)]
mod access_list;
pub mod command_line;
mod data_folder;
mod device_flags;
mod file;
mod layers;
mod options;
pub mod private_file;
mod refusal;
mod schema;
mod shared;
mod table;
#[cfg(test)]
mod tests;
pub mod text_file;
pub mod unquoted;

pub use command_line::given;
pub use file::{Changes, Settings, SettingsError, TableChanges};
pub use layers::{Flag, Layers};
pub use refusal::{Problem, Refusal};
pub use schema::{Rules, Schema, View};
pub use shared::Shared;
pub use table::{Table, Value};
