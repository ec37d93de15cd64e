use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use super::*;
use crate::awake::{Activity, AwakeRule};
use crate::machine::NoReading::{Silent, Unsupported};
use crate::machine::{FullScreen, Load, Temperature};
use crate::programs::ProgramName;

const TICK: Duration = Duration::from_millis(500);

struct Fake {
    elapsed: Duration,
    local_time: &'static str,
    is_on_battery: Reading<bool>,
    idle_time: Reading<Duration>,
    full_screen: Reading<Option<FullScreen>>,
    is_screen_kept_on: Reading<bool>,
    running_program: Reading<Option<ProgramName>>,
    load: Reading<u32>,
    celsius: Reading<Vec<Option<u32>>>,
    questions_to_gpus: u32,
}

impl Default for Fake {
    fn default() -> Self {
        Self {
            elapsed: Duration::ZERO,
            local_time: "2026-06-01T23:00Z",
            is_on_battery: Ok(false),
            idle_time: Ok(Duration::from_secs(3600)),
            full_screen: Ok(None),
            is_screen_kept_on: Ok(false),
            running_program: Ok(None),
            load: Ok(0),
            celsius: Ok(vec![Some(50), Some(79)]),
            questions_to_gpus: 0,
        }
    }
}

impl Machine for Fake {
    fn local_time(&self) -> ZonedDateTime {
        ZonedDateTime::new(self.local_time.parse().unwrap(), TimeZone::UTC)
    }
    fn elapsed(&self) -> Duration {
        self.elapsed
    }
    fn is_on_battery(&mut self) -> Reading<bool> {
        self.is_on_battery
    }
    fn idle_time(&mut self) -> Reading<Duration> {
        self.idle_time
    }
    fn full_screen(&mut self) -> Reading<Option<FullScreen>> {
        self.full_screen.clone()
    }
    fn is_screen_kept_on(&mut self) -> Reading<bool> {
        self.is_screen_kept_on
    }
    fn running_program(&mut self) -> Reading<Option<ProgramName>> {
        self.running_program.clone()
    }
    fn has_gpus_in_use(&self) -> bool {
        self.celsius != Ok(Vec::new())
    }
    fn heaviest_load(&mut self) -> Reading<Option<Load>> {
        self.questions_to_gpus += 1;
        Ok(Some(Load { program: ProgramName::of("game"), percent: self.load? }))
    }
    fn temperatures(&mut self) -> Reading<Vec<Temperature>> {
        self.questions_to_gpus += 1;
        let cards = self.celsius.clone()?.into_iter().enumerate();
        Ok(cards.map(|(index, celsius)| Temperature { gpu: format!("Card {index}"), celsius }).collect())
    }
}

struct Rig {
    rules: Rules,
    machine: Fake,
}

impl Rig {
    fn new(options: PauseOptions, defaults: Defaults) -> Self {
        Self { rules: Rules::new(options, defaults), machine: Fake::default() }
    }

    fn app() -> Self {
        Self::new(PauseOptions::default(), Defaults::App)
    }

    fn strict() -> Self {
        Self::new(every_option(), Defaults::Terminal)
    }

    fn tick(&mut self) -> Verdict {
        self.machine.elapsed += TICK;
        self.rules.apply(&mut self.machine)
    }

    /// The reason after this long.
    fn after(&mut self, seconds: u32) -> Option<String> {
        (0..2 * seconds).map(|_| self.tick().pause).last().unwrap()
    }

    fn seconds_until_work(&mut self) -> f64 {
        let ticks = (1..10_000).find(|_| self.tick().pause.is_none()).expect("the pause ends");
        f64::from(ticks) * TICK.as_secs_f64()
    }
}

fn every_option() -> PauseOptions {
    PauseOptions {
        pause_on_battery: Some(true),
        pause_on_full_screen: Some(true),
        pause_on_video: Some(true),
        pause_on_busy_gpu: Some(true),
        pause_while_running: vec![ProgramName::of("blender")],
        idle_minutes: Some(5.0),
        hours: "22-7".parse().ok(),
        max_temperature: Some(80),
        keep_awake: None,
    }
}

fn game() -> Reading<Option<FullScreen>> {
    Ok(Some(FullScreen(Some(ProgramName::of("Game.exe")))))
}

fn everything_busy() -> Fake {
    Fake { full_screen: game(), is_screen_kept_on: Ok(true), load: Ok(90), ..Fake::default() }
}

