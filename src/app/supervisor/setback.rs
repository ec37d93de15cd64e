//! Whether, and when, a worker that has come to grief is followed by another.

use std::time::Duration;

use lendwatt_client::Proof;
use lendwatt_control::link::WorkerFailure;
use lendwatt_settings::Problem;

/// So many crashes or hangs in a row are taken for bad luck, and the next for a failure.
const FORGIVEN_CRASHES: u32 = 3;
const DELAY_AFTER_CRASH: Duration = Duration::from_secs(5);
const FIRST_DELAY_AFTER_FAILURE: Duration = Duration::from_secs(15);
const LONGEST_DELAY: Duration = Duration::from_secs(10 * 60);
const ADVICE: &str = "Run the self-test, or choose another device.";

pub enum Cause {
    /// The worker has said why it cannot go on.
    Failure(WorkerFailure),
    /// With the system's words for it.
    Crash(String),
    Hang,
    /// Only a change of them can help.
    IncompleteSettings(Problem),
}

pub struct Setback {
    pub problem: Problem,
    /// It is for the user to know, and no passing mishap.
    pub is_failure: bool,
    /// `None` leaves it to the user.
    pub retry_at: Option<Duration>,
}

impl Setback {
    /// `in_a_row` counts this one too.
    pub fn new(cause: Cause, in_a_row: u32, proof: Proof, is_unattended: bool, now: Duration) -> Self {
        let has_worked = proof > Proof::None;
        let mishap = |message: String| Self {
            problem: Problem::general(message),
            is_failure: false,
            retry_at: Some(now + DELAY_AFTER_CRASH),
        };
        let failure = |problem, is_retried: bool, earlier_failures: u32| {
            let delay = FIRST_DELAY_AFTER_FAILURE.saturating_mul(2u32.saturating_pow(earlier_failures));
            Self { problem, is_failure: true, retry_at: is_retried.then(|| now + delay.min(LONGEST_DELAY)) }
        };
        let lasting_crash =
            |message: String| failure(Problem::general(message), has_worked, in_a_row - FORGIVEN_CRASHES - 1);
        match cause {
            Cause::Crash(how) if in_a_row <= FORGIVEN_CRASHES => {
                mishap(format!("The work ended unexpectedly ({how})."))
            }
            Cause::Crash(how) => {
                lasting_crash(format!("The work keeps ending unexpectedly ({how}). {ADVICE}"))
            }
            Cause::Hang if in_a_row <= FORGIVEN_CRASHES => mishap("The work stopped answering.".into()),
            Cause::Hang => lasting_crash(format!("The work keeps hanging. {ADVICE}")),
            Cause::IncompleteSettings(problem) => failure(problem, false, 0),
            Cause::Failure(WorkerFailure { problem, may_pass }) => {
                // Once a server has answered, a worker waits out by itself all but its last word, such as a ban.
                // Until then a failure is a wrong setting, or else a network that was not ready at login.
                let is_retried = if has_worked { may_pass } else { is_unattended };
                failure(problem, is_retried, in_a_row - 1)
            }
        }
    }

    pub fn describe_wait(&self, left: Duration) -> String {
        let news = if self.is_failure { "The work has failed." } else { &self.problem.message };
        format!("{news} Next try in {} s.", left.as_millis().div_ceil(1000))
    }
}
