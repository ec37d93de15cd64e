//! The file of a part that is being searched.
//!
//! Finished pieces are added to its end. Beside it is a progress file, which holds the pieces in hand, is locked
//! by the one task that may write, and is removed when the part is done.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use jiff::{SignedDuration, Timestamp};
use lendwatt_nice::Find;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::reader::{Entry, Reader};
use super::writer::SourceNumbers;
use super::{Failure, FileError, Format, Header, Line, Searcher, Source, Trouble, in_file, make_folder};
use crate::parts::{Assignment, Part};
use crate::{Piece, Subject};

/// Only the release that wrote a progress file takes it up, since another may search a piece in another order.
const PROGRESS_MAGIC: &str = concat!("lendwatt-progress ", env!("CARGO_PKG_VERSION"), " ");
const TIME_LINE_INTERVAL: SignedDuration = SignedDuration::from_hours(1);

/// A piece in hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unfinished<C> {
    pub number: u128,
    pub searchers: Vec<Searcher>,
    pub checkpoint: C,
}

/// The numbers of the pieces that a part still needs, ascending.
#[derive(Debug, Default, PartialEq)]
pub struct Remaining(VecDeque<Range<u128>>);

pub struct Contents {
    pub remaining: Remaining,
    pub finds: Vec<Find>,
    /// Lines that were taken out, so that their pieces are searched again.
    pub damaged: u64,
    pub withdrawn: u64,
}

/// What a reading of the file shows.
struct Reading {
    contents: Contents,
    last_source_number: u32,
    /// Where the first withdrawn line begins.
    first_withdrawn: Option<u64>,
    /// Where a last line begins that was cut short.
    unended: Option<u64>,
}

pub struct PartFile {
    folder: PathBuf,
    path: PathBuf,
    format: Format,
    assignment: Assignment,
    /// `None` for a part that is done, and that cannot be written.
    progress: Option<File>,
    failures: Vec<Failure>,
    sources: SourceNumbers,
    /// As this task left it.
    length: u64,
    last_time_line: Timestamp,
    has_pieces_after_time_line: bool,
}

impl Remaining {
    pub fn pieces(&self) -> u128 {
        self.0.iter().map(|run| run.end - run.start).sum()
    }
}

impl Iterator for Remaining {
    type Item = u128;

    fn next(&mut self) -> Option<u128> {
        loop {
            match self.0.front_mut()?.next() {
                Some(number) => return Some(number),
                None => self.0.pop_front(),
            };
        }
    }
}

impl PartFile {
    /// A part that was begun keeps its method and its pieces, even if this release would choose others.
    pub fn open(folder: &Path, subject: Subject, part: Part) -> Result<Self, FileError> {
        let path = folder.join(Self::name(subject, part));
        let header = if path.exists() {
            Reader::open(&path, &[]).map_err(in_file(&path))?.format.header
        } else {
            Header { subject, assignment: Some(Assignment::usual(subject, part)) }
        };
        let is_same_search = header.subject.base == subject.base && header.subject.mode() == subject.mode();
        let assignment = header.assignment.clone().filter(|it| is_same_search && it.part == part);
        let assignment = assignment.ok_or(Trouble::Misnamed).map_err(in_file(&path))?;
        let mut file = Self {
            folder: folder.to_owned(),
            progress: None,
            path,
            format: Format::new(header),
            assignment,
            failures: Vec::new(),
            sources: SourceNumbers::default(),
            length: 0,
            last_time_line: Timestamp::now(),
            has_pieces_after_time_line: false,
        };
        match file.open_for_writing() {
            Ok(progress) => file.progress = Some(progress),
            Err(FileError { path, why: Trouble::Io(why) }) if is_read_only(&why) => {
                if !file.is_done()? {
                    return Err(FileError { path, why: Trouble::Unwritable(why) });
                }
            }
            Err(error) => return Err(error),
        }
        Ok(file)
    }

    /// Gives the progress file.
    fn open_for_writing(&self) -> Result<File, FileError> {
        make_folder(&self.folder)?;
        if self.path.exists() {
            File::options().append(true).open(&self.path).map_err(in_file(&self.path))?;
        }
        let path = self.path.with_extension("progress");
        let progress = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        progress.map_err(in_file(if path.exists() { &path } else { &self.folder }))
    }

    /// With nothing to search, and nothing to mend.
    fn is_done(&mut self) -> Result<bool, FileError> {
        if !self.path.exists() {
            return Ok(false);
        }
        let Contents { remaining, damaged, .. } = self.load()?;
        Ok(remaining.pieces() == 0 && damaged == 0)
    }

    pub fn name(subject: Subject, part: Part) -> String {
        let width = part.count().to_string().len();
        format!("{}{:0width$}-of-{}.txt", name_prefix(subject), part.index(), part.count())
    }