#[test]
fn each_pause_begins_within_a_second_and_says_why_and_until_when() {
    let calm = Fake::default;
    assert_eq!(Rig::strict().after(60), None);
    for (machine, reason) in [
        (Fake { is_on_battery: Ok(true), ..calm() }, "Paused on battery. Plug in to go on."),
        (
            Fake { local_time: "2026-06-01T07:00Z", ..calm() },
            "Paused until 22:00, since this is outside your hours: 22:00 to 07:00.",
        ),
        (
            Fake { idle_time: Ok(Duration::from_secs(299)), ..calm() },
            "Paused until this computer has been left alone for 5 min.",
        ),
        (
            Fake { running_program: Ok(Some(ProgramName::of("blender"))), ..calm() },
            "Paused while blender is running, and for 10 s after.",
        ),
        (
            Fake { full_screen: game(), ..calm() },
            "Paused while a full-screen program is in front (game), and for 10 s after.",
        ),
        (
            Fake { load: Ok(25), ..calm() },
            "Paused while another program is using the GPU (game), and for 10 s after.",
        ),
        (
            Fake { celsius: Ok(vec![Some(50), Some(80)]), ..calm() },
            "Paused, since a GPU has reached 80 °C. It goes on at 75 °C.",
        ),
    ] {
        assert_eq!(Rig { machine, ..Rig::strict() }.after(1).as_deref(), Some(reason));
    }
}

#[test]
fn the_app_gives_way_unless_told_not_to_and_a_terminal_only_if_told_to() {
    let off = PauseOptions {
        pause_on_battery: Some(false),
        pause_on_full_screen: Some(false),
        pause_on_video: Some(false),
        pause_on_busy_gpu: Some(false),
        ..PauseOptions::default()
    };
    let machine = Fake { is_on_battery: Ok(true), ..everything_busy() };
    assert_eq!(Rig { machine, ..Rig::new(off, Defaults::App) }.after(5), None);
    let terminal = Rig::new(PauseOptions::default(), Defaults::Terminal);
    assert_eq!(Rig { machine: everything_busy(), ..terminal }.after(5), None);
    for (machine, words) in [
        (Fake { full_screen: game(), ..Fake::default() }, "full-screen"),
        (Fake { is_screen_kept_on: Ok(true), ..Fake::default() }, "screen saver"),
        (Fake { load: Ok(90), ..Fake::default() }, "GPU"),
    ] {
        assert!(Rig { machine, ..Rig::app() }.after(1).unwrap().contains(words));
    }
}

#[test]
fn a_look_at_another_window_does_not_end_the_pause() {
    let mut rig = Rig::app();
    for _ in 0..3 {
        rig.machine.full_screen = game();
        assert!(rig.tick().pause.is_some());
        rig.machine.full_screen = Ok(None);
        assert!((0..18).all(|_| rig.tick().pause.is_some()));
    }
    assert_eq!(rig.seconds_until_work(), 1.0);
}

#[test]
fn a_gpu_s_load_must_last_to_begin_a_pause_and_be_light_to_end_it() {
    let mut rig = Rig::app();
    for percent in [100, 0, 100, 24, 24, 100, 0] {
        rig.machine.load = Ok(percent);
        assert_eq!(rig.tick().pause, None);
    }
    rig.machine.load = Ok(40);
    assert!(rig.after(1).is_some());
    rig.machine.load = Ok(10);
    assert!(rig.after(600).is_some());
    rig.machine.load = Ok(9);
    assert_eq!(rig.seconds_until_work(), 10.0);
}

#[test]
fn a_load_that_is_heavy_only_beside_the_search_starts_it_ever_more_rarely() {
    let mut rig = Rig::app();
    let pause = |rig: &mut Rig| {
        rig.machine.load = Ok(40);
        rig.after(1);
        rig.machine.load = Ok(5);
        rig.seconds_until_work()
    };
    assert_eq!([(); 7].map(|()| pause(&mut rig)), [10.0, 20.0, 40.0, 80.0, 160.0, 320.0, 320.0]);
    rig.after(30);
    assert_eq!(pause(&mut rig), 10.0);
}

#[test]
fn a_film_is_not_time_away_even_where_it_causes_no_pause_of_its_own() {
    let mut rig =
        Rig::new(PauseOptions { idle_minutes: Some(5.0), ..Default::default() }, Defaults::Terminal);
    rig.machine.is_screen_kept_on = Ok(true);
    assert!(rig.after(3600).unwrap().contains("as a film does"));
    rig.machine.is_screen_kept_on = Ok(false);
    assert_eq!(rig.seconds_until_work(), 300.0);
}

#[test]
fn a_hot_card_must_cool_and_falling_silent_is_not_cooling() {
    let mut rig = Rig::strict();
    for (celsius, is_paused) in [
        (Some(80), true),
        (Some(76), true),
        (None, true),
        (Some(76), true),
        (Some(75), false),
        (Some(79), false),
    ] {
        rig.machine.celsius = Ok(vec![Some(50), celsius]);
        assert_eq!(rig.tick().pause.is_some(), is_paused, "{celsius:?}");
    }
}

