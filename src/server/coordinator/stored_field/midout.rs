//! Mid-out fields. Their ranges count the steps of a coordinate in which a step is one slice.

use anyhow::{Result, ensure};
use lendwatt_engine::Work;
use lendwatt_nice::cut::{Cut, NiceOnlyField};
use lendwatt_nice::midout::wire::{FieldName, Submission};
use lendwatt_nice::midout::{Coordinate, Counts, Field, Findings, Layout, Scheme, Shape};
use lendwatt_nice::{Base, Find, Search, Tally, only};
use serde::{Deserialize, Serialize};

use super::super::answer::Answer;
use super::super::own_search::OwnSearch;
use super::{FieldMode, StoredField};

/// From here on mid-out is much the quicker way on a GPU too. In base 54 it gains little there, and in base 50 it loses.
const FIRST_BASE: u32 = 57;
/// A new field takes its claimant about this long.
const SECONDS: f64 = 15.0;
/// In base 64. They take the fastest GPU seconds, and a part of them takes one thread about a second.
const MOST_SLICES: u64 = 2048;
/// The server's own search looks up from its work after this many rows.
const ROWS_AT_ONCE: u64 = 8;

/// A mid-out result's tally.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MidoutTally {
    pub shape: Shape,
    pub survivors: u64,
    pub checked: u64,
}

/// What a result says of one small part of its field. The part is drawn when the result arrives, so its sender
/// cannot know which to get right.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spot {
    pub part: u32,
    pub counts: Counts,
}

/// That of a base which is begun now. `None` if it gets only consecutive fields.
pub fn coordinate_for(base: Base) -> Option<Coordinate> {
    let scheme = Scheme::usual(base).ok().filter(|_| base.get() >= FIRST_BASE && only::has_roots(base))?;
    Some(scheme.slice_coordinate())
}

/// For a new field: of the size that the organiser has chosen, or else one that suits the claimant's rate.
pub fn slices_for(layout: Layout, chosen_size: Option<u64>, rate: f64) -> u64 {
    let slice_size = layout.range_size(&(0..1)) as f64;
    match chosen_size {
        Some(size) => ((size as f64 / slice_size) as u64).max(1),
        None => ((rate * SECONDS / slice_size) as u64).clamp(1, most_slices(layout.base())),
    }
}

/// Fewer where a slice takes longer, so that a part does not. A CPU's unit of work shrinks from b pieces likewise.
fn most_slices(base: Base) -> u64 {
    Scheme::usual(base).map_or(1, |scheme| MOST_SLICES * Field::cpu_unit(scheme) / u64::from(base.get()))
}

fn answer(field: &Field, total: Counts, listed: Vec<Find>) -> Answer {
    let tally = MidoutTally { shape: field.shape(), survivors: total.survivors, checked: total.checked };
    Answer { midout: Some(tally), ..Answer::new(Tally { listed, ..Tally::default() }, None) }
}

impl StoredField {
    /// As a client states it, if that is a field such as this server cuts.
    pub fn stated_midout(name: &FieldName) -> Option<Self> {
        let field =
            name.field().ok().filter(|field| coordinate_for(field.base()) == Some(field.coordinate()))?;
        let layout = Layout::new(field.base(), field.coordinate()).ok();
        Some(Self { mode: FieldMode::Midout, base: field.base(), layout, range: field.steps() })
    }

    pub fn midout(&self) -> Result<Field> {
        let Some(layout) = self.layout else { anyhow::bail!("its claim is not for a mid-out field") };
        Ok(Field::new(self.base, layout.coordinate(), &layout.v_range(&self.range))?)
    }

    /// As [`Self::verify`]. The error is for the client.
    pub fn verify_midout(
        &self,
        submission: &Submission,
        random: &mut fastrand::Rng,
    ) -> Result<(Answer, Option<Spot>)> {
        let field = self.midout()?;
        ensure!(submission.field == FieldName::of(&field), "its field is not the one that was claimed");
        ensure!(submission.shape == field.shape(), "its shape must be {}", field.shape());
        ensure!(submission.slices == field.slices(), "the field has {} slices", field.slices());
        ensure!(submission.checked <= submission.survivors, "it has more checked numbers than survivors");

        let num_uniques = self.base.get();
        let mut listed =
            Vec::from_iter(submission.nice_numbers.iter().map(|it| Find { number: it.0, num_uniques }));
        listed.sort();
        ensure!(listed.is_sorted_by(|left, right| left < right), "a number is listed twice");
        for find in &listed {
            ensure!(field.contains(find.number), "{} is not in the field", find.number);
            find.verify(self.base, &self.base.range())?;
        }

        let total = Counts { survivors: submission.survivors, checked: submission.checked, checksum: 0 };
        let Some(parts) = &submission.parts else { return Ok((answer(&field, total, listed), None)) };
        let counts = |&(survivors, checked, checksum)| Counts { survivors, checked, checksum };
        let sum: Counts = parts.iter().map(counts).sum();
        ensure!(parts.len() == field.parts() as usize, "the field has {} parts", field.parts());
        ensure!(Counts { checksum: 0, ..sum } == total, "its parts do not add up to its counts");
        let part = random.u32(..field.parts());
        Ok((answer(&field, total, listed), Some(Spot { part, counts: counts(&parts[part as usize]) })))
    }

    pub(super) fn search_midout(
        &self,
        search: &mut OwnSearch,
        is_wanted: impl FnMut() -> bool,
    ) -> Result<Option<Answer>> {
        let field = self.midout()?;
        let findings = run(field.clone(), search, is_wanted)?;
        Ok(findings.map(|findings| answer(&field, findings.total(), findings.listed)))
    }

    /// Gives the part's counts, and an answer that has only its finds.
    pub fn search_part(&self, part: u32, search: &mut OwnSearch) -> Result<(Counts, Answer)> {
        let findings = run(self.midout()?.part(part), search, || true)?.unwrap_or_default();
        Ok((findings.of_part(part), Answer::new(Tally { listed: findings.listed, ..Tally::default() }, None)))
    }
}

fn run(field: Field, search: &mut OwnSearch, is_wanted: impl FnMut() -> bool) -> Result<Option<Findings>> {
    let pieces = ROWS_AT_ONCE * u64::from(field.base().get());
    let findings = search.findings(&Cut::MidOut(field), pieces, is_wanted)?;
    Ok(findings.map(|findings| NiceOnlyField::midout_findings(&findings).into_owned()))
}
