//! The lines of a part file, as text. Each ends with a checksum.

use std::fmt::Write;

use jiff::Timestamp;
use lendwatt_nice::Find;

use super::{Searcher, Source, Trouble};
use crate::parts::{Assignment, Part};
use crate::{Piece, Subject};

pub const PART_MAGIC: &str = "lendwatt-part";
const VERSION: u32 = 1;
/// In place of a checksum that a server did not keep.
const UNKNOWN: &str = "-";

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub subject: Subject,
    /// A server's results and a verified sample are no part.
    pub assignment: Option<Assignment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Source {
        number: u32,
        source: Source,
    },
    Piece {
        source: u32,
        piece: Piece,
    },
    /// Every line above was written by then.
    Time(Timestamp),
}

/// The checksums of a file's lines take in its header, so a line cannot be moved to another search.
#[derive(Clone, Debug)]
pub struct Format {
    pub header: Header,
    header_checksum: u32,
}

impl Header {
    fn text(&self) -> String {
        let Subject { base, method } = self.subject;
        let mode = self.subject.mode().name();
        let range = base.range();
        let mut text = format!(
            "{PART_MAGIC} {VERSION} base {base} mode {mode} method {method} start {} end {}",
            range.start, range.end
        );
        if let Some(Assignment { part, piece_size, .. }) = &self.assignment {
            text += &format!(" part {part} piece {piece_size}");
        }
        text
    }

    /// Whatever is not exactly as this release would write it is refused.
    fn parse(text: &str) -> Result<Self, Trouble> {
        let value = |key: &str| text.split(' ').skip_while(|&word| word != key).nth(1);
        let is_this_version = value(PART_MAGIC) == Some(VERSION.to_string().as_str());
        let subject = || Subject::named(value("base")?.parse().ok()?, value("method")?);
        // A later release may add a method without a new version.
        let subject = subject().filter(|_| is_this_version).ok_or(Trouble::Newer)?;
        let assignment = |part: &str| {
            let piece_size = value("piece")?.parse().ok().filter(|&size| size > 0)?;
            Some(Assignment::new(subject, part.parse::<Part>().ok()?, piece_size))
        };
        let header = Self { subject, assignment: value("part").and_then(assignment) };
        if header.text() == text { Ok(header) } else { Err(Trouble::Impossible) }
    }
}

impl Format {
    pub fn new(header: Header) -> Self {
        Self { header_checksum: checksum(0, &header.text()), header }
    }

    pub fn from_first_line(line: &str) -> Result<Self, Trouble> {
        let text = unsealed(0, line).ok_or(Trouble::Damaged)?;
        Header::parse(text).map(Self::new)
    }

    pub fn first_line(&self) -> String {
        sealed(0, &self.header.text())
    }

    pub fn seal(&self, text: &str) -> String {
        sealed(self.header_checksum, text)
    }

    pub fn unseal<'a>(&self, line: &'a str) -> Option<&'a str> {
        unsealed(self.header_checksum, line)
    }

    pub fn write(&self, line: &Line) -> String {
        self.seal(&match line {
            Line::Source { number, source } => {
                format!("source {number} {}", serde_json::to_string(&source[..]).expect("it is plain text"))
            }
            Line::Piece { source, piece } => {
                let Piece { positions, .. } = piece;
                let size = positions.end - positions.start;
                format!("{} {size} {source} {}", positions.start, self.results(piece)).trim_end().into()
            }
            Line::Time(time) => format!("time {time:.0}"),
        })
    }

    /// A piece's counts, and then its finds.
    pub fn results(&self, piece: &Piece) -> String {
        let checksum_column = self.header.subject.method.checksum_column();
        let mut text = String::new();
        for (column, count) in piece.counts.iter().enumerate() {
            let _ = if Some(column) == checksum_column {
                write!(text, "{count:08x} ")
            } else {
                write!(text, "{count} ")
            };
        }
        if Some(piece.counts.len()) == checksum_column {
            let _ = write!(text, "{UNKNOWN} ");
        }
        for Find { number, num_uniques } in &piece.finds {
            let _ = write!(text, "{number}:{num_uniques} ");
        }
        text.pop();
        text
    }

    /// `None` if the line is damaged, or says what cannot be true.
    pub fn read(&self, line: &str) -> Option<Line> {
        let text = self.unseal(line)?;
        match text.split_once(' ')? {
            ("source", rest) => {
                let (number, searchers) = rest.split_once(' ')?;
                let searchers: Vec<Searcher> = serde_json::from_str(searchers).ok()?;
                Some(Line::Source { number: number.parse().ok()?, source: searchers.into() })
            }
            ("time", time) => time.parse().ok().map(Line::Time),
            _ => self.read_piece(text),
        }
    }

    fn read_piece(&self, text: &str) -> Option<Line> {
        let subject = self.header.subject;
        let mut words = text.split(' ');
        let first: u128 = words.next()?.parse().ok()?;
        let end = first.checked_add(words.next()?.parse().ok()?)?;
        let source = words.next()?.parse().ok()?;
        let count = |(column, word): (usize, &str)| {
            let radix = if Some(column) == subject.method.checksum_column() { 16 } else { 10 };
            u64::from_str_radix(word, radix).ok()
        };
        let is_known = |&(column, word): &(usize, &str)| {
            word != UNKNOWN || Some(column) != subject.method.checksum_column()
        };
        let counts = words
            .by_ref()
            .take(subject.columns())
            .enumerate()
            .filter(is_known)
            .map(count)
            .collect::<Option<_>>()?;
        let find = |word: &str| {
            let (number, num_uniques) = word.split_once(':')?;
            Some(Find { number: number.parse().ok()?, num_uniques: num_uniques.parse().ok()? })
        };
        let piece = Piece { positions: first..end, counts, finds: words.map(find).collect::<Option<_>>()? };
        subject.admits(&piece).then_some(Line::Piece { source, piece })
    }
}

