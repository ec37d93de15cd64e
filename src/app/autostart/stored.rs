//! The entry as the system keeps it. The library cannot read one, or change a part.

use std::io;

use super::{AT_LOGIN, NAME};

/// What stands before the program, before each later word, and after each word.
pub struct Syntax {
    start: &'static str,
    before_word: &'static str,
    after_word: &'static str,
}

pub const DESKTOP_ENTRY: Syntax = Syntax { start: "\nExec=", before_word: " ", after_word: "" };
pub const COMMAND_LINE: Syntax = Syntax { start: "", before_word: " ", after_word: "" };
pub const PROPERTY_LIST: Syntax = Syntax {
    start: "<key>ProgramArguments</key>\n  <array><string>",
    before_word: "<string>",
    after_word: "</string>",
};

pub const SYNTAX: Syntax = if cfg!(windows) {
    COMMAND_LINE
} else if cfg!(target_os = "macos") {
    PROPERTY_LIST
} else {
    DESKTOP_ENTRY
};

impl Syntax {
    pub fn join(&self, words: &[String]) -> String {
        words.join(&format!("{}{}", self.after_word, self.before_word)) + self.after_word
    }

    /// Replaces the words that start the app, and keeps its options and whatever the user or the desktop has added.
    pub fn with_start(&self, entry: &str, words: &[String]) -> Option<String> {
        let (heading, command) = entry.split_once(self.start)?;
        let options = &command[command.find(&format!("{}{AT_LOGIN}", self.before_word))?..];
        Some(format!("{heading}{}{}{options}", self.start, self.join(words)))
    }
}

cfg_select! {
    windows => {
        const RUN_KEY: &str = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Run";

        pub fn read() -> io::Result<String> {
            Ok(windows_registry::CURRENT_USER.open(RUN_KEY)?.get_string(NAME)?)
        }

        pub fn write(entry: &str) -> io::Result<()> {
            Ok(windows_registry::CURRENT_USER.create(RUN_KEY)?.set_string(NAME, entry)?)
        }
    }
    _ => {
        pub fn file() -> io::Result<std::path::PathBuf> {
            let folders = directories::BaseDirs::new().ok_or(io::ErrorKind::NotFound)?;
            Ok(if cfg!(target_os = "macos") {
                folders.home_dir().join(format!("Library/LaunchAgents/{NAME}.plist"))
            } else {
                folders.config_dir().join(format!("autostart/{NAME}.desktop"))
            })
        }

        pub fn read() -> io::Result<String> {
            std::fs::read_to_string(file()?)
        }

        pub fn write(entry: &str) -> io::Result<()> {
            let file = file()?;
            std::fs::create_dir_all(file.parent().expect("it is in a folder"))?;
            std::fs::write(file, entry)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_program_changes_in_each_system_s_entry() {
        let list = |program| {
            format!(
                "<array></array>\n  <key>ProgramArguments</key>\n  <array><string>{program}</string><string>app</string>\
                 <string>--at-login</string><string>--data</string><string>/d</string></array>"
            )
        };
        let desktop =
            |program| format!("[Desktop Entry]\nExec={program} app --at-login --config \"/c\"\nHidden=true");
        for (syntax, old, new) in [
            (PROPERTY_LIST, list("/old"), list("new")),
            (DESKTOP_ENTRY, desktop("\"/an old\""), desktop("new")),
            (COMMAND_LINE, r#""C:\Lendwatt App.exe" --at-login"#.into(), "new app --at-login".into()),
        ] {
            assert_eq!(syntax.with_start(&old, &["new".into(), "app".into()]), Some(new));
        }
        assert_eq!(DESKTOP_ENTRY.with_start("[Desktop Entry]\nExec=my-script", &["new".into()]), None);
    }
}
