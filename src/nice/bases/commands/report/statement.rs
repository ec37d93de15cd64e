//! A report in words: a paragraph for a paper, and then whatever needs seeing to.

use std::collections::BTreeSet;

use lendwatt_nice::midout::Shape;

use super::outcome::{Count, Outcome};
use crate::commands::words::{exact, line_at, listed, mode_name, percent, rounded, so_many};
use crate::file::{PartFile, Searcher, Survey};
use crate::merge::{Coverage, Difference, Merged};
use crate::statistics::expected_nice_numbers;
use crate::{Method, Subject};

const DEVICES_NAMED: usize = 6;

pub fn of(outcome: &Outcome) -> String {
    let subject = outcome.subject();
    let verdict = if outcome.is_complete() { "complete" } else { "NOT COMPLETE" };
    let heading = format!("Base {}, {}: {verdict}", subject.base, mode_name(subject.mode()));
    let mut notes = missing(&outcome.main);
    notes.extend(lack_of_counts(&outcome.main));
    notes.extend(outcome.all_searches().flat_map(comparisons));
    notes.extend(other_notes(outcome));
    let sections = [heading, paragraph(outcome), notes.join("\n")];
    sections.join("\n\n").trim_end().into()
}

pub fn paragraph(outcome: &Outcome) -> String {
    let base = outcome.subject().base;
    let proof = base.proof().map(|proof| format!("Base {base} has no nice number: {proof}"));
    let is_proof_all = base.size() == 0 || outcome.subject().method == Method::Roots;
    if let Some(proof) = proof.as_ref().filter(|_| is_proof_all) {
        let is_covered = outcome.main.with_counts.unsearched == 0;
        let lack =
            if is_covered { "" } else { " That needs no search, but these files do not cover the range." };
        return format!("{proof}{lack}");
    }
    let mut sentences = vec![proof.unwrap_or_else(|| result(outcome)), extent(outcome)];
    sentences.extend(word_alone(&outcome.main));
    sentences.extend(outcome.main.methods.iter().filter_map(|(subject, _)| method(*subject)));
    sentences.extend(counts(outcome));
    if base.proof().is_none() {
        let expected = rounded(expected_nice_numbers(base));
        sentences.push(format!("The number of nice numbers expected in the whole base is {expected}."));
    }
    sentences.push(second_search(outcome));
    sentences.join(" ")
}

/// `None` for a sound file.
pub fn damage_in(file: &Survey) -> Option<String> {
    let more = if file.damaged > file.damaged_lines.len() as u64 { " first" } else { "" };
    let has_name_of = |part| file.path.ends_with(PartFile::name(file.subject(), part));
    let cure = match &file.format.header.assignment {
        Some(assignment) if has_name_of(assignment.part) => "Searching its part again mends it",
        Some(_) => "Put back the files that it was made from, or delete it and search what is then missing",
        None => "Write it again",
    };
    (file.damaged > 0).then(|| {
        format!(
            "Damaged or edited: {} of {},{more} at line {}. {cure}.",
            so_many(file.damaged, "line"),
            listed([file.path.display()]),
            listed(&file.damaged_lines)
        )
    })
}

fn result(outcome: &Outcome) -> String {
    let base = outcome.subject().base;
    let nice = Vec::from_iter(outcome.nice_numbers.keys());
    match (outcome.is_complete(), nice.len() as u64) {
        (true, 0) => format!("Base {base} has no nice number."),
        (true, count) => {
            format!("Base {base} has exactly {}: {}.", so_many(count, "nice number"), listed(nice))
        }
        (false, 0) => {
            format!("Base {base} is not settled by this search. No nice number has been found in it.")
        }
        (false, _) => {
            format!("Base {base} is not settled by this search. Nice numbers found so far: {}.", listed(nice))
        }
    }
}

fn extent(outcome: &Outcome) -> String {
    let base = outcome.subject().base;
    let range = base.range();
    let searched = outcome.main.searched();
    let how_much = if searched == base.size() {
        "All of them were".into()
    } else {
        format!("Of those, {} ({}) were", exact(searched), percent(searched, base.size()))
    };
    let releases = BTreeSet::from_iter(outcome.searchers().map(release));
    let by = if releases.is_empty() { String::new() } else { format!(" with {}", some_of(releases)) };
    let dates = outcome.times().map(|times| times.map(|time| time.strftime("%F").to_string()));
    let when = match dates {
        Some([first, last]) if first == last => format!(" on {first}"),
        Some([first, last]) => format!(" from {first} to {last}"),
        None => String::new(),
    };
    let devices = BTreeSet::from_iter(outcome.searchers().filter_map(device));
    let on = if devices.is_empty() { String::new() } else { format!(", on {}", some_of(devices)) };
    format!(
        "The square and cube of n have {base} digits between them for {} ≤ n < {}, which is {}. \
         {how_much} searched{by}{when}{on}.",
        range.start,
        range.end,
        so_many(base.size(), "number")
    )
}

