//! Other programs: their names, and which of them are Lendwatt's own.

use std::str::FromStr;

use lendwatt_input::{InputError, label};

const ENDINGS: [&str; 2] = [".exe", ".app"];
const MAX_SHOWN_CHARS: usize = 60;
/// How the page's title begins, as a rule and once it has found a nice number.
const PAGE_TITLES: [&str; 2] = ["Lendwatt", "★ Nice number found:"];

/// Without its folder, its `.exe` or its capitals, so that it is the same however it was typed or started.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgramName(String);

impl ProgramName {
    pub fn of(path: &str) -> Self {
        let path = path.trim().trim_matches(['"', '\'']).trim_end_matches(['/', '\\']);
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim().to_lowercase();
        let bare = ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
        Self(bare.unwrap_or(&name).into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A program chooses its own name, which must not be able to steer a terminal.
    pub fn shown(&self) -> String {
        let name = String::from_iter(self.0.chars().take(MAX_SHOWN_CHARS));
        label(&name).unwrap_or_else(|_| "a program".into())
    }
}

/// A stray comma in a list gives an empty one.
impl FromStr for ProgramName {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let name = match label(text) {
            Ok(_) | Err(InputError::Empty) => Self::of(text),
            Err(why) => return Err(why),
        };
        // These would match no program, and so quietly never pause.
        if text.contains(';') || text.trim().to_lowercase().contains(".exe ") {
            return Err(InputError::Expected("names with commas between them, such as blender, obs64.exe"));
        }
        if name.0.contains(['*', '?']) {
            return Err(InputError::Expected("whole names with no * or ?, such as blender, obs64.exe"));
        }
        Ok(name)
    }
}

pub struct Process {
    pub id: u32,
    pub parent: Option<u32>,
    pub name: ProgramName,
}

impl Process {
    /// This process, or one that it has started: a worker, or one of the page's tools.
    pub fn is_own(&self) -> bool {
        let own = std::process::id();
        self.id == own || self.parent == Some(own) && self.name == own_name()
    }
}

/// The app may also start a browser, which is not its own.
fn own_name() -> ProgramName {
    crate::system::process(std::process::id()).map_or_else(|| ProgramName::of("lendwatt"), |own| own.name)
}

/// A browser adds its own name to the title of its page.
#[cfg_attr(target_os = "macos", allow(dead_code, reason = "macOS keeps other programs' titles private"))]
pub fn is_own_page(window_title: &str) -> bool {
    let mut rests = PAGE_TITLES.iter().filter_map(|start| window_title.strip_prefix(start));
    rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_same_however_it_is_typed() {
        for text in
            ["blender", " Blender.EXE\r\n", r#""C:\Program Files\blender.exe""#, "/Applications/Blender.app/"]
        {
            assert_eq!(text.parse::<ProgramName>().unwrap().as_str(), "blender", "{text}");
        }
        assert_eq!("a\u{1b}b".parse::<ProgramName>(), Err(InputError::ControlCharacter));
        assert_eq!(ProgramName::of("a\u{1b}[2J").shown(), "a program");
    }

    #[test]
    fn what_could_match_no_program_is_refused() {
        for (text, cure) in [
            ("cs2; obs64", "commas"),
            ("cs2.EXE obs64.exe", "commas"),
            ("*.exe", "whole"),
            ("obs??", "whole"),
        ] {
            assert!(text.parse::<ProgramName>().unwrap_err().to_string().contains(cure), "{text}");
        }
        assert_eq!(r"\\?\C:\Games\My Game.exe ".parse::<ProgramName>().unwrap().as_str(), "my game");
    }

    #[test]
    fn the_page_is_known_by_its_title() {
        let own = ["Lendwatt", "Lendwatt — Mozilla Firefox", "★ Nice number found: 69 - Chromium"];
        assert!(own.into_iter().all(is_own_page));
        assert!(!["", "Lendwatts", "A film about Lendwatt"].into_iter().any(is_own_page));
    }

    #[test]
    fn a_worker_is_ours_and_a_browser_that_the_app_started_is_not() {
        let own = std::process::id();
        let is_own = |parent, name| Process { id: own + 1, parent: Some(parent), name }.is_own();
        assert!(is_own(own, own_name()));
        assert!(!is_own(own, ProgramName::of("firefox")));
        assert!(!is_own(own + 2, own_name()));
    }
}
