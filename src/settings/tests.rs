use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, Command, FromArgMatches};
use serde_json::json;

use crate::{Layers, Rules, Schema, Settings, SettingsError, Shared, command_line};

#[derive(clap::Args)]
struct Primes {
    #[arg(value_parser = ["twins", "all"], ignore_case = true, default_value = "all")]
    mode: String,
    #[arg(long, short, alias = "nickname", default_value = "anonymous")]
    name: String,
    #[arg(long, value_parser = lendwatt_input::intensity)]
    intensity: Option<u8>,
    #[arg(long)]
    repeat: bool,
    #[arg(long, value_parser = lendwatt_input::switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    quiet: Option<bool>,
    #[arg(long)]
    key: Option<String>,
}

struct PrimeRules;

impl Rules for PrimeRules {
    fn variable_prefix(&self) -> Option<&'static str> {
        Some("PRIMES")
    }

    fn secrets(&self) -> &'static [&'static str] {
        &["key"]
    }
}

fn schema() -> Schema {
    let program = Shared::augment_args(Command::new("lendwatt"));
    Schema::new(
        program.subcommand(Primes::augment_args(Command::new("primes"))),
        vec![("primes", &PrimeRules)],
    )
}

fn file(table: &str) -> Result<Settings, SettingsError> {
    Settings::parse(Path::new("file"), format!("[primes]\n{table}"), &schema())
}

