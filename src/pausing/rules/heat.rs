//! The limit on the GPUs' temperature.

use std::time::Duration;

use crate::machine::Machine;

/// A card must cool by this much, or the work would start and stop every second.
const COOLING: u32 = 5;
/// A driver may fail to answer once.
const LONGEST_SILENCE: Duration = Duration::from_secs(1);
/// So that a sensor that comes and goes does not start and stop the work.
const TRUSTED_AFTER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Heat {
    is_hot: bool,
    silent_since: Option<Duration>,
    /// The reason of a pause for a silent sensor, and when that was last so.
    silence: Option<(String, Duration)>,
}

impl Heat {
    pub fn reason(&mut self, limit: u32, machine: &mut impl Machine) -> Option<String> {
        let now = machine.elapsed();
        let temperatures = machine.temperatures();
        let silent_gpu = match &temperatures {
            Ok(cards) => cards.iter().find(|card| card.celsius.is_none()).map(|card| card.gpu.as_str()),
            Err(_) => Some("each GPU"),
        };
        let hottest = temperatures.iter().flatten().filter_map(|card| card.celsius).max();
        let has_cooled = silent_gpu.is_none() && hottest.is_none_or(|celsius| celsius <= limit - COOLING);
        self.is_hot = hottest.is_some_and(|celsius| celsius >= limit) || self.is_hot && !has_cooled;

        match silent_gpu {
            Some(gpu) if now >= *self.silent_since.get_or_insert(now) + LONGEST_SILENCE => {
                self.silence = Some((format!("Paused until {gpu} tells its temperature again."), now));
            }
            Some(_) => {}
            None => self.silent_since = None,
        }
        self.silence.take_if(|(_, at)| now >= *at + TRUSTED_AFTER);

        if let Some((reason, _)) = &self.silence {
            return Some(reason.clone());
        }
        let cool = limit - COOLING;
        self.is_hot.then(|| format!("Paused, since a GPU has reached {limit} °C. It goes on at {cool} °C."))
    }
}
