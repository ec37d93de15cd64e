//! The pieces of many files as one ascending stream, in memory that does not grow with the files' lengths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use crate::Piece;
use crate::file::{AscendingRun, FileError, Line, Source, Survey, Trouble, in_file};

/// Shared among all the cursors.
const BUFFER_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: Range<u64> = 1 << 10..1 << 16;

#[derive(Clone)]
pub struct Record {
    pub piece: Piece,
    pub source: Source,
    pub place: Place,
}

/// A line of a file.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<Survey>,
    pub line: u64,
}

/// A copy of a line, in whichever file, is given once.
pub struct Records {
    cursors: Vec<Cursor>,
    /// The next record of each cursor.
    heads: Vec<Option<Record>>,
    order: BinaryHeap<Reverse<(u128, usize)>>,
    /// Those given so far that start where the last one did.
    at_this_start: Vec<Record>,
}

/// It keeps no file open, since there may be more parts than a process can have open.
struct Cursor {
    file: Rc<Survey>,
    unread: Range<u64>,
    next_line_number: u64,
    chunk_bytes: u64,
    buffer: Vec<u8>,
    used: usize,
}

impl Record {
    fn is_copy_of(&self, other: &Self) -> bool {
        self.piece == other.piece
            && self.source == other.source
            && self.place.file.subject() == other.place.file.subject()
    }
}

impl Records {
    /// The files' positions must be of one kind.
    pub fn of(files: &[Rc<Survey>]) -> Result<Self, FileError> {
        let runs = files.iter().map(|file| file.ascending_runs.len() as u64).sum::<u64>();
        let chunk_bytes = (BUFFER_BYTES / runs.max(1)).clamp(CHUNK_BYTES.start, CHUNK_BYTES.end);
        let mut cursors = Vec::new();
        for file in files {
            for AscendingRun { bytes, first_line } in &file.ascending_runs {
                cursors.push(Cursor {
                    file: file.clone(),
                    unread: bytes.clone(),
                    next_line_number: *first_line,
                    chunk_bytes,
                    buffer: Vec::new(),
                    used: 0,
                });
            }
        }
        let heads = vec![None; cursors.len()];
        let mut records = Self { cursors, heads, order: BinaryHeap::new(), at_this_start: Vec::new() };
        for index in 0..records.cursors.len() {
            records.advance(index, 0)?;
        }
        Ok(records)
    }

    pub fn next_record(&mut self) -> Result<Option<Record>, FileError> {
        while let Some(Reverse((start, index))) = self.order.pop() {
            let record = self.heads[index].take().expect("a cursor is in the order while it has a head");
            self.advance(index, start)?;
            self.at_this_start.retain(|earlier| earlier.piece.positions.start == start);
            if self.at_this_start.iter().any(|earlier| earlier.is_copy_of(&record)) {
                continue;
            }
            if self.order.peek().is_some_and(|Reverse((next, _))| *next == start) {
                self.at_this_start.push(record.clone());
            }
            return Ok(Some(record));
        }
        Ok(None)
    }

    fn advance(&mut self, index: usize, last_start: u128) -> Result<(), FileError> {
        let cursor = &mut self.cursors[index];
        let next = match cursor.next_record() {
            Ok(Some(record)) if record.piece.positions.start < last_start => Err(Trouble::Changed),
            next => next,
        };
        if let Some(record) = next.map_err(in_file(&cursor.file.path))? {
            self.order.push(Reverse((record.piece.positions.start, index)));
            self.heads[index] = Some(record);
        }
        Ok(())
    }
}

impl Cursor {
    /// Passes over what the survey has already found damaged or withdrawn.
    fn next_record(&mut self) -> Result<Option<Record>, Trouble> {
        while let Some(bytes) = self.next_line()? {
            let line_number = self.next_line_number;
            self.next_line_number += 1;
            let line = str::from_utf8(&self.buffer[bytes]).ok().and_then(|text| self.file.format.read(text));
            if let Some(Line::Piece { source, piece }) = line
                && let Some(source) = self.file.sources.get(&source)
            {
                let place = Place { file: self.file.clone(), line: line_number };
                return Ok(Some(Record { piece, source: source.clone(), place }));
            }
        }
        Ok(None)
    }

    /// Its place in the buffer.
    fn next_line(&mut self) -> Result<Option<Range<usize>>, Trouble> {
        loop {
            let rest = &self.buffer[self.used..];
            let length = match rest.iter().position(|&byte| byte == b'\n') {
                Some(end) => end + 1,
                None if self.unread.is_empty() => rest.len(),
                None => {
                    self.refill()?;
                    continue;
                }
            };
            self.used += length;
            return Ok((length > 0).then(|| self.used - length..self.used));
        }
    }

    fn refill(&mut self) -> Result<(), Trouble> {
        self.buffer.drain(..std::mem::take(&mut self.used));
        let wanted = self.chunk_bytes.min(self.unread.end - self.unread.start);
        let mut file = File::open(&self.file.path)?;
        file.seek(SeekFrom::Start(self.unread.start))?;
        self.buffer.reserve_exact(wanted as usize);
        if file.take(wanted).read_to_end(&mut self.buffer)? as u64 != wanted {
            return Err(Trouble::Changed);
        }
        self.unread.start += wanted;
        Ok(())
    }
}
