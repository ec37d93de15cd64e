//! Finds the part files in some folders, and reads each once to learn what it holds.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use lendwatt_nice::Mode;
use walkdir::WalkDir;

use super::failure::{FAILURE_MAGIC, FAILURE_PREFIX};
use super::format::PART_MAGIC;
use super::reader::{Entry, Reader};
use super::{Failure, FileError, Format, Line, Source, Trouble, in_file};
use crate::Subject;

const DAMAGED_LINES_KEPT: usize = 10;

/// All of a file but its pieces.
pub struct Survey {
    pub path: PathBuf,
    pub format: Format,
    pub sources: HashMap<u32, Source>,
    /// Stretches of bytes, in each of which the pieces ascend. Most files are one.
    pub ascending_runs: Vec<Range<u64>>,
    pub last_time: Option<Timestamp>,
    pub damaged: u64,
    /// The numbers of the first few.
    pub damaged_lines: Vec<u64>,
    pub withdrawn: u64,
}

#[derive(Default)]
pub struct Collection {
    /// By base and mode.
    files: Vec<Rc<Survey>>,
    pub failures: Vec<Failure>,
    pub unreadable: Vec<FileError>,
}

enum Kind {
    Part,
    Failure,
    Other,
}

impl Survey {
    pub fn subject(&self) -> Subject {
        self.format.header.subject
    }

    fn of(path: &Path, failures: &[Failure]) -> Result<Self, Trouble> {
        let mut reader = Reader::open(path, failures)?;
        let mut survey = Self {
            path: path.to_owned(),
            format: reader.format.clone(),
            sources: HashMap::new(),
            ascending_runs: Vec::new(),
            last_time: None,
            damaged: 0,
            damaged_lines: Vec::new(),
            withdrawn: 0,
        };
        let mut last_start = 0;
        while let Some(entry) = reader.next_entry()? {
            match entry {
                Entry::Standing(Line::Piece { piece, .. }) => {
                    match survey.ascending_runs.last_mut() {
                        Some(run) if last_start <= piece.positions.start => run.end = reader.bytes.end,
                        _ => survey.ascending_runs.push(reader.bytes.clone()),
                    }
                    last_start = piece.positions.start;
                }
                Entry::Standing(Line::Time(time)) => survey.last_time = survey.last_time.max(Some(time)),
                Entry::Withdrawn(Line::Piece { .. }) => survey.withdrawn += 1,
                Entry::Damaged => {
                    survey.damaged += 1;
                    if survey.damaged_lines.len() < DAMAGED_LINES_KEPT {
                        survey.damaged_lines.push(reader.line_number);
                    }
                }
                Entry::Standing(_) | Entry::Withdrawn(_) | Entry::Unended => {}
            }
        }
        Ok(Self { sources: reader.sources, ..survey })
    }
}

impl Collection {
    /// Takes files too, and looks in the folders' own folders. A file that is reached twice is read once.
    pub fn read(places: &[PathBuf]) -> Result<Self, FileError> {
        let mut collection = Self::default();
        let mut seen = BTreeSet::new();
        let mut parts = Vec::new();
        for place in places {
            // A file that is being written has a hidden name.
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in WalkDir::new(place).sort_by_file_name().into_iter().filter_entry(is_shown) {
                let path = entry.map_err(io::Error::from).map_err(in_file(place))?.into_path();
                if !path.is_file() || !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                    continue;
                }
                match kind_of(&path) {
                    Kind::Part => parts.push(path),
                    Kind::Failure => match Failure::read(&path) {
                        Ok(failure) => collection.failures.push(failure),
                        Err(why) => collection.unreadable.push(why),
                    },
                    Kind::Other => {}
                }
            }
        }
        for path in parts {
            match Survey::of(&path, &collection.failures) {
                Ok(survey) => collection.files.push(Rc::new(survey)),
                Err(why) => collection.unreadable.push(FileError { path, why }),
            }
        }
        collection.files.sort_by_key(|file| (file.subject().base, file.subject().mode() == Mode::Detailed));
        Ok(collection)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unreadable.is_empty()
    }

    /// The files of each base and mode.
    pub fn searches(&self) -> impl Iterator<Item = &[Rc<Survey>]> {
        let key = |file: &Survey| (file.subject().base, file.subject().mode());
        self.files.chunk_by(move |left, right| key(left) == key(right))
    }
}

/// By its first word, so that it may be renamed, or by its name, so that damage to that word shows.
fn kind_of(path: &Path) -> Kind {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let first_word = start.trim_start_matches('\u{feff}').split(' ').next();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named_as_part = name.starts_with("base-") && name.ends_with(".txt") && name.contains("-part-");
    if first_word == Some(FAILURE_MAGIC) || name.starts_with(FAILURE_PREFIX) {
        Kind::Failure
    } else if first_word == Some(PART_MAGIC) || is_named_as_part {
        Kind::Part
    } else {
        Kind::Other
    }
}
