//! Keeps the engine's pace in step with the sliders and the devices at work.

use std::cell::Cell;

use lendwatt_control::link::Sliders;
use lendwatt_engine::{DeviceRate, Engine, Pace, Work};

pub struct PaceControl<'a, W: Work> {
    engine: &'a Engine<W>,
    sliders: Cell<Sliders>,
    /// Takes the place of a missing intensity, but only while a GPU works.
    gpu_intensity: Option<u8>,
    has_gpu: Cell<bool>,
    pace: Cell<Pace>,
}

impl<'a, W: Work> PaceControl<'a, W> {
    pub fn new(engine: &'a Engine<W>, sliders: Sliders, gpu_intensity: Option<u8>) -> Self {
        let control = Self {
            engine,
            sliders: Cell::new(sliders),
            gpu_intensity,
            has_gpu: Cell::default(),
            pace: Cell::default(),
        };
        control.refresh();
        control
    }

    pub fn set_sliders(&self, sliders: Sliders) {
        self.sliders.set(sliders);
        self.refresh();
    }

    pub fn note_devices(&self, devices: &[DeviceRate]) {
        self.has_gpu.set(devices.iter().any(|device| device.threads == 0));
        self.refresh();
    }

    fn refresh(&self) {
        let Sliders { intensity, threads } = self.sliders.get();
        let intensity = intensity.or(self.gpu_intensity.filter(|_| self.has_gpu.get())).unwrap_or(100);
        let pace = Pace { intensity, threads };
        let before = self.pace.replace(pace);
        if intensity != before.intensity {
            tracing::info!("The intensity is {intensity}%.");
        }
        if pace != before {
            self.engine.set_pace(pace);
        }
    }
}
