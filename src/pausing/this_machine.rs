//! The computer that the program runs on, with a sensor for each question.

use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use lendwatt_devices::sensors::CardSensors;

use crate::gpus::{self, Gpu};
use crate::machine::{FullScreen, Load, Machine, Reading, Temperature};
use crate::programs::ProgramName;
use crate::sensor::Sensor;
use crate::system;

pub struct ThisMachine {
    /// How long to wait for a sensor that has no recent answer.
    patience: Duration,
    began: Instant,
    has_gpus_in_use: bool,
    battery: Sensor<bool>,
    idle_time: Sensor<Duration>,
    full_screen: Sensor<Option<FullScreen>>,
    screen_kept_on: Sensor<bool>,
    programs: Sensor<Option<ProgramName>>,
    load: Sensor<Option<Load>>,
    temperatures: Sensor<Vec<Temperature>>,
}

impl ThisMachine {
    pub fn new(programs: Vec<ProgramName>, gpus: &[Gpu], patience: Duration) -> Self {
        Self {
            patience,
            began: Instant::now(),
            has_gpus_in_use: !gpus.is_empty(),
            battery: Sensor::new(|| system::is_on_battery),
            idle_time: Sensor::new(|| || system_idle_time::get_idle_time().ok()),
            full_screen: Sensor::new(system::full_screen_sensor),
            screen_kept_on: Sensor::new(system::screen_kept_on_sensor),
            programs: Sensor::new(move || system::program_sensor(programs)),
            load: load_sensor(gpus.to_vec()),
            temperatures: temperature_sensor(gpus.to_vec()),
        }
    }

    pub fn set_gpus(&mut self, gpus: &[Gpu]) {
        self.has_gpus_in_use = !gpus.is_empty();
        self.load = load_sensor(gpus.to_vec());
        self.temperatures = temperature_sensor(gpus.to_vec());
    }
}

fn load_sensor(gpus: Vec<Gpu>) -> Sensor<Option<Load>> {
    Sensor::new(move || gpus::load_sensor(gpus))
}

fn temperature_sensor(gpus: Vec<Gpu>) -> Sensor<Vec<Temperature>> {
    Sensor::new(move || {
        let sensors = CardSensors::default();
        move || Some(gpus::temperatures(&gpus, &sensors))
    })
}

impl Machine for ThisMachine {
    fn local_time(&self) -> ZonedDateTime {
        ZonedDateTime::now()
    }

    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    fn is_on_battery(&mut self) -> Reading<bool> {
        self.battery.read(self.patience)
    }

    fn idle_time(&mut self) -> Reading<Duration> {
        self.idle_time.read(self.patience)
    }

    fn full_screen(&mut self) -> Reading<Option<FullScreen>> {
        self.full_screen.read(self.patience)
    }

    fn is_screen_kept_on(&mut self) -> Reading<bool> {
        self.screen_kept_on.read(self.patience)
    }

    fn running_program(&mut self) -> Reading<Option<ProgramName>> {
        self.programs.read(self.patience)
    }

    fn has_gpus_in_use(&self) -> bool {
        self.has_gpus_in_use
    }

    fn heaviest_load(&mut self) -> Reading<Option<Load>> {
        self.load.read(self.patience)
    }

    fn temperatures(&mut self) -> Reading<Vec<Temperature>> {
        self.temperatures.read(self.patience)
    }
}
