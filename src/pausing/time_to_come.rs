//! How the end of a pause is put to the user.

use jiff::civil::{Date, DateTime};

/// Such as `22:00`, `07:00 tomorrow` or `00:00 on Saturday`. Both are by the local clock.
pub fn time_to_come(moment: DateTime, today: Date) -> String {
    let format = match (moment.date() - today).get_days() {
        ..=0 => "%R",
        1 => "%R tomorrow",
        2..7 => "%R on %A",
        7.. => "%R on %A %-d %B",
    };
    moment.strftime(format).to_string()
}
