//! Options whose values may hold a secret. Clap's own errors quote the value.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Command};

#[derive(Clone)]
pub struct Unquoted<Parser>(pub Parser);

impl<Parser: TypedValueParser> TypedValueParser for Unquoted<Parser> {
    type Value = Parser::Value;

    fn parse_ref(
        &self,
        command: &Command,
        option: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        self.0.parse_ref(command, option, value).map_err(|mut error| {
            error.insert(ContextKind::InvalidValue, ContextValue::String("[hidden]".into()));
            error
        })
    }
}
