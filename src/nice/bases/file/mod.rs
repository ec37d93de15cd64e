//! Part files: their lines, and reading, writing and finding them. `docs/bases.md` defines the format.

mod failure;
mod folders;
mod format;
mod part_file;
mod reader;
mod source;
mod writer;

pub use failure::Failure;
pub use folders::{AscendingRun, Collection, Survey};
pub use format::{Format, Header, Line};
pub use part_file::{Contents, PartFile, Remaining, Unfinished};
pub use source::{Searcher, Source, this_host};
pub use writer::FileWriter;

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub why: Trouble,
}

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("its first line is damaged. Restore the file, or move it away and search its part again")]
    Damaged,
    #[error("it is from a newer Lendwatt. Use that release")]
    Newer,
    #[error("its first line has a range, a mode or a part that its search cannot have. Move it away")]
    Impossible,
    #[error("it is a file, and a folder is needed")]
    NotAFolder,
    #[error("it holds another search than its name says. Move it away")]
    Misnamed,
    #[error(
        "it cannot be written, and the part is not done: {0}. Give --out a folder that can be, with a copy of what was begun"
    )]
    Unwritable(io::Error),
    #[error("another process changed it meanwhile. Run this again")]
    Changed,
}

pub(crate) fn make_folder(folder: &Path) -> Result<(), FileError> {
    if folder.is_file() {
        return Err(in_file(folder)(Trouble::NotAFolder));
    }
    std::fs::create_dir_all(folder).map_err(in_file(folder))
}

/// For `map_err`.
pub(crate) fn in_file<T: Into<Trouble>>(path: &Path) -> impl FnOnce(T) -> FileError {
    move |why| FileError { path: path.to_owned(), why: why.into() }
}
