//! Reads a part file from top to bottom, a line at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use super::{Failure, Format, Line, Source, Trouble};

/// No sound line comes near this, and a longer one is read as several damaged ones.
const MAX_LINE_BYTES: u64 = 1 << 20;

pub enum Entry {
    Standing(Line),
    /// A source, or a piece of one, that a failure withdraws.
    Withdrawn(Line),
    Damaged,
    /// A last line that a crash cut short, or that is being written now.
    Unended,
}

pub struct Reader<'a> {
    pub format: Format,
    /// Those that stand.
    pub sources: HashMap<u32, Source>,
    withdrawn_sources: HashMap<u32, Source>,
    failures: &'a [Failure],
    input: BufReader<File>,
    text: Vec<u8>,
    /// This and the next describe the line last read.
    pub line_number: u64,
    pub bytes: Range<u64>,
}

impl<'a> Reader<'a> {
    pub fn open(path: &Path, failures: &'a [Failure]) -> Result<Self, Trouble> {
        let mut input = BufReader::new(File::open(path)?);
        let mut text = Vec::new();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut text)? as u64;
        Ok(Self {
            format: Format::from_first_line(&String::from_utf8_lossy(&text))?,
            sources: HashMap::new(),
            withdrawn_sources: HashMap::new(),
            failures,
            input,
            text,
            line_number: 1,
            bytes: 0..length,
        })
    }

    /// Blank lines are passed over.
    pub fn next_entry(&mut self) -> io::Result<Option<Entry>> {
        loop {
            self.text.clear();
            let length = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.text)? as u64;
            if length == 0 {
                return Ok(None);
            }
            self.line_number += 1;
            self.bytes = self.bytes.end..self.bytes.end + length;
            if self.text.trim_ascii().is_empty() {
                continue;
            }
            let is_last = !self.text.ends_with(b"\n") && length < MAX_LINE_BYTES;
            return Ok(Some(match str::from_utf8(&self.text).ok().and_then(|text| self.format.read(text)) {
                Some(line) => self.judge(line),
                None if is_last => Entry::Unended,
                None => Entry::Damaged,
            }));
        }
    }

    /// The highest that a sound line has had.
    pub fn last_source_number(&self) -> u32 {
        self.sources.keys().chain(self.withdrawn_sources.keys()).copied().max().unwrap_or(0)
    }

    fn judge(&mut self, line: Line) -> Entry {
        match &line {
            Line::Source { number, source } => {
                let earlier = self.sources.get(number).or(self.withdrawn_sources.get(number));
                if earlier.is_some_and(|earlier| earlier != source) {
                    Entry::Damaged
                } else if self.failures.iter().any(|failure| failure.withdraws(source)) {
                    self.withdrawn_sources.insert(*number, source.clone());
                    Entry::Withdrawn(line)
                } else {
                    self.sources.insert(*number, source.clone());
                    Entry::Standing(line)
                }
            }
            Line::Piece { source, .. } if self.withdrawn_sources.contains_key(source) => {
                Entry::Withdrawn(line)
            }
            Line::Piece { source, .. } if !self.sources.contains_key(source) => Entry::Damaged,
            Line::Piece { .. } | Line::Time(_) => Entry::Standing(line),
        }
    }
}
