//! The options that a server keeps from one start to the next.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;

use anyhow::{Result, anyhow};
use lendwatt_input::{InputError, switch, whole_number, whole_number_within};
use lendwatt_nice::{Base, Mode, only};
use serde::{Deserialize, Serialize};

use crate::coordinator::rules::{Confirm, Policy};
use crate::coordinator::stored_field::StoredField;
use crate::limits::Limits;

const USUAL_PORT: u16 = 8080;
/// The base that the public search is working on.
const USUAL_BASE: u32 = 50;
const HIGHEST_LIMIT: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();
const LIMITS: &str = "Limits for each address";

// Each is `None` unless it has been chosen, now or before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[group(id = "kept")]
pub struct Options {
    /// An address and port, or just a port on loopback. Port 0 picks a free one [default: 127.0.0.1:8080]
    #[arg(long, value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// The base to begin with [default: where it was, or else 50]
    #[arg(long)]
    pub base: Option<Base>,
    /// When the base is finished, do not go on to the next
    #[arg(long, value_name = "true|false", value_parser = switch, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub stay: Option<bool>,
    /// Which fields are searched a second time [default: sample]
    #[arg(long, value_enum, ignore_case = true)]
    pub confirm: Option<Confirm>,
    /// Leave all second searches to the members
    #[arg(long, value_name = "true|false", value_parser = switch, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub no_spare_thread: Option<bool>,
    /// How many numbers a new detailed field has, at most 1e15 [default: 1e9]
    #[arg(long, value_name = "N", value_parser = field_size)]
    pub detailed_field_size: Option<u64>,
    /// How many numbers a new nice-only field has, at most 1e18 [default: 1e13]
    #[arg(long, value_name = "N", value_parser = field_size, alias = "nice-only-field-size")]
    pub niceonly_field_size: Option<u64>,
    /// Both of those at once
    #[arg(long, value_name = "N", value_parser = field_size)]
    #[serde(skip)]
    pub field_size: Option<u64>,
    /// How many numbers a new mid-out field has, or `auto` for what suits each member [default: the nice-only size if you
    /// give one, or else auto]
    #[arg(long, value_name = "N|auto", value_parser = midout_size, alias = "mid-out-field-size")]
    pub midout_field_size: Option<MidoutSize>,
    /// Requests a second [default: 2000]
    #[arg(long, value_name = "N", value_parser = limit, help_heading = LIMITS)]
    pub max_request_rate: Option<NonZeroU32>,
    /// Claims of the last hour that have no result yet [default: 5000]
    #[arg(long, value_name = "N", value_parser = limit, help_heading = LIMITS)]
    pub max_open_claims: Option<NonZeroU32>,
    /// Visitors mining through the relay [default: 256]
    #[arg(long, value_name = "N", value_parser = limit, help_heading = LIMITS)]
    pub max_visitors: Option<NonZeroU32>,
    /// Take a client's address from the end of X-Forwarded-For. Only the proxy may reach this server
    #[arg(long, value_name = "true|false", value_parser = switch, num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = LIMITS)]
    pub behind_proxy: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MidoutSize {
    Auto,
    Numbers(u64),
}

impl Options {
    /// For a server whose only client is the program that it is embedded in. That alone says how much of the machine
    /// is used, so there is no spare thread.
    pub(crate) fn embedded() -> Self {
        Self {
            listen: Some(([127, 0, 0, 1], 0).into()),
            no_spare_thread: Some(true),
            max_request_rate: Some(HIGHEST_LIMIT),
            max_open_claims: Some(HIGHEST_LIMIT),
            max_visitors: Some(HIGHEST_LIMIT),
            ..Self::default()
        }
    }

    /// All that an embedded server takes from the folder's.
    pub(crate) fn search_only(self) -> Self {
        Self { base: self.base, confirm: self.confirm, ..Self::default() }
    }

    /// These, and for the rest the earlier ones.
    pub(crate) fn over(self, earlier: Self) -> Self {
        Self {
            // A free port is wanted for that start alone.
            listen: self.listen.or(earlier.listen.filter(|address| address.port() != 0)),
            base: self.base.or(earlier.base),
            stay: self.stay.or(earlier.stay),
            confirm: self.confirm.or(earlier.confirm),
            no_spare_thread: self.no_spare_thread.or(earlier.no_spare_thread),
            detailed_field_size: self.detailed_field_size.or(self.field_size).or(earlier.detailed_field_size),
            niceonly_field_size: self.niceonly_field_size.or(self.field_size).or(earlier.niceonly_field_size),
            field_size: None,
            midout_field_size: self.midout_field_size.or(earlier.midout_field_size),
            max_request_rate: self.max_request_rate.or(earlier.max_request_rate),
            max_open_claims: self.max_open_claims.or(earlier.max_open_claims),
            max_visitors: self.max_visitors.or(earlier.max_visitors),
            behind_proxy: self.behind_proxy.or(earlier.behind_proxy),
        }
    }

    pub(crate) fn address(self) -> SocketAddr {
        self.listen.unwrap_or(([127, 0, 0, 1], USUAL_PORT).into())
    }

    pub fn policy(self) -> Policy {
        Policy {
            first_base: self.base.unwrap_or_else(|| USUAL_BASE.try_into().expect("it has a range")),
            stays: self.stay.unwrap_or(false),
            detailed_field_size: StoredField::size_for(Mode::Detailed, self.detailed_field_size),
            nice_only_field_size: StoredField::size_for(Mode::NiceOnly, self.niceonly_field_size),
            midout_field_size: match self.midout_field_size {
                Some(MidoutSize::Auto) => None,
                Some(MidoutSize::Numbers(size)) => Some(size),
                None => self.niceonly_field_size,
            },
            confirm: self.confirm.unwrap_or_default(),
            has_spare_thread: !self.no_spare_thread.unwrap_or(false),
        }
    }

    /// The defaults let one address keep eight of the fastest GPUs busy.
    pub(crate) fn limits(self) -> Limits {
        Limits {
            max_request_rate: self.max_request_rate.unwrap_or(const { NonZeroU32::new(2000).unwrap() }),
            max_open_claims: self.max_open_claims.map_or(5000, NonZeroU32::get),
            max_visitors: self.max_visitors.map_or(256, NonZeroU32::get),
            behind_proxy: self.behind_proxy.unwrap_or(false),
        }
    }
}

fn address(text: &str) -> Result<SocketAddr> {
    let text = text.trim().to_lowercase();
    let text = text.trim_start_matches("http://").trim_end_matches('/');
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = text.to_socket_addrs().map_err(|error| anyhow!("{error}; write it like 127.0.0.1:8080"))?;
    found.min().ok_or_else(|| anyhow!("that name has no address"))
}

fn field_size(text: &str) -> Result<u64> {
    match whole_number(text)? {
        size @ 1..=only::Field::MAX_SIZE => Ok(size),
        _ => Err(anyhow!("a field has from 1 to 1e18 numbers")),
    }
}

fn midout_size(text: &str) -> Result<MidoutSize> {
    if text.trim().eq_ignore_ascii_case("auto") {
        return Ok(MidoutSize::Auto);
    }
    field_size(text).map(MidoutSize::Numbers).map_err(|_| anyhow!("give from 1 to 1e18 numbers, or auto"))
}

fn limit(text: &str) -> Result<NonZeroU32, InputError> {
    whole_number_within(text, 1..=HIGHEST_LIMIT.get())
        .map(|limit| NonZeroU32::new(limit).expect("it is at least 1"))
}
