//! Whether a laptop runs on its battery.

use std::fs;
use std::path::Path;

/// A battery may discharge under load while it is plugged in, so the adapters are asked first.
pub fn is_on_battery() -> Option<bool> {
    if is_plugged_in(Path::new("/sys/class/power_supply")) {
        return Some(false);
    }
    crate::system::is_discharging()
}

fn is_plugged_in(supplies: &Path) -> bool {
    fs::read_dir(supplies).into_iter().flatten().flatten().any(|supply| {
        let read = |name| fs::read_to_string(supply.path().join(name)).unwrap_or_default().trim().to_owned();
        // 2 is an adapter whose voltage can be set. The scope `Device` is that of a mouse or a game controller.
        matches!(read("online").as_str(), "1" | "2")
            && !matches!(read("type").as_str(), "Battery" | "UPS")
            && read("scope") != "Device"
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_adapter_that_powers_the_computer_counts_as_plugged_in() {
        for (kind, online, scope, expected) in [
            ("Mains", "1", "", true),
            ("USB", "2", "System", true),
            ("Mains", "0", "", false),
            ("USB", "1", "Device", false),
            ("Battery", "1", "", false),
        ] {
            let supplies = tempfile::tempdir().unwrap();
            let supply = supplies.path().join("supply");
            fs::create_dir(&supply).unwrap();
            for (name, value) in [("type", kind), ("online", online), ("scope", scope)] {
                fs::write(supply.join(name), format!("{value}\n")).unwrap();
            }
            assert_eq!(is_plugged_in(supplies.path()), expected, "{kind} {online} {scope}");
        }
    }
}
