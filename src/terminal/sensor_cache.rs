//! The cards' sensors, read off the engine's thread, since a driver can take long to answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lendwatt_devices::sensors;
use lendwatt_engine::{DeviceRate, SensorReadings};

const INTERVAL: Duration = Duration::from_secs(2);

/// With when the next is due. A card that is being read has no time.
type Latest = (SensorReadings, Option<Instant>);

/// By each card's bus.
#[derive(Default)]
pub struct SensorCache(Arc<Mutex<HashMap<String, Latest>>>);

impl SensorCache {
    /// A card that is not working is left alone, so that it can sleep.
    pub fn fill_in(&self, devices: &mut [DeviceRate]) {
        let Ok(mut cache) = self.0.lock() else { return };
        for device in devices.iter_mut().filter(|device| device.rate > 0.0) {
            let Some(bus) = device.bus.clone() else { continue };
            let (readings, due) =
                cache.entry(bus.clone()).or_insert((SensorReadings::default(), Some(Instant::now())));
            device.set_sensors(*readings);
            if due.take_if(|due| *due <= Instant::now()).is_some() {
                let cache = self.0.clone();
                tokio::task::spawn_blocking(move || {
                    let readings = sensors::of_card(&bus).unwrap_or_default();
                    if let Ok(mut cache) = cache.lock() {
                        cache.insert(bus, (readings, Some(Instant::now() + INTERVAL)));
                    }
                });
            }
        }
    }
}
