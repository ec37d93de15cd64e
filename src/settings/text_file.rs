//! Small files that people write.

use std::io::{self, Read};
use std::path::Path;

/// As UTF-8, or as the UTF-16 that Notepad and PowerShell can save.
pub fn read(path: &Path, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(io::Error::other(format!("it has over {max_bytes} bytes")));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        return Err(io::Error::other("it is not valid UTF-8 or UTF-16. Save it as UTF-8"));
    }
    Ok(text.into_owned())
}
