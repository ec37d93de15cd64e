//! The TypeScript that is generated from Rust. `LENDWATT_RENEW=1` writes it afresh.

use lendwatt_client::{Command, NO_SERVER_NAMED, Order, Overview, Phase, RunState, Totals, UNREACHABLE};
use lendwatt_devices::{BrowserBackend, probe};
use lendwatt_engine::{BenchReport, DeviceInUse, TaskStatus, Work};
use lendwatt_input::{INTENSITY, MAX_NAME_CHARS, THREADS, intensity, username, whole_number_within};
use lendwatt_nice::{self as nice, report as n};
use lendwatt_quantus::{report as q, wire};
use serde_json::{Value, json};
use ts_rs::{Config, TS};

use crate::assert_generated;

const HEADING: &str = "// Generated from the Rust source by tests/native/typescript.rs.\n\n";

fn declaration<T: TS>() -> String {
    format!(
        "{}export {}\n\n",
        T::docs().unwrap_or_default(),
        T::decl(&Config::new().with_large_int("number"))
    )
}

macro_rules! types {
    ($imports:literal; $($name:ty),*) => { [HEADING.into(), $imports.into(), $(declaration::<$name>()),*].concat() };
}

fn constants(values: Value) -> String {
    let line = |(name, value)| format!("export const {name} = {value} as const;\n");
    values.as_object().unwrap().iter().map(line).fold(HEADING.into(), |all, line| all + &line)
}

/// The values of an enum that is a union of strings.
fn names<T: TS>() -> Value {
    format!("[{}]", T::inline(&Config::new()).replace('|', ",")).parse().unwrap()
}

#[test]
fn the_types_are_current() {
    let shared = types!(""; Phase, Overview, Totals, DeviceInUse, BenchReport, TaskStatus, BrowserBackend, probe::ChainReport, probe::Report);
    let nice = types!("import type { Device, Phase, Totals } from \"../../generated/types.js\";\n\n";
        nice::Base, nice::Mode, nice::NoWork, nice::KeptFind, n::NearMiss, n::ScanReport, n::AcceptedField, n::FieldInHand,
        n::Histogram, n::BestFind, n::Status, nice::progress::BaseProgress, nice::progress::CreditedFind);
    let quantus = types!("import type { Device, Phase, Totals } from \"../../generated/types.js\";\n\n";
        wire::Source, wire::Terms, q::ScanReport, q::AcceptedShare, q::ShareCounts, q::Status);
    for (folder, text) in [("www", shared), ("www/nice", nice), ("www/quantus", quantus)] {
        assert_generated(&format!("{folder}/generated/types.ts"), &text);
    }
}

#[cfg(feature = "app")]
#[test]
fn the_app_s_types_are_current() {
    let text = types!("import type { RunState } from \"../../generated/run-state.js\";\n\n";
        lendwatt_settings::Problem, lendwatt_app::AppStatus);
    assert_generated("www/app/generated/types.ts", &text);
}

#[test]
fn the_constants_are_current() {
    let shared = json!({
        "BACKENDS": names::<BrowserBackend>(),
        "DAYS_KEPT": lendwatt_client::DAYS_KEPT,
        "INTENSITY": { "least": INTENSITY.start(), "most": INTENSITY.end() },
        "THREADS": { "least": THREADS.start(), "most": THREADS.end() },
        "MAX_NAME_CHARS": MAX_NAME_CHARS,
        "NO_SERVER_NAMED": NO_SERVER_NAMED,
        "RECORD_VERSION": lendwatt_client::RECORD_VERSION,
        "UNREACHABLE": UNREACHABLE,
    });
    assert_generated("www/generated/constants.ts", &constants(shared));
    let outboxes = [nice::Span::NAME, nice::only::Field::NAME].map(|name| format!("outbox-{name}-"));
    let nice = json!({
        "LONG_FIELD_SECONDS": nice::LONG_FIELD_SECONDS,
        "MODES": names::<nice::Mode>(),
        "PUBLIC_SERVER": nice::PUBLIC_SERVER,
        "KEY_PREFIXES": { "detailed": outboxes[0], "niceonly": outboxes[1] },
    });
    assert_generated("www/nice/generated/constants.ts", &constants(nice));
}

/// In a file of its own, which only the page imports.
#[cfg(feature = "server")]
#[test]
fn the_odds_in_each_base_are_current() {
    let row = |base: nice::Base| {
        let base = lendwatt_bases::AnyBase::from(base);
        let expected = lendwatt_bases::expected_nice_numbers(base);
        let coverage = json!(lendwatt_bases::coverage(base));
        format!("  {}: [{coverage}, {expected:.1e}, {:.2e}],\n", base.get(), base.size() as f64)
    };
    let rows = String::from_iter(nice::Base::all().map(row));
    let about =
        "/** How far the public search has come, the nice numbers expected, and the count of numbers. */";
    let text = format!("{HEADING}{about}\nexport const BASE_FACTS = {{\n{rows}}} as const;\n");
    assert_generated("www/nice/generated/base-facts.ts", &text);
}

/// A page's main thread has no wasm to call, so it gets the state machine as tables.
#[test]
fn the_state_tables_are_current() {
    let name = |value: Value| value.as_str().unwrap().to_owned();
    let table = |heading: &str, row: &dyn Fn(RunState) -> Value| {
        let rows = RunState::ALL.map(|state| format!("  {}: {},\n", json!(state), row(state)));
        format!("export const {heading} = {{\n{}}};\n", rows.concat())
    };
    let text = [
        types!("import type { Phase } from \"./types.js\";\n\n"; RunState, Order, Command),
        table("NEXT_STATE: Record<RunState, Record<Order, RunState>>", &|state| {
            Order::ALL.into_iter().map(|order| (name(json!(order)), json!(state.after(order)))).collect()
        }),
        table(
            "COMMANDS: Record<RunState, { free: Command; held: Command }>",
            &|state| json!({ "free": state.command(false), "held": state.command(true) }),
        ),
        table("WITHOUT_ENGINE: Record<RunState, { state: Phase; message: string }>", &|state| {
            let (phase, message) = state.without_engine();
            json!({ "state": phase, "message": message })
        }),
    ];
    assert_generated("www/generated/run-state.ts", &text.concat());
}

/// A contributor checks its options before any wasm is loaded. `tests/browser/options.test.ts` holds it to these.
#[test]
fn the_verdicts_on_options_are_current() {
    let numbers = [
        "", " ", "0", "1", " 50 ", "50%", "50 %", "0.5", "50.5", "100", "100.4", "101", "256", "257", "1e1",
        "0x10", "1_0", "-1", "ten", "NaN", "Infinity", "0b11", "+8", "8.0",
    ];
    let names =
        ["", " ada\r\n", "a\tb", "a\u{85}b", "Zoë", &"é".repeat(64), &"😀".repeat(64), &"é".repeat(65)];
    let verdicts = json!({
        "about": "Generated from src/input by tests/native/typescript.rs. Each text has its value, or null if it is refused.",
        "intensity": numbers.map(|text| json!([text, intensity(text).ok()])),
        "threads": numbers.map(|text| json!([text, whole_number_within(text, THREADS).ok()])),
        "username": names.map(|text| json!([text, username(text).ok()])),
    });
    assert_generated("tests/vectors/options.json", &format!("{verdicts}\n"));
}
