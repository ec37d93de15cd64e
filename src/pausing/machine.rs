//! What the rules can ask of a computer.

use std::time::Duration;

use jiff::ZonedDateTime;

use crate::programs::ProgramName;

pub type Reading<T> = Result<T, NoReading>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoReading {
    /// This machine has never told.
    Unsupported,
    /// The sensor hangs, or has stopped telling.
    Silent,
}

/// What has the whole of a screen, in front.
#[derive(Clone, Debug, PartialEq)]
pub struct FullScreen(pub Option<ProgramName>);

/// How much of a GPU's time a program takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub program: ProgramName,
    pub percent: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Temperature {
    pub gpu: String,
    /// `None` if the card does not tell.
    pub celsius: Option<u32>,
}

/// Each is asked only if its answer matters, since asking takes power. None counts anything of Lendwatt's own.
pub trait Machine {
    fn local_time(&self) -> ZonedDateTime;
    /// It never goes back.
    fn elapsed(&self) -> Duration;
    fn is_on_battery(&mut self) -> Reading<bool>;
    fn idle_time(&mut self) -> Reading<Duration>;
    fn full_screen(&mut self) -> Reading<Option<FullScreen>>;
    fn is_screen_kept_on(&mut self) -> Reading<bool>;
    /// One of those that the user has named.
    fn running_program(&mut self) -> Reading<Option<ProgramName>>;
    fn has_gpus_in_use(&self) -> bool;
    /// On the GPUs in use.
    fn heaviest_load(&mut self) -> Reading<Option<Load>>;
    /// Of each GPU in use.
    fn temperatures(&mut self) -> Reading<Vec<Temperature>>;
}
