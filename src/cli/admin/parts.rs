//! `admin export parts`: the server's results, in the form that `base search` writes.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use lendwatt_bases::file::{FileWriter, Searcher, Source};
use lendwatt_bases::{Method, Piece, Subject};
use lendwatt_console::print_report;
use lendwatt_nice::{Base, Find, Mode, midout, only};
use lendwatt_server::{Store, StoredResult};
use serde_json::json;

const LABEL: &str = "server";

/// A base, a name and a client's version.
type Member = (Base, String, String);

struct OpenFile {
    writer: FileWriter,
    last_time: Timestamp,
}

pub fn write(store: &Store, folder: &Path) -> Result<()> {
    // An earlier export may hold results that have been voided since.
    let is_export =
        |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().ends_with(&format!("-{LABEL}.txt"));
    let has_export = std::fs::read_dir(folder).into_iter().flatten().flatten().any(is_export);
    ensure!(!has_export, "{} holds an earlier export. Name a new folder", folder.display());

    let mut first_times: HashMap<Member, Timestamp> = HashMap::new();
    store.for_each_search(|result, _| {
        if let Some(time) = time_of(&result) {
            let first = first_times.entry(member_of(&result)).or_insert(time);
            *first = time.min(*first);
        }
        Ok(())
    })?;

    let now = Timestamp::now();
    let mut open: Vec<OpenFile> = Vec::new();
    let mut written: Vec<PathBuf> = Vec::new();
    store.for_each_search(|result, positions| {
        // A database of format version 2 has no times for the server's own searches.
        let since = first_times.get(&member_of(&result)).copied().unwrap_or(now);
        let time = time_of(&result).unwrap_or(since);
        let source = source_of(&result, since);
        let (subject, piece) = piece_of(result, positions)?;
        for file in open.extract_if(.., |file| file.writer.subject().base != subject.base) {
            written.push(file.writer.finish(file.last_time)?);
        }
        let index = open.iter().position(|file| file.writer.subject() == subject).unwrap_or(open.len());
        if index == open.len() {
            open.push(OpenFile { writer: FileWriter::create(folder, subject, LABEL)?, last_time: time });
        }
        open[index].last_time = time.max(open[index].last_time);
        Ok(open[index].writer.add(&source, piece)?)
    })?;
    for file in open {
        written.push(file.writer.finish(file.last_time)?);
    }
    let files = Vec::from_iter(written.iter().map(|file| file.display().to_string()));
    let text = if files.is_empty() { "The server has no result yet.".into() } else { files.join("\n") };
    print_report(&json!({ "files": files }), &text)
}

fn member_of(result: &StoredResult) -> Member {
    (result.result.field.base, result.username.clone(), result.client_version.clone())
}

fn time_of(result: &StoredResult) -> Option<Timestamp> {
    Timestamp::from_second(result.submitted_at?).ok()
}

fn source_of(result: &StoredResult, since: Timestamp) -> Source {
    let release = if result.id.is_none() { "the server" } else { &result.client_version };
    [Searcher { release: release.into(), host: result.username.clone(), ..Searcher::here(since) }].into()
}

fn piece_of(stored: StoredResult, positions: Range<u128>) -> Result<(Subject, Piece)> {
    let StoredResult { mode, result, tally, midout, .. } = stored;
    let base = result.field.base;
    let definition = only::Scheme::all(base)[0].witness_definition();
    let (method, counts) = match (midout, tally) {
        _ if mode == Mode::Detailed => (Method::Histogram, result.bins),
        (Some(it), _) => {
            (Method::MidOut(midout::Scheme::new(base, it.shape)?), vec![it.survivors, it.checked])
        }
        (None, Some(it)) if it.witness_definition == definition => {
            (Method::witnesses(base), vec![it.witnesses, it.checksum.into()])
        }
        _ => (Method::List, Vec::new()),
    };
    let mut finds = Vec::new();
    for find in result.numbers {
        finds.push(Find { number: find.number.parse()?, num_uniques: find.num_uniques });
    }
    finds.sort();
    Ok((Subject { base: base.into(), method }, Piece { positions, counts, finds }))
}