#[test]
fn a_limit_whose_sensor_is_silent_pauses_the_work_and_says_so() {
    for (machine, reason) in [
        (Fake { celsius: Ok(vec![Some(50), None]), ..Fake::default() }, "until Card 1 tells its temperature"),
        (Fake { celsius: Err(Silent), ..Fake::default() }, "until each GPU tells its temperature"),
        (Fake { idle_time: Err(Silent), ..Fake::default() }, "until the desktop says again"),
    ] {
        let mut rig = Rig { machine, ..Rig::strict() };
        assert!(rig.after(2).unwrap().contains(reason));
        rig.machine = Fake { elapsed: rig.machine.elapsed, ..Fake::default() };
        assert!(rig.seconds_until_work() <= 10.0);
    }
}

#[test]
fn any_other_rule_whose_sensor_is_silent_gives_a_notice_unless_it_is_a_default_that_never_worked() {
    let without_sensors = |why| Fake {
        is_on_battery: Err(why),
        full_screen: Err(why),
        is_screen_kept_on: Err(why),
        running_program: Err(why),
        load: Err(why),
        ..Fake::default()
    };
    assert_eq!(Rig { machine: without_sensors(Unsupported), ..Rig::app() }.tick(), Verdict::default());
    for mut rig in [
        Rig { machine: without_sensors(Silent), ..Rig::app() },
        Rig { machine: without_sensors(Unsupported), ..Rig::strict() },
    ] {
        let verdict = rig.tick();
        assert_eq!((verdict.pause, verdict.notices.len()), (None, 4));
        rig.machine = Fake::default();
        assert_eq!(rig.tick(), Verdict::default());
    }
}

#[test]
fn no_gpu_is_woken_on_battery() {
    let mut rig = Rig { machine: Fake { is_on_battery: Ok(true), ..Fake::default() }, ..Rig::strict() };
    rig.after(5);
    assert_eq!(rig.machine.questions_to_gpus, 0);
}

#[test]
fn an_option_with_no_sensor_is_refused_and_a_default_is_not() {
    let calm = Fake::default;
    assert_eq!(check(&every_option(), &mut calm()), Ok(()));
    for (mut machine, key, words) in [
        (Fake { idle_time: Err(Unsupported), ..calm() }, "idle-minutes", "last used"),
        (Fake { idle_time: Err(Silent), ..calm() }, "idle-minutes", "did not answer"),
        (Fake { full_screen: Err(Unsupported), ..calm() }, "pause-on-full-screen", "in front"),
        (Fake { is_screen_kept_on: Err(Unsupported), ..calm() }, "pause-on-video", "screen on"),
        (Fake { load: Err(Unsupported), ..calm() }, "pause-on-busy-gpu", "no GPU"),
        (Fake { celsius: Ok(Vec::new()), ..calm() }, "pause-on-busy-gpu", "no GPU"),
        (Fake { celsius: Ok(vec![None]), ..calm() }, "max-temperature", "no GPU"),
        (Fake { celsius: Ok(vec![Some(50), None]), ..calm() }, "max-temperature", "Card 1"),
    ] {
        let refusal = check(&every_option(), &mut machine).unwrap_err();
        assert!(refusal.key == key && refusal.why.contains(words), "{refusal}");
        assert_eq!(check(&PauseOptions::default(), &mut machine), Ok(()));
    }
}

#[test]
fn it_keeps_awake_at_work_and_through_a_short_wait_but_not_in_a_pause_or_a_long_wait() {
    let mut rig = Rig::app();
    let mut rule = AwakeRule::new(&PauseOptions::default());
    let mut is_awake_after = |minutes, activity, is_on_battery| {
        rig.machine.elapsed += Duration::from_mins(minutes);
        rig.machine.is_on_battery = Ok(is_on_battery);
        rule.apply(activity, &rig.tick(), &mut rig.machine)
    };
    assert!(is_awake_after(60, Activity::Computing, false));
    assert!(is_awake_after(9, Activity::Waiting, false));
    assert!(!is_awake_after(2, Activity::Waiting, false));
    assert!(is_awake_after(1, Activity::Computing, false));
    assert!(!is_awake_after(60, Activity::Off, false));
    assert!(is_awake_after(1, Activity::Waiting, false));
    assert!(!is_awake_after(60, Activity::Waiting, true));
    assert!(is_awake_after(1, Activity::Waiting, false));
}

#[test]
fn it_never_keeps_awake_on_battery_or_if_that_is_turned_off() {
    for (keep_awake, is_on_battery, is_awake) in [
        (None, Ok(false), true),
        (None, Err(Silent), true),
        (None, Ok(true), false),
        (Some(false), Ok(false), false),
    ] {
        let options = PauseOptions { keep_awake, pause_on_battery: Some(false), ..PauseOptions::default() };
        let mut machine = Fake { is_on_battery, ..Fake::default() };
        let found = AwakeRule::new(&options).apply(Activity::Computing, &Verdict::default(), &mut machine);
        assert_eq!(found, is_awake, "{keep_awake:?} {is_on_battery:?}");
    }
}
