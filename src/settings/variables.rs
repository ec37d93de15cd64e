//! Environment variables that stand for flags.

use std::convert::Infallible;

use clap::{Arg, ArgAction};
use lendwatt_input::switch;

/// Has an option read the variable that is its name in capitals, after this prefix.
pub fn read_from(prefix: &'static str) -> impl Fn(Arg) -> Arg {
    move |mut option| {
        // As in upstream's clients, whatever does not mean off means on.
        if matches!(option.get_action(), ArgAction::SetTrue) {
            option = option.value_parser(|text: &str| Ok::<_, Infallible>(switch(text) != Ok(false)));
        }
        let name = format!("{prefix}_{}", option.get_id().as_str().to_uppercase());
        // Compose files and service units leave a variable empty to mean that it is not set.
        if std::env::var(&name).is_ok_and(|value| value.trim().is_empty()) {
            return option;
        }
        // Some hold secrets, which --help must not show.
        option.env(&*name.leak()).hide_env_values(true)
    }
}
