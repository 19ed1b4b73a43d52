//! Dates and shifts of them, as people type them. A clock is never moved to another zone.

use std::ops::RangeInclusive;

use jiff::Span;
use jiff::civil::{Date, DateTime, Time};
use rushes_media::Created;

/// What [`Created::tag`] says of a date that was corrected.
const TAG: &str = "correction";
/// Archive film fits, and a year that has lost or gained a digit does not.
const YEARS: RangeInclusive<i16> = 1850..=2199;
const MOST_OFFSET_S: i32 = 14 * 3600;

/// None has a numbered day or month before the year, as countries differ on their order.
#[rustfmt::skip]
const DAY_FORMATS: [&str; 9] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y:%m:%d", "%Y%m%d",
    "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y",
];
const TIME_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
const REMEDY: &str = "Put the year first, as in 2024-03-09 or 2024-03-09 14:02:11+01:00";
const SHIFT_REMEDY: &str = "Give units, as in +1h, -2d, +30min, +6mo or +1y";

#[derive(Clone, Debug)]
pub(super) enum DateChange {
    /// What is `None` stays as the clip has it.
    Set {
        day: Option<Date>,
        time: Option<Time>,
        zone: Option<Zone>,
    },
    Shift(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Unknown,
    SecondsEast(i32),
}

impl DateChange {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let plain = text.to_lowercase().replace('−', "-");
        let change = match plain.starts_with(['+', '-']) {
            true => Self::shift(&plain),
            false => Self::set(&plain),
        };
        change.map_err(|fault| format!("`{text}` {fault}"))
    }

    fn shift(text: &str) -> Result<Self, String> {
        let (sign, amount) = text.split_at(1);
        let has_unit = |unit| amount.split(|it: char| !it.is_alphabetic()).any(|it| it == unit);
        if amount.contains(':') && !amount.contains(char::is_alphabetic) {
            return Err(format!(
                "may be a shift or a zone. {SHIFT_REMEDY}, or a zone, as in UTC+1"
            ));
        }
        if has_unit("m") && !has_unit("h") && !has_unit("s") {
            return Err("may be minutes or months. Write min or mo".into());
        }
        let span = format!("{sign}{}", amount.trim()).parse();
        span.map(Self::Shift).map_err(|_| format!("is not a shift of date. {SHIFT_REMEDY}"))
    }

    fn set(text: &str) -> Result<Self, String> {
        let text = Vec::from_iter(text.split([' ', ',']).filter(|it| !it.is_empty())).join(" ");
        let (clock, zone) = split_zone(&text)?;
        let mut splits = clock.match_indices([' ', 't']).map(|(at, _)| clock.split_at(at));
        let both = splits.find_map(|(day, time)| day_in(day).zip(time_in(&time[1..])));
        let (day, time) =
            both.map_or_else(|| (day_in(clock), time_in(clock)), |it| Some(it).unzip());
        if day.is_none() && time.is_none() && (!clock.is_empty() || zone.is_none()) {
            return Err(format!("{}. {REMEDY}", fault_in(clock)));
        }
        // A whole date and time is taken as it is written, and no zone is made up for it.
        Ok(Self::Set { day, time, zone: zone.or(both.map(|_| Zone::Unknown)) })
    }

    /// The new date of a clip that now has `current`.
    pub(super) fn apply(&self, current: Option<&Created>) -> Result<Created, String> {
        let known = current.and_then(|it| it.clock.parse::<DateTime>().ok());
        let own_offset_s = current.and_then(|it| it.offset_s);
        let (clock, offset_s) = match *self {
            Self::Shift(span) => {
                let clock = known.ok_or("it has no date to shift. Give it one")?;
                (clock.checked_add(span).ok(), own_offset_s)
            }
            Self::Set { day, time, zone } => {
                let day = day.or(known.map(|it| it.date()));
                let day = day.ok_or("it has no date. Give the day too")?;
                let time = time.or(known.map(|it| it.time())).unwrap_or(Time::midnight());
                let offset_s = match zone {
                    None => own_offset_s,
                    Some(Zone::Unknown) => None,
                    Some(Zone::SecondsEast(offset_s)) => Some(offset_s),
                };
                (Some(day.to_datetime(time)), offset_s)
            }
        };
        let clock = clock.filter(|it| YEARS.contains(&it.year())).ok_or_else(|| {
            let (first, last) = YEARS.into_inner();
            format!("its date would not be in the years from {first} to {last}. Check the year")
        })?;
        Ok(Created { clock: format!("{clock:.0}"), offset_s, tag: TAG.into() })
    }
}

fn day_in(text: &str) -> Option<Date> {
    let mut days = DAY_FORMATS.iter().filter_map(|format| Date::strptime(format, text).ok());
    // `202439` would pass for a run of digits too.
    let is_cut_short = text.len() < "20240309".len();
    days.find(|day| YEARS.contains(&day.year()) && !is_cut_short)
}

fn time_in(text: &str) -> Option<Time> {
    TIME_FORMATS.iter().find_map(|format| Time::strptime(format, text).ok())
}

/// Why text is no date.
fn fault_in(text: &str) -> &'static str {
    let first = text.split([' ', 't']).next().unwrap_or_default();
    let numbers = first.split(['-', '/', '.']).map(|it| it.parse().ok());
    match numbers.collect::<Option<Vec<u32>>>().as_deref() {
        Some([0..32, 0..32, _]) => "may have the day or the month first",
        Some([_, _, _]) => "is not a date and time that exists",
        _ => "is not a date",
    }
}