/// Other clients tell a server only their version.
fn release(Searcher { release, .. }: &Searcher) -> String {
    if release.starts_with(|first: char| first.is_ascii_digit()) {
        return format!("a client of version {release}");
    }
    release.replace("lendwatt-", "Lendwatt ")
}

/// Its model and back end, without its place in any machine.
fn device(searcher: &Searcher) -> Option<String> {
    if searcher.is_cpu() {
        return Some(format!("CPU ({})", searcher.kernel.as_ref()?));
    }
    let model = searcher.device.as_ref()?.split(" at ").next()?;
    Some(format!("{model} ({})", searcher.backend.as_ref()?))
}

fn some_of(names: BTreeSet<String>) -> String {
    let more = names.len().checked_sub(DEVICES_NAMED).filter(|&more| more > 0);
    listed(names.into_iter().take(DEVICES_NAMED).chain(more.map(|more| format!("{more} more"))))
}

fn method(Subject { base, method }: Subject) -> Option<String> {
    let classes = base.get() - 1;
    let roots = format!("n² + n³ had the wrong digit sum modulo {classes}");
    Some(match method {
        Method::Histogram => "The distinct digits of each number's square and cube were counted.".into(),
        Method::MidOut(scheme) => {
            let Shape { block_digits: f, residue_digits: k } = scheme.shape();
            format!(
                "The method was a mid-out join of shape ({f}, {k}). A number was ruled out only if {roots}, or if a \
                 digit repeated among the lowest {} digits of each power and the leading ones that its block of {base}^{f} \
                 numbers shares. Every other number had all its digits checked.",
                k + 2
            )
        }
        Method::Witnesses(inspected) => format!(
            "A number was ruled out only if {roots}, or if a digit repeated among the lowest {} digits of each power, the \
             square's from position {} up and the cube's from position {} up. Every other number, a witness, had all \
             its digits checked.",
            inspected.low, inspected.high_from[0], inspected.high_from[1]
        ),
        Method::Roots => format!("Unless {roots}, a number had all its digits checked."),
        Method::List => return None,
    })
}

fn word_alone(merged: &Merged) -> Option<String> {
    let numbers = merged.without_counts();
    (numbers > 0).then(|| {
        format!(
            "For {} ({}), that rests on the word of clients that sent no counts.",
            so_many(numbers, "number"),
            percent(numbers, merged.subject().base.size())
        )
    })
}

fn counts(outcome: &Outcome) -> Option<String> {
    let share = outcome.counted_share();
    // A slice runs through the whole base, but consecutive numbers may be nothing like the rest of it.
    let has_expectation = share == 1.0 || outcome.subject().method.slices().is_some();
    let describe = |Count { name, found, expected }| {
        if !has_expectation {
            return format!("{name}, {}", exact(found));
        }
        let ratio = if expected >= 1000.0 {
            format!(", a ratio of {:.3}", found as f64 / expected)
        } else {
            String::new()
        };
        format!("{name}, {} ({}{ratio})", exact(found), rounded(expected))
    };
    let counts = Vec::from_iter(outcome.counts().into_iter().map(describe));
    let pieces = so_many(outcome.sums().pieces, "piece");
    let brackets = if has_expectation { ", with those expected of random digits in brackets" } else { "" };
    let scope = if share == 1.0 {
        format!("{pieces},")
    } else {
        format!("{pieces}, {}% of the base,", rounded((100.0 * share).min(99.9)))
    };
    (!counts.is_empty() && share > 0.0)
        .then(|| format!("Over {scope} the counts were as follows{brackets}: {}.", counts.join("; ")))
}

fn second_search(outcome: &Outcome) -> String {
    let twice = outcome.searched_twice();
    if twice == 0 {
        return "No number was searched twice.".into();
    }
    let compared = so_many(outcome.agreements() + outcome.differences(), "comparison");
    let agreement = match (outcome.agreements(), outcome.differences()) {
        (0, 0) => "in ways whose counts cannot be compared".into(),
        (_, 0) => format!("with no difference in {compared} of the counts"),
        (_, differences) => format!("and the counts DIFFERED in {} of {compared}", exact(differences)),
    };
    let size = outcome.subject().base.size();
    let share = percent(twice, size);
    let limit = match outcome.compared() {
        compared if compared == 0 || compared >= twice => String::new(),
        compared => format!(
            " The searches were cut differently, and only {} ({}) are sure to have been compared.",
            exact(compared),
            percent(compared, size)
        ),
    };
    format!("Of the numbers, {} ({share}) were searched at least twice, {agreement}.{limit}", exact(twice))
}

