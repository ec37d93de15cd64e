//! A piece as work for the engine, and the engine's findings as a piece.

use std::ops::Range;

use anyhow::{Context, Result};
use lendwatt_devices::NativeWork;
use lendwatt_nice::{Find, Flaw, Span, Tally, midout, only};

use crate::{Piece, Subject};

pub trait PieceWork: NativeWork<Flaw = Flaw> {
    /// The subject must need a kernel, and be of this kind.
    fn of(subject: Subject, positions: &Range<u128>) -> Result<Self>;
    fn counts(findings: &Self::Findings) -> Vec<u64>;
    fn finds(findings: &Self::Findings) -> &[Find];

    fn piece(positions: Range<u128>, findings: &Self::Findings) -> Piece {
        Piece { positions, counts: Self::counts(findings), finds: Self::finds(findings).into() }
    }
}

/// Calls a function that is generic over [`PieceWork`] with the kind that a subject needs.
macro_rules! with_work_of {
    ($subject:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $subject.method {
            $crate::Method::Histogram => $function::<lendwatt_nice::Span>($($argument),*).await,
            $crate::Method::MidOut(_) => $function::<lendwatt_nice::midout::Field>($($argument),*).await,
            _ => $function::<lendwatt_nice::only::Field>($($argument),*).await,
        }
    };
}
pub(crate) use with_work_of;

impl PieceWork for Span {
    fn of(subject: Subject, positions: &Range<u128>) -> Result<Self> {
        let base = subject.base.for_kernels().context("no kernel takes this base")?;
        Ok(Self::new(base, positions.start, positions.end - positions.start)?)
    }

    fn counts(tally: &Tally) -> Vec<u64> {
        tally.bins.clone()
    }

    fn finds(tally: &Tally) -> &[Find] {
        &tally.listed
    }
}

impl PieceWork for only::Field {
    fn of(subject: Subject, positions: &Range<u128>) -> Result<Self> {
        let base = subject.base.for_kernels().context("no kernel takes this base")?;
        Ok(Self::new(base, positions.start, positions.end - positions.start)?)
    }

    fn counts(finds: &only::Finds) -> Vec<u64> {
        vec![finds.witnesses, finds.checksum.into()]
    }

    fn finds(finds: &only::Finds) -> &[Find] {
        &finds.listed
    }
}

impl PieceWork for midout::Field {
    fn of(subject: Subject, slices: &Range<u128>) -> Result<Self> {
        let scheme = subject.method.slices().context("this method has no slices")?;
        Ok(Self::of_slices(scheme, slices.start.try_into()?, (slices.end - slices.start).try_into()?)?)
    }

    fn counts(findings: &midout::Findings) -> Vec<u64> {
        let midout::Counts { survivors, checked, checksum } = findings.total();
        vec![survivors, checked, checksum.into()]
    }

    fn finds(findings: &midout::Findings) -> &[Find] {
        &findings.listed
    }
}
