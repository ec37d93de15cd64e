//! The rules that give way to other programs.

use std::time::Duration;

use super::Notices;
use crate::machine::{FullScreen, Machine};
use crate::{Defaults, PauseOptions};

/// A pause outlasts its cause, so that a look at another window or a gap between two videos starts nothing.
const CALM: Duration = Duration::from_secs(10);
/// In percent of a GPU's time. A program that shares it with the search gets about half at most.
const HEAVY_LOAD: u32 = 25;
/// Once the search has stepped aside, the same program needs less of the time.
const LIGHT_LOAD: u32 = 10;
/// A load that is back this soon may be heavy only beside the search, so each such pause is twice as long.
const SOON: Duration = Duration::from_secs(30);
const LONGEST_CALM: Duration = Duration::from_secs(320);

#[derive(Clone, Copy, PartialEq)]
enum Switch {
    Off,
    ByDefault,
    AskedFor,
}

impl Switch {
    fn new(given: Option<bool>, defaults: Defaults) -> Self {
        match (defaults.gives_way(given), given) {
            (false, _) => Self::Off,
            (true, None) => Self::ByDefault,
            (true, Some(_)) => Self::AskedFor,
        }
    }

    /// `None` if the rule is off.
    fn is_asked_for(self) -> Option<bool> {
        (self != Self::Off).then_some(self == Self::AskedFor)
    }
}

pub struct GivingWay {
    programs: Switch,
    full_screen: Switch,
    video: Switch,
    busy_gpu: Switch,
    /// The latest reason, and when it lapses.
    pause: Option<(String, Duration)>,
    was_load_heavy: bool,
    /// When the latest pause for a GPU's load lapses, or lapsed.
    load_pause_ends: Option<Duration>,
    calm_after_load: Duration,
}

impl GivingWay {
    pub fn new(options: &PauseOptions, defaults: Defaults) -> Self {
        Self {
            programs: if options.programs().is_empty() { Switch::Off } else { Switch::AskedFor },
            full_screen: Switch::new(options.pause_on_full_screen, defaults),
            video: Switch::new(options.pause_on_video, defaults),
            busy_gpu: Switch::new(options.pause_on_busy_gpu, defaults),
            pause: None,
            was_load_heavy: false,
            load_pause_ends: None,
            calm_after_load: CALM,
        }
    }

    pub fn reason(&mut self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        let now = machine.elapsed();
        let cause = self
            .named_program(machine, notices)
            .or_else(|| self.full_screen(machine, notices))
            .or_else(|| self.video(machine, notices))
            .map(|cause| (cause, CALM))
            .or_else(|| Some((self.busy_gpu(machine, notices)?, self.calm_after_load)));
        if let Some((cause, calm)) = cause {
            let reason = format!("Paused while {cause}, and for {} s after.", calm.as_secs());
            self.pause = Some((reason, now + calm));
        }
        self.pause.take_if(|(_, end)| now >= *end);
        self.pause.as_ref().map(|(reason, _)| reason.clone())
    }

    fn named_program(&self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        let is_asked_for = self.programs.is_asked_for()?;
        let whether = "a program that you have named is running";
        let program = notices.unless_read(machine.running_program(), is_asked_for, whether)??;
        Some(format!("{} is running", program.shown()))
    }

    fn full_screen(&self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        let is_asked_for = self.full_screen.is_asked_for()?;
        let whether = "a full-screen program is in front";
        Some(match notices.unless_read(machine.full_screen(), is_asked_for, whether)?? {
            FullScreen(Some(program)) => format!("{whether} ({})", program.shown()),
            FullScreen(None) => whether.into(),
        })
    }

    fn video(&self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        let is_asked_for = self.video.is_asked_for()?;
        let whether = "a film or another program holds off the screen saver";
        notices.unless_read(machine.is_screen_kept_on(), is_asked_for, whether)?.then(|| whether.into())
    }

    fn busy_gpu(&mut self, machine: &mut impl Machine, notices: &mut Notices) -> Option<String> {
        let is_asked_for = self.busy_gpu.is_asked_for()?;
        let now = machine.elapsed();
        let whether = "another program is using the GPU";
        let load = notices.unless_read(machine.heaviest_load(), is_asked_for, whether).flatten();
        let percent = load.as_ref().map_or(0, |load| load.percent);

        // One heavy reading may be only a window that opens.
        let stays_heavy = self.was_load_heavy && percent >= HEAVY_LOAD;
        self.was_load_heavy = percent >= HEAVY_LOAD;
        match self.load_pause_ends {
            Some(end) if now < end && percent >= LIGHT_LOAD => {}
            _ if !stays_heavy => return None,
            Some(end) if now < end + SOON => {
                self.calm_after_load = LONGEST_CALM.min(2 * self.calm_after_load)
            }
            _ => self.calm_after_load = CALM,
        }
        self.load_pause_ends = Some(now + self.calm_after_load);
        Some(format!("{whether} ({})", load?.program.shown()))
    }
}