fn missing(merged: &Merged) -> Vec<String> {
    let coverage = &merged.with_counts;
    if coverage.gaps == 0 {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for parts in &coverage.missing {
        let lead = if lines.is_empty() { "Missing or unfinished" } else { "Or else" };
        let noun = if parts.indices.len() == 1 { "part" } else { "parts" };
        lines.push(format!("{lead}: {noun} {} of {}.", parts.list(), parts.count()));
    }
    if let Some(parts) = coverage.missing.first().filter(|parts| parts.count() > 1) {
        let count = parts.count();
        lines.push(format!("Search each with --part I/{count}, or with the Slurm script and PARTS={count}."));
    }
    if merged.coverage.gaps > 0 {
        lines.push(format!("Not searched: {}.", gaps_in(&merged.coverage, merged.subject())));
    }
    lines
}

fn gaps_in(coverage: &Coverage, subject: Subject) -> String {
    let more = coverage.gaps - coverage.first_gaps.len() as u64;
    let gaps = coverage.first_gaps.iter().map(|gap| subject.describe(gap));
    listed(gaps.chain((more > 0).then(|| so_many(more, "more gap"))))
}

fn lack_of_counts(merged: &Merged) -> Vec<String> {
    if merged.without_counts() == 0 {
        return Vec::new();
    }
    let base = merged.subject().base;
    let heading = if merged.coverage.gaps > 0 { "NO COUNTS, or not searched" } else { "NO COUNTS" };
    vec![
        format!(
            "{heading}: {}. A result with no counts does not show that its numbers were searched.",
            gaps_in(&merged.with_counts, merged.subject())
        ),
        format!("To get them, run `lendwatt base search {base} --out DIR`, and give the report that folder too."),
        "Or start the server with --confirm sample, which has those fields searched again, and then export anew.".into(),
    ]
}

pub fn difference(Difference { positions, places, is_one_piece }: &Difference) -> String {
    let stretch = places[0].file.subject().describe(positions);
    if *is_one_piece {
        return format!("DIFFERENT: {stretch}, at {}.", listed(places.iter().map(line_at)));
    }
    let files = listed(places.iter().map(|place| place.file.path.display()));
    format!(
        "DIFFERENT: {stretch}, in {files}. They are cut differently, so any of their lines there may be wrong."
    )
}

fn comparisons(merged: &Merged) -> Vec<String> {
    let mut lines = Vec::new();
    for ([first, second], &count) in &merged.agreements {
        let folders = BTreeSet::from([first, second]).into_iter().map(|folder| folder.display());
        lines.push(format!("Agreed: {} of searches in {}.", so_many(count, "comparison"), listed(folders)));
    }
    lines.extend(merged.first_differences.iter().map(difference));
    let more = merged.differences - merged.first_differences.len() as u64;
    if more > 0 {
        lines.push(format!("DIFFERENT: {}.", so_many(more, "more place")));
    }
    if merged.differences > 0 {
        lines.push(
            "The checker, or `lendwatt base verify`, shows which line is wrong. Delete it, and search its part again.".into(),
        );
    }
    lines
}

fn other_notes(outcome: &Outcome) -> Vec<String> {
    let subject = outcome.subject();
    let mut lines = Vec::from_iter(outcome.files.iter().filter_map(|file| damage_in(file)));
    for file in outcome.files.iter().filter(|file| file.withdrawn > 0) {
        let pieces = so_many(file.withdrawn, "piece");
        lines.push(format!(
            "Left out: {pieces} of {}, whose device later failed a check.",
            listed([file.path.display()])
        ));
    }
    for (number, place) in outcome.overlooked() {
        lines.push(format!(
            "DIFFERENT: {} lacks the nice number {number}, which {} has. The search that missed it is faulty.",
            line_at(place),
            listed([outcome.nice_numbers[&number].display()])
        ));
    }
    for Count { name, .. } in outcome.implausible_counts() {
        lines.push(format!(
            "TOO FEW {name}: the search has lost numbers. `lendwatt base verify` shows where."
        ));
    }
    for other in &outcome.others {
        let share = percent(other.searched(), subject.base.size());
        lines.push(match other.subject().method {
            Method::List => {
                format!("Also reported with no counts, which settles nothing: {share} of the base.")
            }
            method => format!("Also searched by the method {method}: {share} of the base."),
        });
    }
    if subject.method == Method::Histogram && outcome.sums().positions < outcome.main.searched() {
        let numbers = so_many(outcome.main.searched() - outcome.sums().positions, "number");
        lines.push(format!(
            "The histogram lacks {numbers}, whose pieces partly overlap others. Finish either search."
        ));
    }
    if outcome.has_unreadable_files {
        lines.push("A file could not be read, and may bear on this base.".into());
    }
    if !outcome.histogram_files.is_empty() {
        lines.push(format!(
            "Histogram: {}",
            listed(outcome.histogram_files.iter().map(|file| file.display()))
        ));
    }
    lines
}