    /// Each N in which the folder has parts of this base and mode, by their names.
    pub fn counts_in(folder: &Path, subject: Subject) -> BTreeSet<u32> {
        let prefix = name_prefix(subject);
        let count_of = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            name.strip_prefix(&prefix)?.strip_suffix(".txt")?.split_once("-of-")?.1.parse().ok()
        };
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(count_of).collect()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn subject(&self) -> Subject {
        self.format.header.subject
    }

    pub fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    /// False while another task has the part. All that follows needs the lock.
    pub fn try_lock(&self) -> bool {
        match self.progress.as_ref().map_or(Ok(()), File::try_lock) {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => false,
            // Some clusters' file systems have no locks. A second task then shows by the file's length.
            Err(TryLockError::Error(why)) => {
                tracing::debug!("{} cannot be locked: {why}.", self.path.display());
                true
            }
        }
    }

    /// Makes the file if there is none, takes out what is damaged or withdrawn, and reads what stands.
    pub fn load(&mut self) -> Result<Contents, FileError> {
        self.failures.extend(Failure::all_in(&self.folder)?);
        let contents = match self.progress {
            Some(_) => self.mend(),
            None => self.read().map(|reading| reading.contents),
        };
        contents.map_err(in_file(&self.path))
    }

    /// Those whose devices have failed since are left out. A damaged progress file only costs its pieces.
    pub fn unfinished<C: DeserializeOwned>(&mut self) -> Vec<Unfinished<C>> {
        let mut text = String::new();
        if let Some(progress) = &mut self.progress {
            let _ = progress.rewind().and_then(|()| progress.read_to_string(&mut text));
        }
        let json =
            text.lines().next().and_then(|line| self.format.unseal(line)?.strip_prefix(PROGRESS_MAGIC));
        let mut pieces: Vec<Unfinished<C>> =
            json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        pieces.retain(|piece| !self.is_withdrawn(&piece.searchers));
        pieces
    }

    /// When it returns, both are on the disk.
    pub fn save<C: Serialize>(
        &mut self,
        finished: Vec<(Source, Piece)>,
        unfinished: &[Unfinished<C>],
    ) -> Result<(), FileError> {
        let mut text = String::new();
        for (source, piece) in finished {
            if !self.is_withdrawn(&source) {
                text += &self.sources.lines(&self.format, &source, piece);
                self.has_pieces_after_time_line = true;
            }
        }
        if Timestamp::now().duration_since(self.last_time_line) >= TIME_LINE_INTERVAL {
            text += &self.time_line();
        }
        self.append(&text).map_err(in_file(&self.path))?;
        let json = serde_json::to_string(unfinished).expect("findings are plain records");
        let line = self.format.seal(&format!("{PROGRESS_MAGIC}{json}"));
        self.write_progress(&line).map_err(in_file(&self.path.with_extension("progress")))
    }

    /// Takes the device's pieces out of this file, and leaves a note that does the same for the other parts.
    pub fn withdraw(&mut self, failure: Failure) -> Result<u64, FileError> {
        let noted = failure.write(&self.folder);
        self.failures.push(failure);
        if noted.is_err()
            && let Some(progress) = &self.progress
        {
            // Nothing would tell the next run that the pieces in hand are the failed device's.
            let _ = progress.set_len(0);
        }
        let contents = self.mend().map_err(in_file(&self.path))?;
        noted.map(|()| contents.withdrawn)
    }

    pub fn close(&mut self, is_done: bool) -> Result<(), FileError> {
        let text = self.time_line();
        self.append(&text).map_err(in_file(&self.path))?;
        if is_done && self.progress.is_some() {
            // A task that waits on the removed file finds the part done, and so writes nothing.
            let _ = fs::remove_file(self.path.with_extension("progress"));
        }
        Ok(())
    }

    fn is_withdrawn(&self, searchers: &[Searcher]) -> bool {
        self.failures.iter().any(|failure| failure.withdraws(searchers))
    }

    fn time_line(&mut self) -> String {
        if !std::mem::take(&mut self.has_pieces_after_time_line) {
            return String::new();
        }
        self.last_time_line = Timestamp::now();
        self.format.write(&Line::Time(self.last_time_line))
    }

    fn append(&mut self, text: &str) -> Result<(), Trouble> {
        if text.is_empty() {
            return Ok(());
        }
        let mut file = File::options().append(true).open(&self.path)?;
        if file.metadata()?.len() != self.length {
            return Err(Trouble::Changed);
        }
        file.write_all(text.as_bytes())?;
        file.sync_data()?;
        self.length += text.len() as u64;
        Ok(())
    }

