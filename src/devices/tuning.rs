//! Values that are normally fixed or measured, overridden for one run.

use std::str::FromStr;
use std::time::Duration;

use lendwatt_input::whole_number_within;

/// Written such as `batch-ms=30,launches=2`. They apply to GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    pub batch_time: Option<Duration>,
    pub batches_per_launch: Option<usize>,
    pub flights: Option<usize>,
    pub cuda_blocks: Option<u32>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TuningError {
    #[error("{0:?} is not one of batch-ms, batches, flights and cuda-blocks")]
    Name(String),
    #[error("{0}: {1}")]
    Value(String, lendwatt_input::InputError),
}

impl FromStr for Tuning {
    type Err = TuningError;

    fn from_str(text: &str) -> Result<Self, TuningError> {
        let mut tuning = Self::default();
        for setting in text.to_lowercase().split(',').filter(|setting| !setting.trim().is_empty()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let name = name.trim();
            let within = |limits| {
                whole_number_within::<u32>(value, limits).map_err(|why| TuningError::Value(name.into(), why))
            };
            match name {
                // Watchdogs reset a card after about two seconds.
                "batch-ms" => tuning.batch_time = Some(Duration::from_millis(within(1..=250)?.into())),
                "batches" => tuning.batches_per_launch = Some(within(1..=16)? as usize),
                "flights" => tuning.flights = Some(within(1..=8)? as usize),
                "cuda-blocks" => tuning.cuda_blocks = Some(within(1..=16)?),
                _ => {
                    return Err(TuningError::Name(name.into()));
                }
            }
        }
        Ok(tuning)
    }
}
