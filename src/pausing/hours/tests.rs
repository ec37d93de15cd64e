use jiff::civil::date;
use jiff::tz::TimeZone;

use super::parse::UNCLEAR_DAYS;
use super::times::UNCLEAR;
use super::*;

#[test]
fn hours_are_read_however_they_are_typed() {
    for text in ["22:00-07:00,12:30-24:00", " 22 – 7, 12.30-0\r\n", "10PM to 7am, 12:30pm to 12am"] {
        assert_eq!(text.parse::<Hours>().unwrap().to_string(), "22:00 to 07:00, 12:30 to 00:00");
    }
    for text in ["", "22", "22-25", "9:60-10", "13pm-2", "night", "24:30-1"] {
        assert!(text.parse::<Hours>().is_err(), "{text}");
    }
}

#[test]
fn a_bare_hour_is_in_the_half_of_the_day_that_was_meant_or_is_refused() {
    for (text, read) in [
        ("1-5pm", "13:00 to 17:00"),
        ("9-5 p.m.", "09:00 to 17:00"),
        ("11:30-1pm", "11:30 to 13:00"),
        ("12-2pm", "12:00 to 14:00"),
        ("12-6am", "00:00 to 06:00"),
        ("10-6am", "22:00 to 06:00"),
        ("9am-5", "09:00 to 17:00"),
        ("8am-8", "08:00 to 20:00"),
        ("10pm-7", "22:00 to 07:00"),
        ("6pm-12", "18:00 to 00:00"),
        ("9-noon", "09:00 to 12:00"),
        ("07:00-9pm", "07:00 to 21:00"),
        ("09:00-05:00", "09:00 to 05:00"),
        ("0-6", "00:00 to 06:00"),
        ("1-5", "01:00 to 05:00"),
    ] {
        assert_eq!(text.parse::<Hours>().unwrap().to_string(), read, "{text}");
    }
    for text in ["9-5", "9:00-5:30", "10-6", "12-1", "8-8", "08:30-5:30", "22-7, 8 to 4"] {
        assert_eq!(text.parse::<Hours>(), Err(UNCLEAR), "{text}");
    }
}

#[test]
fn days_are_read_however_they_are_typed() {
    let nights_and_weekends = [
        "Mon-Fri 22:00-07:00, Sat-Sun",
        "mon–fri 22-7,sat,sun\r\n",
        "MONDAY TO FRIDAY from 10pm to 7am; Saturdays and Sundays",
        "weekdays: 22-7 and weekends",
        "22:00-07:00 on weekdays, Sat & Sun all day",
        "Mo-Fr 22.00-07.00\nSa Su",
        "Mon.-Fri. 10 p.m. - 7 a.m., Sat./Sun.,",
        "Mon, Tues, Weds, Thurs, Fri 22-7, Sat-Sun 0-24",
        "Mon-Fri, 22:00-07:00, Sat-Sun",
    ];
    for text in nights_and_weekends {
        let read = text.parse::<Hours>().map(|hours| hours.to_string());
        assert_eq!(read.as_deref(), Ok("Mon-Fri 22:00 to 07:00, Sat-Sun all day"), "{text}");
    }
    for (text, read) in [
        ("Sat-Sun, Mon-Fri 22-7", "Sat-Sun all day, Mon-Fri 22:00 to 07:00"),
        ("Mon,Wed 1-5pm", "Mon and Wed 13:00 to 17:00"),
        ("Fri-Mon", "Mon and Fri-Sun all day"),
        ("Tue 12-13, 22-7", "Tue 12:00 to 13:00, Tue 22:00 to 07:00"),
        ("Sun; 22-7", "Sun all day, 22:00 to 07:00"),
        ("Sun and Mon-Fri 22-7", "Mon-Fri and Sun 22:00 to 07:00"),
        ("every day 10pmto7am", "22:00 to 07:00"),
    ] {
        assert_eq!(text.parse::<Hours>().unwrap().to_string(), read, "{text}");
    }
}

#[test]
fn days_that_are_unclear_or_unknown_are_refused() {
    for text in ["Sun, Mon-Fri 22-7", "Mon-Wed, Fri 9am-5pm"] {
        assert_eq!(text.parse::<Hours>(), Err(UNCLEAR_DAYS), "{text}");
    }
    for text in ["Mon-", "Mon-Fry", "month", "T 22-7", "Mon 22", "22-7 Mon 1-2", "Montag", "пн-пт", ",", "&"]
    {
        assert_eq!(text.parse::<Hours>(), Err(MALFORMED), "{text}");
    }
    assert_eq!("Mon-Fri 9-5".parse::<Hours>(), Err(UNCLEAR));
    assert_eq!("Mon,".repeat(101).parse::<Hours>(), Err(InputError::TooLong(400)));
}

#[test]
fn a_period_has_its_start_and_not_its_end_and_a_night_belongs_to_its_evening() {
    let allowed = |hours: &str, day: i8| {
        let hours: Hours = hours.parse().unwrap();
        // The first was a Monday.
        Vec::from_iter((0..24).filter(|&hour| hours.contains(date(2026, 6, day).at(hour, 0, 0, 0))))
    };
    assert_eq!(allowed("22-7,12-13", 1), [0, 1, 2, 3, 4, 5, 6, 12, 22, 23]);
    assert_eq!(allowed("Mon-Fri 22-02, Sun", 1), [22, 23]);
    assert_eq!(allowed("Mon-Fri 22-02, Sun", 2), [0, 1, 22, 23]);
    assert_eq!(allowed("Mon-Fri 22-02, Sun", 6), [0, 1]);
    assert_eq!(allowed("Mon-Fri 22-02, Sun", 7).len(), 24);
}

#[test]
fn the_next_start_is_by_the_local_clock_even_as_it_changes() {
    // On 29 March 2026 it goes from 02:00 to 03:00, and on 25 October from 03:00 to 02:00.
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    for (hours, now, start) in [
        ("22-7", "2026-06-01T12:00+02", "22:00"),
        ("07:00-09:00", "2026-06-01T12:00+02", "07:00 tomorrow"),
        ("Sat-Sun", "2026-06-01T12:00+02", "00:00 on Saturday"),
        ("Mon 07:00-09:00", "2026-06-01T12:00+02", "07:00 on Monday 8 June"),
        ("07:00-09:00", "2026-03-28T12:00+01", "07:00 tomorrow"),
        ("02:30-06:00", "2026-03-29T01:00+01", "03:00"),
        ("02:15-02:45", "2026-03-29T01:00+01", "02:15 tomorrow"),
        ("Sun 02:15-02:45", "2026-03-23T12:00+01", "02:15 on Sunday 5 April"),
        ("02:15-02:45", "2026-10-25T02:50+02", "02:15"),
        ("01:00-02:30", "2026-10-25T02:40+02", "02:00"),
    ] {
        let now = ZonedDateTime::new(now.parse().unwrap(), zone.clone());
        let said = hours.parse::<Hours>().unwrap().next_start_in_words(&now);
        assert_eq!(said.as_deref(), Some(start), "{hours} at {now}");
    }
}