fn merged(flags: &str, variables: &[(&str, &str)], table: &str) -> anyhow::Result<(Primes, Shared)> {
    let words = format!("lendwatt {flags}").split(' ').map(Into::into).collect();
    let matches = command_line::parse(schema().program(), words)?;
    let (command, flags) = matches.subcommand().unwrap();
    let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    let layers = Layers::new(command, flags, variable, &file(table)?)?;
    let mut options = Primes::from_arg_matches(flags)?;
    let mut shared = Shared::from_arg_matches(&matches)?;
    layers.fill_in(&mut options)?;
    layers.fill_in(&mut shared)?;
    Ok((options, shared))
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file_which_beats_the_default() {
    for layers in 0..8 {
        let [has_flag, has_variable, has_key] = [4, 2, 1].map(|bit| layers & bit != 0);
        let flags = if has_flag { "primes -n first --name flag" } else { "primes" };
        let variable = [("PRIMES_NAME", if has_variable { "\u{feff}variable\r" } else { " " })];
        let (options, _) = merged(flags, &variable, if has_key { "name = 'file'" } else { "" }).unwrap();
        let expected =
            [(has_flag, "flag"), (has_variable, "variable"), (has_key, "file"), (true, "anonymous")];
        assert_eq!(options.name, expected.iter().find(|it| it.0).unwrap().1);
        assert!(options.intensity.is_none() && !options.repeat && options.mode == "all");
    }
}

#[test]
fn switches_modes_and_shared_options_are_merged_too() {
    let table =
        "repeat = 'Yes'\nquiet = true\nmode = 'twins'\nthreads = 3\nbackend = 'CPU'\nlog-file = '~/log'";
    let (options, shared) = merged("-t 2 primes --quiet off", &[], table).unwrap();
    assert_eq!((options.repeat, options.quiet, &*options.mode), (true, Some(false), "twins"));
    assert!(shared.choice().threads == Some(2) && !shared.choice().wants_gpus());
    assert_eq!(shared.log_file, Some(std::env::home_dir().unwrap().join("log")));

    let (options, _) = merged("primes --quiet all", &[("PRIMES_REPEAT", "off")], table).unwrap();
    assert_eq!((options.repeat, options.quiet, &*options.mode), (false, Some(true), "all"));
}

#[test]
fn a_bad_variable_is_named_unless_a_flag_overrides_it() {
    let variable = [("PRIMES_INTENSITY", "0")];
    let error = merged("primes", &variable, "").err().unwrap().to_string();
    assert_eq!(error, "PRIMES_INTENSITY: it must be a percentage from 1 to 100");
    assert_eq!(merged("primes --intensity 5", &variable, "").unwrap().0.intensity, Some(5));
}

#[test]
fn a_pasted_dash_is_named() {
    for (flags, dash) in [("–n ann", "en dash"), ("—name=SECRET", "em dash"), ("--log–file x", "en dash")]
    {
        let error = merged(&format!("primes {flags}"), &[], "").err().unwrap().to_string();
        assert!(error.contains(dash) && !error.contains("SECRET"), "{error}");
    }
    assert_eq!(merged("primes -n –ann", &[], "").unwrap().0.name, "–ann");
}

#[test]
fn a_key_is_any_of_its_options_names() {
    for key in ["name", "NickName", "n", "\"--name\""] {
        assert_eq!(file(&format!("{key} = ' ann '")).unwrap().get("primes", "name"), Some("ann".to_owned()));
    }
}

#[test]
fn a_backslash_is_kept_where_toml_keeps_it() {
    for written in [r"'C:\temp\new'", r#""C:\\temp\\new""#, r#""C:\\t\u0065mp\\new""#] {
        let path = file(&format!("log-file = {written}")).unwrap().get("primes", "log-file");
        assert_eq!(path, Some(PathBuf::from(r"C:\temp\new")));
    }
}

#[test]
fn a_mistake_is_told_its_line_and_its_cure_and_is_not_quoted() {
    for (line, cure) in [
        (r#"log-file = "C:\temp\SECRET""#, "single quotes"),
        (r#"log-file = "C:\temp\new""#, "single quotes"),
        (r#"log-file = "C:\x64""#, "single quotes"),
        (r#"log-file = "C:\Users\""#, "single quotes"),
        (r#"device = ["a\b"]"#, "single quotes"),
        ("key = SECRET", "needs quotes"),
        ("key = SECRET.org:1 # pool", "needs quotes"),
        ("device = [SECRET, other]", "needs quotes"),
        ("name = 22:00-07:00", "needs quotes"),
        ("name = 22:00:00", "needs quotes"),
        ("key = “SECRET”", "curly quotes"),
        ("log–file = 'SECRET'", "en dash"),
        ("'log–file' = 'SECRET'", "en dash"),
        ("key\u{a0}= 'SECRET'", "no-break space"),
        ("```toml", "Remove this line"),
        ("data = 'SECRET'", "data cannot be set in this file"),
        ("name = ['a', 'SECRET']", "one value"),
        ("mode = 'SECRET'", "one of twins, all"),
        ("nome = 'SECRET'", "nome is not an option"),
    ] {
        let error = file(line).err().expect(line).to_string();
        assert!(
            error.contains("line 2: ") && error.contains(cure) && !error.contains("SECRET"),
            "{line}: {error}"
        );
    }
    assert!(file("n = 'a'\nname = 'b'").err().unwrap().to_string().contains("line 3: name is given twice"));
}

#[test]
fn a_pasted_example_is_told_how_to_join_the_file() {
    for (lines, cure) in [
        ("name = 'a'\r\n\r\n[primes]\r\nkey = 'SECRET'", "line 4: the heading [primes] is given twice. Move"),
        ("name = 'SECRET'\nname = 'SECRET'", "line 3: the key name is given twice. Remove"),
        ("[app]\nkey = 'SECRET'", "line 2: the heading [app] is not one of [primes]"),
    ] {
        let error = file(lines).err().expect(lines).to_string();
        assert!(error.contains(cure) && !error.contains("SECRET"), "{error}");
    }
    let error = Settings::parse(Path::new("file"), "name = 'a'".into(), &schema()).err().unwrap();
    assert_eq!(error.problem().message, "The key name needs a heading above it, one of [primes].");
}

#[test]
fn the_page_sees_values_as_they_were_understood_and_no_secret() {
    let settings =
        file("Intensity = '50%'\nrepeat = 'on'\nmode = 'Twins'\nkey = 'k'\ngpu-id = 0\nname = 7").unwrap();
    let expected = json!({ "intensity": 50, "repeat": true, "mode": "twins", "key": true, "device": ["0"], "name": "7" });
    assert_eq!(json!(settings.view()), json!({ "primes": expected }));
}

fn changed(settings: &Settings, change: serde_json::Value) -> Result<Settings, SettingsError> {
    settings.changed(&serde_json::from_value(json!({ "primes": change })).unwrap())
}

#[test]
fn a_change_keeps_the_files_own_spelling_and_says_what_differs() {
    let before = file("Nickname = 'ann' # me\n# Gentle\nintensity = 50\nrepeat = true\n").unwrap();
    let after = changed(&before, json!({ "name": r"a\t'", "intensity": null })).unwrap();
    assert_eq!(after.get("primes", "name"), Some(r"a\t'".to_owned()));
    assert!(after.text().starts_with("[primes]\n# Gentle\nNickname = ") && after.text().contains("# me"));
    assert_eq!(
        Vec::from_iter(after.table("primes").differences(before.table("primes"))),
        ["intensity", "name"]
    );

    let problem = changed(&before, json!({ "intensity": 101 })).err().unwrap().problem();
    let message = "It must be a percentage from 1 to 100.";
    assert_eq!(
        json!(problem),
        json!({ "table": "primes", "key": "intensity", "line": null, "message": message })
    );
}

#[test]
fn a_read_only_file_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let save =
        |name| changed(&Settings::read(&path, &schema()).unwrap(), json!({ "name": name })).unwrap().save();
    save("ann").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(matches!(save("bo"), Err(SettingsError::ReadOnly(_))));
    assert!(fs::read_to_string(&path).unwrap().contains("ann"));
}

#[cfg(unix)]
#[test]
fn a_data_folder_is_closed_to_others_unless_it_is_shared_and_then_its_records_are() {
    use std::os::unix::fs::PermissionsExt;
    let mode_of = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o7777;
    let root = tempfile::tempdir().unwrap();
    let [new, old, shared] = ["new/data", "old", "shared"].map(|name| root.path().join(name));
    for (folder, mode) in [(&old, 0o755), (&shared, 0o1777)] {
        fs::create_dir(folder).unwrap();
        fs::set_permissions(folder, fs::Permissions::from_mode(mode)).unwrap();
    }
    for folder in [&new, &old, &shared] {
        crate::data_folder::make_private(folder).unwrap();
    }
    assert_eq!(
        [&new, &old, &shared, &shared.join("records")].map(|it| mode_of(it)),
        [0o700, 0o700, 0o1777, 0o700]
    );
}