/// The CRC-32 of the text, after whatever had the checksum `before`.
pub fn checksum(before: u32, text: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(before);
    hasher.update(text.as_bytes());
    hasher.finalize()
}

/// A whole line, with its checksum and its end.
pub fn sealed(before: u32, text: &str) -> String {
    format!("{text} {:08x}\n", checksum(before, text))
}

/// It allows for what an editor or Windows adds around a line.
pub fn unsealed(before: u32, line: &str) -> Option<&str> {
    let (text, written) = line.trim_start_matches('\u{feff}').trim_ascii().rsplit_once(' ')?;
    let is_hex = written.len() == 8 && written.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (is_hex && u32::from_str_radix(written, 16) == Ok(checksum(before, text))).then_some(text)
}

#[cfg(test)]
mod tests {
    use lendwatt_nice::Mode;

    use super::*;
    use crate::testing::{header, source, whole_of_base_10};

    fn lines() -> [Line; 3] {
        [
            Line::Source { number: 1, source: source("a \"host\"\nof two lines", "card") },
            Line::Piece { source: 1, piece: whole_of_base_10() },
            Line::Time("2027-01-31T12:00:00Z".parse().unwrap()),
        ]
    }

    #[test]
    fn lines_are_read_back_whatever_ends_them() {
        let format = Format::new(header(10, Mode::Detailed, "2/3"));
        let first = format!("\u{feff}{}", format.first_line().replace('\n', "\r\n"));
        assert_eq!(Format::from_first_line(&first).unwrap().header, format.header);
        for line in lines() {
            let text = format.write(&line);
            assert_eq!(text.lines().count(), 1);
            assert_eq!(format.read(&text.replace('\n', " \r\n")), Some(line));
        }
    }

    #[test]
    fn any_changed_character_shows() {
        let format = Format::new(header(10, Mode::Detailed, "2/3"));
        let changes = |text: String| {
            let change = move |at: usize, bit: u32| {
                let mut bytes = text.trim_end().as_bytes().to_vec();
                *bytes.get_mut(at)? ^= 1 << bit;
                String::from_utf8(bytes).ok()
            };
            Vec::from_iter((0..7 * 400).filter_map(|turn| change(turn / 7, turn as u32 % 7)))
        };
        for line in lines() {
            assert!(changes(format.write(&line)).iter().all(|text| format.read(text).is_none()));
        }
        for text in changes(format.first_line()) {
            assert!(matches!(Format::from_first_line(&text), Err(Trouble::Damaged)), "{text}");
        }
    }

    #[test]
    fn a_line_belongs_to_its_own_file() {
        let text = Format::new(header(10, Mode::Detailed, "2/3")).write(&lines()[1]);
        assert_eq!(Format::new(header(10, Mode::Detailed, "1/3")).read(&text), None);
    }

    #[test]
    fn a_checksum_may_be_unknown() {
        let format = Format::new(header(64, Mode::NiceOnly, "1/1"));
        let line = Line::Piece {
            source: 1,
            piece: Piece { positions: 5..7, counts: vec![9, 2], finds: Vec::new() },
        };
        assert_eq!(format.write(&line), format.seal("5 2 1 9 2 -"));
        assert_eq!(format.read(&format.write(&line)), Some(line));
    }

    #[test]
    fn a_later_version_is_not_taken_for_damage() {
        let text = header(10, Mode::Detailed, "1/1").text().replacen(" 1 ", " 2 ", 1);
        assert!(matches!(Format::from_first_line(&sealed(0, &text)), Err(Trouble::Newer)));
    }

    #[test]
    fn a_wrong_range_is_not_taken_for_a_later_version() {
        let text = header(10, Mode::Detailed, "1/1").text().replace("end 100", "end 68");
        assert!(matches!(Format::from_first_line(&sealed(0, &text)), Err(Trouble::Impossible)));
    }

    #[test]
    fn all_of_base_64_fits_in_a_gigabyte() {
        let header = header(64, Mode::NiceOnly, "1/1");
        let whole = header.assignment.clone().unwrap();
        // Every slice has about the counts of the one that upstream published.
        let counts = [11_768_560, 337_904].map(|count| count * whole.piece_size as u64);
        let counts = [&counts[..], &[u32::MAX.into()]].concat();
        let piece = Piece { positions: whole.piece(whole.pieces() - 1), counts, finds: Vec::new() };
        let longest = Format::new(header).write(&Line::Piece { source: 999, piece }).len() as u128;
        assert!(longest * whole.pieces() < 1_000_000_000, "{longest} bytes for each piece");
    }
}
