//! Finds the part files in some folders, and reads each once to learn what it holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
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
use crate::{AnyBase, Subject};

const DAMAGED_LINES_KEPT: usize = 10;

/// All of a file but its pieces.
pub struct Survey {
    pub path: PathBuf,
    pub format: Format,
    pub sources: HashMap<u32, Source>,
    /// Most files are one.
    pub ascending_runs: Vec<AscendingRun>,
    nice_numbers: BTreeSet<u128>,
    pub last_time: Option<Timestamp>,
    pub damaged: u64,
    /// The numbers of the first few.
    pub damaged_lines: Vec<u64>,
    pub withdrawn: u64,
}

/// A stretch of a file in which the pieces ascend.
pub struct AscendingRun {
    pub bytes: Range<u64>,
    pub first_line: u64,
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
            nice_numbers: BTreeSet::new(),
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
                        Some(run) if last_start <= piece.positions.start => run.bytes.end = reader.bytes.end,
                        _ => survey.ascending_runs.push(AscendingRun {
                            bytes: reader.bytes.clone(),
                            first_line: reader.line_number,
                        }),
                    }
                    last_start = piece.positions.start;
                    let base = survey.subject().base.get();
                    let nice = piece.finds.iter().filter(|find| find.num_uniques == base);
                    survey.nice_numbers.extend(nice.map(|find| find.number));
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
    /// Takes files too, looks in the folders' own folders, and follows links. A file that is reached twice is read once.
    pub fn read(places: &[PathBuf]) -> Self {
        let mut collection = Self::default();
        let mut seen = BTreeSet::new();
        let mut parts = Vec::new();
        for place in places {
            let entries = WalkDir::new(place).follow_links(true).sort_by_file_name();
            for entry in
                entries.into_iter().filter_entry(|entry| entry.depth() == 0 || is_shown(entry.path()))
            {
                let path = match entry {
                    Ok(entry) => entry.into_path(),
                    Err(why) => {
                        let path = why.path().unwrap_or(place).to_owned();
                        // A loop of links has no such error, and leads only to what is read anyway.
                        if let Some(why) = why.into_io_error().filter(|_| is_shown(&path)) {
                            collection.unreadable.push(in_file(&path)(why));
                        }
                        continue;
                    }
                };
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
        collection
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unreadable.is_empty()
    }

    /// By any search of the base, each with a file that lists it.
    pub fn nice_numbers_in(&self, base: AnyBase) -> BTreeMap<u128, &Path> {
        let files = self.files.iter().filter(|file| file.subject().base == base);
        files.flat_map(|file| file.nice_numbers.iter().map(|&number| (number, file.path.as_path()))).collect()
    }

    /// The files of each base and mode.
    pub fn searches(&self) -> impl Iterator<Item = &[Rc<Survey>]> {
        let key = |file: &Survey| (file.subject().base, file.subject().mode());
        self.files.chunk_by(move |left, right| key(left) == key(right))
    }
}

/// A file that is being written has a hidden name, and only root may look in a volume's `lost+found`.
fn is_shown(path: &Path) -> bool {
    path.file_name().is_none_or(|name| !name.as_encoded_bytes().starts_with(b".") && name != "lost+found")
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
