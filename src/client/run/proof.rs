//! What has worked with a run's settings.

use serde::{Deserialize, Serialize};

/// Until something has worked, a failure may mean a wrong setting, and is reported at once. Afterwards the same
/// failure is waited out. So a run that outlives a process hands this on to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    #[default]
    None,
    ServerAnswered,
    ResultAccepted,
}
