//! Keeps the engine's pace in step with the sliders and the devices at work.

use std::cell::Cell;

use lendwatt_control::link::Sliders;
use lendwatt_engine::{Engine, Pace, Work};

pub struct PaceControl<'a, W: Work> {
    engine: &'a Engine<W>,
    sliders: Cell<Sliders>,
    /// Takes the place of a missing intensity, but only while a GPU works.
    gpu_intensity: Option<u8>,
    pace: Cell<Pace>,
}

impl<'a, W: Work> PaceControl<'a, W> {
    pub fn new(engine: &'a Engine<W>, sliders: Sliders, gpu_intensity: Option<u8>) -> Self {
        let control = Self { engine, sliders: Cell::new(sliders), gpu_intensity, pace: Cell::default() };
        control.refresh();
        control
    }

    pub fn set_sliders(&self, sliders: Sliders) {
        self.sliders.set(sliders);
        self.refresh();
    }

    pub fn refresh(&self) {
        let Sliders { intensity, threads } = self.sliders.get();
        let intensity = intensity.or(self.gpu_intensity.filter(|_| self.has_gpu())).unwrap_or(100);
        let pace = Pace { intensity, threads };
        let before = self.pace.replace(pace);
        if intensity != before.intensity {
            tracing::info!("The intensity is {intensity}%.");
        }
        if pace != before {
            self.engine.set_pace(pace);
        }
    }

    fn has_gpu(&self) -> bool {
        let devices = self.engine.read(|state| state.devices.devices(self.engine.clock.now()));
        devices.iter().any(|device| device.threads == 0)
    }
}
