//! The mode `auto`: nice-only while the server has fields that suit this machine, and detailed otherwise.
//!
//! Each mode has a whole session for as long as the run lasts, with its own engine, outbox and totals. So results of
//! both go out at any time, and a change of mode ends nothing. Only one session has fields to search at a time.

mod report;
mod rule;
mod side;
mod timer;
mod turns;

use futures_util::future::join;
use tokio::sync::mpsc;

use super::{Forecast, Plan, Session};
use crate::cut::NiceOnlyField;
use crate::{AcceptedField, Api, Mode, Span, Status};
use lendwatt_client::{Event, Run, Store};
use lendwatt_engine::{Engine, FallbackGroup};
pub use report::AutoStatus;
use report::Report;
pub use rule::Reason;
use side::Side;
use timer::Timer;
use turns::Turns;

pub struct AutoSession<'a> {
    /// The detailed search follows its commands and its pace.
    pub run: &'a Run<'a, NiceOnlyField>,
    pub api: Api,
    pub store: &'a dyn Store,
    pub plan: Plan,
    pub emit: &'a dyn Fn(Event<Status, AcceptedField>),
}

impl AutoSession<'_> {
    /// As [`Session::search`]. The two lists are of the same devices.
    pub async fn search(
        self,
        nice_only_groups: Vec<FallbackGroup<NiceOnlyField>>,
        detailed_groups: Vec<FallbackGroup<Span>>,
    ) {
        let Self { run, api, store, plan, emit } = self;
        let detailed_engine = run.engine.new_partner::<Span>();
        let detailed_run = run.beside(&detailed_engine);

        let report = Report::new(emit);
        let of_nice_only = |event| report.hear(Mode::NiceOnly, event);
        let of_detailed = |event| report.hear(Mode::Detailed, event);
        // The end of nice-only work is only the detailed search's turn.
        let nice_only_plan = Plan { until_done: false, ..plan };
        let nice_only = Session {
            awaits_end: plan.until_done,
            has_other_mode: true,
            // A longer field is about to be given up.
            forecast: Forecast::up_to(rule::REASONABLE_SECONDS),
            ..Session::new(run, api.clone(), store, &of_nice_only).with_plan(nice_only_plan)
        };
        let detailed = Session::new(&detailed_run, api, store, &of_detailed).with_plan(plan);

        let nice_only_channel = mpsc::unbounded_channel();
        let detailed_channel = mpsc::unbounded_channel();
        let timer = Timer::new(&nice_only, &report);
        let turns = Turns::new(
            Side { session: &nice_only, deliveries: nice_only_channel.0.clone() },
            Side { session: &detailed, deliveries: detailed_channel.0.clone() },
            &timer,
            &report,
        );
        let until_turns_end = async {
            run.stopped().await;
            Ok(())
        };
        // These futures are boxed, since together they would overflow the stack.
        let work = Box::pin(turns.work());
        let both = join(
            Box::pin(nice_only.search_by(nice_only_groups, nice_only_channel, work, |pending| {
                timer.deliver_unless_too_long(pending)
            })),
            Box::pin(detailed.search_by(detailed_groups, detailed_channel, until_turns_end, |pending| {
                detailed.deliver(pending)
            })),
        );
        tokio::select! {
            biased;
            never = follow_pace(run.engine, &detailed_engine) => never,
            _ = both => {}
        }
    }
}

async fn follow_pace<Never>(leader: &Engine<NiceOnlyField>, follower: &Engine<Span>) -> Never {
    loop {
        let pace = leader.read(|state| state.devices.pace());
        follower.set_pace(pace);
        leader.until(|state| state.devices.pace() != pace).await;
    }
}
