//! The two ways to cut a base into nice-only fields, as one kind of work. So one run takes whichever its server
//! has, with one outbox and one total.

#[cfg(feature = "wgpu")]
mod gpu;
mod stored;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use fearless_simd::Level;
use lendwatt_engine::Work;

use crate::{Base, Flaw, midout, only};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cut<Consecutive, MidOut> {
    Consecutive(Consecutive),
    MidOut(MidOut),
}

/// Which of a server's nice-only fields a run asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cuts {
    #[default]
    Either,
    /// It waits for those, rather than take consecutive ones meanwhile.
    MidOut,
    Consecutive,
}

pub type NiceOnlyField = Cut<only::Field, midout::Field>;
pub type NiceOnlyFindings = Cut<only::Finds, midout::Findings>;
type Scheme = Cut<only::Scheme, midout::Scheme>;

/// The findings of no work, which serve for either cut.
impl Default for NiceOnlyFindings {
    fn default() -> Self {
        Self::Consecutive(only::Finds::default())
    }
}

impl NiceOnlyFindings {
    /// Those of the other cut count as none, and so pass for no work.
    pub fn consecutive(&self) -> Cow<'_, only::Finds> {
        match self {
            Self::Consecutive(finds) => Cow::Borrowed(finds),
            Self::MidOut(_) => Cow::default(),
        }
    }

    /// Likewise.
    pub fn midout(&self) -> Cow<'_, midout::Findings> {
        match self {
            Self::MidOut(findings) => Cow::Borrowed(findings),
            Self::Consecutive(_) => Cow::default(),
        }
    }
}

impl NiceOnlyField {
    /// Of both cuts, in every base.
    pub fn usual_schemes() -> Vec<Scheme> {
        let consecutive = Base::all().flat_map(only::Scheme::all).map(Cut::Consecutive);
        let midout = Base::all().flat_map(midout::Scheme::usual).map(Cut::MidOut);
        consecutive.chain(midout).collect()
    }
}

impl Work for NiceOnlyField {
    const NAME: &'static str = only::Field::NAME;
    type Kind = Scheme;
    type Findings = NiceOnlyFindings;
    type Flaw = Flaw;

    fn kind(&self) -> Scheme {
        match self {
            Self::Consecutive(field) => Cut::Consecutive(field.kind()),
            Self::MidOut(field) => Cut::MidOut(field.kind()),
        }
    }

    fn size(&self) -> u64 {
        match self {
            Self::Consecutive(field) => field.size(),
            Self::MidOut(field) => field.size(),
        }
    }

    fn covered(&self) -> u128 {
        match self {
            Self::Consecutive(field) => field.covered(),
            Self::MidOut(field) => field.covered(),
        }
    }

    fn slice(&self, offsets: Range<u64>) -> Self {
        match self {
            Self::Consecutive(field) => Self::Consecutive(field.slice(offsets)),
            Self::MidOut(field) => Self::MidOut(field.slice(offsets)),
        }
    }

    fn longest_batch(&self, offset: u64) -> u64 {
        match self {
            Self::Consecutive(field) => field.longest_batch(offset),
            Self::MidOut(field) => field.longest_batch(offset),
        }
    }

    fn cpu_unit(scheme: Scheme) -> u64 {
        match scheme {
            Cut::Consecutive(scheme) => only::Field::cpu_unit(scheme),
            Cut::MidOut(scheme) => midout::Field::cpu_unit(scheme),
        }
    }

    fn merge(total: &mut NiceOnlyFindings, part: &NiceOnlyFindings) {
        match (total, part) {
            (Cut::Consecutive(total), Cut::Consecutive(part)) => only::Field::merge(total, part),
            (Cut::MidOut(total), Cut::MidOut(part)) => midout::Field::merge(total, part),
            // A mid-out field's findings begin as the default.
            (total @ Cut::Consecutive(_), Cut::MidOut(_)) => *total = part.clone(),
            (Cut::MidOut(_), Cut::Consecutive(_)) => {}
        }
    }

    fn search_plainly(&self) -> NiceOnlyFindings {
        match self {
            Self::Consecutive(field) => Cut::Consecutive(field.search_plainly()),
            Self::MidOut(field) => Cut::MidOut(field.search_plainly()),
        }
    }

    fn search_with_simd(&self, level: Level) -> NiceOnlyFindings {
        match self {
            Self::Consecutive(field) => Cut::Consecutive(field.search_with_simd(level)),
            Self::MidOut(field) => Cut::MidOut(field.search_with_simd(level)),
        }
    }

    fn known_answer_cases(kind: Scheme) -> Vec<Self> {
        match kind {
            Cut::Consecutive(scheme) => {
                only::Field::known_answer_cases(scheme).into_iter().map(Self::Consecutive).collect()
            }
            Cut::MidOut(scheme) => {
                midout::Field::known_answer_cases(scheme).into_iter().map(Self::MidOut).collect()
            }
        }
    }

    fn verify(&self, findings: &NiceOnlyFindings, truncated: bool) -> Result<(), Flaw> {
        match self {
            Self::Consecutive(field) => field.verify(&findings.consecutive(), truncated),
            Self::MidOut(field) => field.verify(&findings.midout(), truncated),
        }
    }

    fn agree(left: &NiceOnlyFindings, right: &NiceOnlyFindings) -> bool {
        only::Field::agree(&left.consecutive(), &right.consecutive())
            && midout::Field::agree(&left.midout(), &right.midout())
    }
}

impl fmt::Display for NiceOnlyField {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Consecutive(field) => field.fmt(formatter),
            Self::MidOut(field) => field.fmt(formatter),
        }
    }
}
