//! The entry of Linux's desktops. The library knows only `~/.config`, and takes any entry there for one that is on.

use std::io::{self, ErrorKind};

use super::{NAME, stored};

/// How a desktop's own settings turn an entry off. The second is GNOME's, and that of its forks.
const OFF: [(&str, &str); 2] = [("Hidden", "true"), ("X-GNOME-Autostart-enabled", "false")];

pub fn is_on(_words: &[String]) -> io::Result<bool> {
    match stored::read() {
        Ok(entry) => Ok(!is_turned_off(&entry)),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(false),
        Err(why) => Err(why),
    }
}

pub fn set(words: &[String], is_wanted: bool) -> io::Result<()> {
    if is_wanted { turn_on(words) } else { turn_off() }
}

fn turn_on(words: &[String]) -> io::Result<()> {
    let command = words.join(" ");
    stored::write(&format!(
        "[Desktop Entry]\nType=Application\nName={NAME}\nExec={command}\nStartupNotify=false\nTerminal=false\n"
    ))
}

fn turn_off() -> io::Result<()> {
    match std::fs::remove_file(stored::file()?) {
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

fn is_turned_off(entry: &str) -> bool {
    let lines = entry.lines().map(str::trim);
    let main_group =
        lines.skip_while(|&line| line != "[Desktop Entry]").skip(1).take_while(|line| !line.starts_with('['));
    main_group
        .filter_map(|line| line.split_once('='))
        .any(|(key, value)| OFF.contains(&(key.trim(), value.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_of_the_main_group_turns_an_entry_off() {
        for (rest, is_off) in [
            ("", false),
            ("Hidden=true", true),
            ("Hidden = true \r\n", true),
            ("X-GNOME-Autostart-enabled=false\n", true),
            ("Hidden=false\nX-GNOME-Autostart-enabled=true", false),
            ("#Hidden=true", false),
            ("[Desktop Action Other]\nHidden=true", false),
        ] {
            let entry = format!("# A comment\n[Desktop Entry]\r\nExec=lendwatt app\n{rest}");
            assert_eq!(is_turned_off(&entry), is_off, "{rest}");
        }
    }
}
