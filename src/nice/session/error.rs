//! What ends a session. Anything that may pass is retried, and gets here only at the retry limit.

use lendwatt_client::{FailedRequest, RequestError};

use crate::{Flaw, Mode, NoWork};

/// Each `field` is a field's description.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SessionError {
    #[error(transparent)]
    Claim(#[from] FailedRequest),
    #[error("{}", super::no_work::explain(*.0, *.1))]
    NoWork(NoWork, Mode),
    #[error("The server has no mid-out field now. Search with niceonly to take consecutive ones too.")]
    NoMidoutField,
    #[error("A server has known answers only for the detailed search.")]
    NoKnownAnswers,
    #[error("This device was not checked against the server: {0}.")]
    NotChecked(#[source] RequestError),
    #[error("{device} and the server disagree about {field}. Nothing was searched for it.")]
    Disagreement { device: String, field: String },
    #[error("The result for {field} was not sent: {flaw}.")]
    Unsound { field: String, flaw: Flaw },
    #[error("{0} It is kept for the next run.")]
    Unsent(#[source] FailedRequest),
    #[error("{refusal} The result for {field} is kept for 30 days, and later runs offer it again.")]
    Refused {
        field: String,
        #[source]
        refusal: FailedRequest,
    },
    #[error("The server keeps refusing the results. Check that Lendwatt is up to date.")]
    KeepsRefusing,
    /// Asking again cannot help, however well the server has worked before.
    #[error(
        "The server’s organiser has banned the name “{0}”. Finished results are kept, and count if the ban is lifted."
    )]
    Banned(String),
}

impl SessionError {
    /// Fields that others hold may yet come back, so they are no end.
    pub fn is_end_of_work(&self) -> bool {
        matches!(self, Self::NoWork(NoWork::Finished | NoWork::None, _) | Self::NoMidoutField)
    }
}
