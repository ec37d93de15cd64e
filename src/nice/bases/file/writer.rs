//! Turns pieces into lines, and writes whole files.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use jiff::Timestamp;

use super::{FileError, Format, Header, Line, Source, in_file, make_folder};
use crate::{Piece, Subject};

/// Gives each source a number, and a line ahead of its first piece.
#[derive(Default)]
pub struct SourceNumbers {
    numbers: HashMap<Source, u32>,
    last: u32,
}

impl SourceNumbers {
    pub fn after(last: u32) -> Self {
        Self { numbers: HashMap::new(), last }
    }

    pub fn lines(&mut self, format: &Format, source: &Source, piece: Piece) -> String {
        let mut text = String::new();
        let number = *self.numbers.entry(source.clone()).or_insert_with(|| {
            self.last += 1;
            text = format.write(&Line::Source { number: self.last, source: source.clone() });
            self.last
        });
        text + &format.write(&Line::Piece { source: number, piece })
    }
}

/// A file of results that are no part. It takes its name only once it is finished.
pub struct FileWriter {
    path: PathBuf,
    format: Format,
    sources: SourceNumbers,
    output: BufWriter<AtomicWriteFile>,
}

impl FileWriter {
    /// `label` ends the file's name, and says where the results are from.
    pub fn create(folder: &Path, subject: Subject, label: &str) -> Result<Self, FileError> {
        let method = subject.method.to_string().replace([':', ','], "-");
        let path =
            folder.join(format!("base-{}-{}-{method}-{label}.txt", subject.base, subject.mode().name()));
        let format = Format::new(Header { subject, assignment: None });
        make_folder(folder)?;
        let mut output = BufWriter::new(AtomicWriteFile::open(&path).map_err(in_file(&path))?);
        output.write_all(format.first_line().as_bytes()).map_err(in_file(&path))?;
        Ok(Self { path, format, sources: SourceNumbers::default(), output })
    }

    pub fn subject(&self) -> Subject {
        self.format.header.subject
    }

    /// A reader needs the least memory if they come in ascending order.
    pub fn add(&mut self, source: &Source, piece: Piece) -> Result<(), FileError> {
        let text = self.sources.lines(&self.format, source, piece);
        self.output.write_all(text.as_bytes()).map_err(in_file(&self.path))
    }

    /// `time` is when the last piece was searched.
    pub fn finish(self, time: Timestamp) -> Result<PathBuf, FileError> {
        let Self { path, format, mut output, .. } = self;
        let finish = || {
            output.write_all(format.write(&Line::Time(time)).as_bytes())?;
            output.into_inner()?.commit()
        };
        finish().map_err(in_file(&path))?;
        Ok(path)
    }
}
