//! Options whose values may be secret. Clap's own errors quote the value.

use std::ffi::OsStr;
use std::fmt::Display;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, Command};

#[derive(Clone)]
pub struct Unquoted<Parse>(pub Parse);

impl<T, E, Parse> TypedValueParser for Unquoted<Parse>
where
    T: Clone + Send + Sync + 'static,
    E: Display,
    Parse: Fn(&str) -> Result<T, E> + Clone + Send + Sync + 'static,
{
    type Value = T;

    fn parse_ref(&self, _: &Command, option: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        let name = option.and_then(Arg::get_long).unwrap_or_default();
        self.0(value.to_string_lossy().trim_start_matches('\u{feff}'))
            .map_err(|why| clap::Error::raw(ErrorKind::ValueValidation, format!("--{name}: {why:#}\n")))
    }
}
