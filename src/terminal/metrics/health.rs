//! Whether a run needs someone's attention.

use axum::http::StatusCode;
use lendwatt_client::{Overview, Phase};

const GPUS_FAILED: &str = "Every GPU has failed, and only the CPU works.";
const NOT_BEGUN: &str = "Starting.";

/// It works, or is paused on purpose.
pub fn is_healthy(overview: &Overview) -> bool {
    match overview.state {
        Phase::Checking | Phase::Searching | Phase::Finishing | Phase::Paused => overview.healthy,
        Phase::Idle | Phase::Starting | Phase::Waiting | Phase::Stopped => false,
    }
}

/// With a line that says what the run is doing, or what is wrong.
pub fn reply(overview: Option<&Overview>) -> (StatusCode, String) {
    let status =
        if overview.is_some_and(is_healthy) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let reason = match overview {
        None => NOT_BEGUN,
        Some(Overview { healthy: false, .. }) => GPUS_FAILED,
        Some(Overview { message, .. }) => message,
    };
    (status, format!("{reason}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rig_that_has_fallen_back_to_its_cpu_is_not_healthy() {
        let working = Overview::without_engine(Phase::Searching, "Mining.".into());
        assert_eq!(reply(Some(&working)), (StatusCode::OK, "Mining.\n".into()));
        let (status, reason) = reply(Some(&Overview { healthy: false, ..working }));
        assert_eq!((status, reason.trim()), (StatusCode::SERVICE_UNAVAILABLE, GPUS_FAILED));
    }
}