    /// In place, so that the lock stays.
    fn write_progress(&mut self, line: &str) -> io::Result<()> {
        let Some(progress) = &mut self.progress else { return Ok(()) };
        // The file grows first, so that a full disk refuses the new line before the old one is overwritten.
        let length = progress.seek(io::SeekFrom::End(0))? as usize;
        progress.write_all(&vec![b'\n'; line.len().saturating_sub(length)])?;
        progress.rewind()?;
        progress.write_all(line.as_bytes())?;
        progress.set_len(line.len() as u64)?;
        progress.sync_data()
    }

    fn read(&self) -> Result<Reading, Trouble> {
        let mut reader = Reader::open(&self.path, &self.failures)?;
        if reader.format.header != self.format.header {
            return Err(Trouble::Changed);
        }
        let mut contents =
            Contents { remaining: Remaining::default(), finds: Vec::new(), damaged: 0, withdrawn: 0 };
        let mut done = DoneRuns::default();
        let mut first_withdrawn = None;
        let mut unended = None;
        while let Some(entry) = reader.next_entry()? {
            match entry {
                Entry::Standing(Line::Piece { piece, .. }) => {
                    if let Some(number) = self.assignment.number_of(&piece.positions) {
                        done.add(number);
                    }
                    contents.finds.extend(piece.finds);
                }
                Entry::Standing(_) => {}
                Entry::Withdrawn(line) => {
                    first_withdrawn.get_or_insert(reader.bytes.start);
                    contents.withdrawn += u64::from(matches!(line, Line::Piece { .. }));
                }
                Entry::Damaged => contents.damaged += 1,
                Entry::Unended => unended = Some(reader.bytes.start),
            }
        }
        contents.remaining = done.others_below(self.assignment.pieces());
        Ok(Reading { contents, last_source_number: reader.last_source_number(), first_withdrawn, unended })
    }

    fn mend(&mut self) -> Result<Contents, Trouble> {
        if !self.path.exists() {
            let mut file = AtomicWriteFile::open(&self.path)?;
            file.write_all(self.format.first_line().as_bytes())?;
            file.commit()?;
        }
        let Reading { contents, last_source_number, first_withdrawn, unended } = self.read()?;
        self.sources = SourceNumbers::after(last_source_number);
        if contents.damaged > 0 || first_withdrawn.is_some() {
            if let Err(why) = self.rewrite() {
                // What a failed device searched must not stand, even on a disk with no room for a copy.
                if let Some(offset) = first_withdrawn {
                    self.cut_at(offset)?;
                }
                return Err(why);
            }
        } else if let Some(offset) = unended {
            self.cut_at(offset)?;
        }
        self.length = self.end_last_line()?;
        Ok(contents)
    }

    fn rewrite(&self) -> Result<(), Trouble> {
        let mut reader = Reader::open(&self.path, &self.failures)?;
        let mut output = BufWriter::new(AtomicWriteFile::open(&self.path)?);
        output.write_all(self.format.first_line().as_bytes())?;
        while let Some(entry) = reader.next_entry()? {
            if let Entry::Standing(line) = entry {
                output.write_all(self.format.write(&line).as_bytes())?;
            }
        }
        // Windows cannot replace a file that is open.
        drop(reader);
        Ok(output.into_inner().map_err(io::Error::from)?.commit()?)
    }

    fn cut_at(&self, offset: u64) -> io::Result<()> {
        File::options().write(true).open(&self.path)?.set_len(offset)
    }

    /// An editor may have dropped the last line's end. Gives the file's length.
    fn end_last_line(&self) -> io::Result<u64> {
        let mut file = File::options().read(true).append(true).open(&self.path)?;
        let mut last = [0];
        file.seek(io::SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
        Ok(file.metadata()?.len())
    }
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn name_prefix(subject: Subject) -> String {
    format!("base-{}-{}-part-", subject.base, subject.mode().name())
}

/// Runs of consecutive numbers, by their starts. A part that nothing was taken out of has one.
#[derive(Default)]
struct DoneRuns(BTreeMap<u128, u128>);

impl DoneRuns {
    fn add(&mut self, number: u128) {
        match self.0.range_mut(..=number).next_back() {
            Some((_, end)) if *end >= number => *end = (number + 1).max(*end),
            _ => drop(self.0.insert(number, number + 1)),
        }
    }

    fn others_below(&self, count: u128) -> Remaining {
        let mut others = VecDeque::new();
        let mut reached = 0;
        for (&start, &end) in self.0.iter().chain([(&count, &count)]) {
            if reached < start {
                others.push_back(reached..start);
            }
            reached = reached.max(end);
        }
        Remaining(others)
    }
}

#[cfg(test)]
mod tests;