/// Takes `Z`, `UTC`, `UTC+1`, `+01:00`, `-0330` or `zone unknown` off the end.
fn split_zone(text: &str) -> Result<(&str, Option<Zone>), String> {
    fn without_name(text: &str) -> Option<&str> {
        ["utc", "gmt", "z"].iter().find_map(|name| text.strip_suffix(name)).map(str::trim_end)
    }
    if let Some(clock) = text.strip_suffix("zone unknown") {
        return Ok((clock.trim_end(), Some(Zone::Unknown)));
    }
    if let Some(clock) = without_name(text) {
        return Ok((clock, Some(Zone::SecondsEast(0))));
    }
    let Some((clock, offset)) = text.rfind(['+', '-']).map(|at| text.split_at(at)) else {
        return Ok((text, None));
    };
    let (named, follows_time) = (without_name(clock.trim_end()), clock.contains(':'));
    // Otherwise it is the hyphen before a day.
    if named.is_none() && !follows_time && !offset.starts_with('+') {
        return Ok((text, None));
    }
    let offset_s = seconds_east(offset)
        .ok_or("has no zone that exists. Give one from -14:00 to +14:00, as in +01:00")?;
    Ok((named.unwrap_or(clock).trim_end(), Some(Zone::SecondsEast(offset_s))))
}

fn seconds_east(offset: &str) -> Option<i32> {
    let (sign, digits) = offset.split_at(1);
    let (hours, minutes) = match digits.split_once(':') {
        Some(both) => both,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "00"),
    };
    let minutes = minutes.parse::<u8>().ok().filter(|&it| it < 60 && minutes.len() == 2)?;
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes) * 60;
    (seconds <= MOST_OFFSET_S).then_some(if sign == "-" { -seconds } else { seconds })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const OWN: &str = "2020-02-29T23:30:15+01:00";

    fn correct(own: &str, text: &str) -> Result<String, String> {
        Ok(DateChange::parse(text)?.apply(Created::parse(own, "mvhd").as_ref())?.to_string())
    }

    #[test]
    fn what_people_type_is_understood() {
        for day in
            ["2024-03-09", "2024/3/9", "2024.03.09", "20240309", "9 March 2024", "Mar 9, 2024"]
        {
            assert_eq!(correct(OWN, day).as_deref(), Ok("2024-03-09T23:30:15+01:00"), "{day}");
            assert_eq!(correct("", day).as_deref(), Ok("2024-03-09T00:00:00"), "{day}");
        }
        for (typed, expected) in [
            ("2024-03-09T14:02:11.75-0330", "2024-03-09T14:02:11-03:30"),
            ("2024-03-09 14:02Z", "2024-03-09T14:02:00Z"),
            ("2024:03:09 14:02:11", "2024-03-09T14:02:11"),
            ("9 October 2024, 2:02 pm UTC+5:30", "2024-10-09T14:02:00+05:30"),
            ("2024-03-09 12:05am -08", "2024-03-09T00:05:00-08:00"),
            ("2024-03-09 utc-5", "2024-03-09T23:30:15-05:00"),
            ("9:15", "2020-02-29T09:15:00+01:00"),
            ("UTC", "2020-02-29T23:30:15Z"),
            ("zone unknown", "2020-02-29T23:30:15"),
            ("+1h", "2020-03-01T00:30:15+01:00"),
            ("- 1h30m", "2020-02-29T22:00:15+01:00"),
            ("-2d", "2020-02-27T23:30:15+01:00"),
            ("+1y", "2021-02-28T23:30:15+01:00"),
            ("+1 month, 2 days", "2020-03-31T23:30:15+01:00"),
        ] {
            assert_eq!(correct(OWN, typed).as_deref(), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn what_is_doubtful_or_does_not_exist_is_refused_with_the_cause() {
        for (own, typed, cause) in [
            (OWN, "03/09/2024", "the day or the month first"),
            (OWN, "24-03-09", "the day or the month first"),
            (OWN, "2023-02-29", "not a date and time that exists"),
            (OWN, "2024-03-09 25:00", "not a date and time that exists"),
            (OWN, "2024-03", "not a date"),
            (OWN, "2024111", "not a date"),
            (OWN, ",", "not a date"),
            (OWN, "2024-03-09 14:02+15", "no zone that exists"),
            (OWN, "+01:00", "a shift or a zone"),
            (OWN, "+6m", "minutes or months"),
            (OWN, "+1", "not a shift"),
            (OWN, "+9000y", "Check the year"),
            ("", "+1h", "no date to shift"),
            ("", "14:02", "Give the day too"),
        ] {
            let fault = correct(own, typed).unwrap_err();
            assert!(fault.contains(cause), "{typed}: {fault}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_date_as_rushes_prints_it_reads_back_and_a_shift_can_be_reversed(
            printed in "(19|20)[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|2[0-8])T(0[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](|Z|[-+](0[1-9]|1[0-3]):(00|30|45))",
            amount in "[0-9]{1,3}(d|h|min|s|w)",
        ) {
            prop_assert_eq!(correct(OWN, &printed), Ok(printed.clone()));
            let later = correct(&printed, &format!("+{amount}")).unwrap();
            prop_assert_eq!(correct(&later, &format!("-{amount}")), Ok(printed));
        }

        #[test]
        fn any_text_gives_a_refusal_or_a_date_that_can_be_read(
            typed in "(2024|03|9|[-+:/., TZé−]|utc|pm|h|d){0,9}",
        ) {
            if let Ok(date) = correct(OWN, &typed) {
                prop_assert_eq!(Created::parse(&date, "").map(|it| it.to_string()), Some(date));
            }
        }
    }
}
