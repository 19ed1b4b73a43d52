//! Timecodes and shifts of them, as people type them. Each means something only at a clip's rate.

use rushes_media::{Metadata, Rate, Timecode};

const SEPARATORS: [char; 4] = [':', ';', '.', ','];
const LABEL_REMEDY: &str = "Give hours, minutes, seconds and frames, as in 01:00:00:00";
const SHIFT_REMEDY: &str = "Give frames or a duration, as in +12, -1h, +2s12f or +00:00:02:12";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimecodeChange {
    Set {
        label: [u32; 4],
        /// Unless the text leaves it to the clip.
        is_drop_frame: Option<bool>,
    },
    Shift {
        sign: i64,
        seconds: u32,
        frames: u32,
        /// Whether the frames are a label's, and so fewer than a second has.
        is_label: bool,
    },
}

impl TimecodeChange {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let shift = |sign, amount: &str| {
            Self::shift(sign, amount.trim())
                .ok_or_else(|| format!("`{text}` is not a shift of timecode. {SHIFT_REMEDY}"))
        };
        match (lower.strip_prefix('+'), lower.strip_prefix(['-', '−'])) {
            (Some(amount), _) => shift(1, amount),
            (_, Some(amount)) => shift(-1, amount),
            _ => Self::set(&lower).map_err(|fault| format!("`{text}` {fault}")),
        }
    }

    fn set(text: &str) -> Result<Self, String> {
        let (text, named) = match (text.strip_suffix("ndf"), text.strip_suffix("df")) {
            (Some(rest), _) => (rest.trim(), Some(false)),
            (_, Some(rest)) => (rest.trim(), Some(true)),
            _ => (text, None),
        };
        let is_run = text.len() == 8 && text.is_ascii() && !text.contains(SEPARATORS);
        let fields = match is_run {
            true => [0, 2, 4, 6].iter().map(|&at| number(&text[at..at + 2])).collect(),
            false => fields_of(text),
        };
        let fault = match (fields.as_deref(), text.contains(';')) {
            (Some([_, _, _]), _) => "may lack its hours or its frames",
            (Some([_, _, _, _]), _) if has_fraction(text) => {
                "may end in frames or in a fraction of a second"
            }
            (Some([_, _, _, _]), true) if named == Some(false) => {
                return Err("is both drop-frame and not. Use colons with NDF".into());
            }
            (Some(&[hours @ 0..24, minutes @ 0..60, seconds @ 0..60, frames]), has_semicolon) => {
                let is_drop_frame = named.or(has_semicolon.then_some(true));
                return Ok(Self::Set { label: [hours, minutes, seconds, frames], is_drop_frame });
            }
            (Some([_, _, _, _]), _) => {
                return Err("is not a time of day. Give one before 24:00:00:00".into());
            }
            _ => "is not a timecode",
        };
        Err(format!("{fault}. {LABEL_REMEDY}, or start with + or - to shift it"))
    }

    fn shift(sign: i64, amount: &str) -> Option<Self> {
        let (seconds, frames, is_label) = match fields_of(amount).as_deref() {
            Some(&[frames]) => (0, frames, false),
            Some(&[hours @ 0..24, minutes @ 0..60, seconds @ 0..60, frames])
                if !has_fraction(amount) =>
            {
                (hours * 3600 + minutes * 60 + seconds, frames, true)
            }
            _ => seconds_and_frames(amount).map(|(seconds, frames)| (seconds, frames, false))?,
        };
        Some(Self::Shift { sign, seconds, frames, is_label })
    }

    /// The new timecode of a clip that now has `current`.
    pub(super) fn apply(
        self,
        header: &Metadata,
        current: Option<Timecode>,
    ) -> Result<Timecode, String> {
        match self {
            Self::Set { label, is_drop_frame } => labelled(header, label, is_drop_frame),
            Self::Shift { sign, seconds, frames, is_label } => {
                let start = current.ok_or("it has no timecode to shift. Give it one")?;
                if is_label {
                    check_frames(frames, start)?;
                }
                Ok(start.plus(sign * (frames_in(seconds, start) + i64::from(frames))))
            }
        }
    }
}

/// Digits alone, where `str::parse` would take a sign too.
fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn fields_of(text: &str) -> Option<Vec<u32>> {
    text.split(SEPARATORS).map(number).collect()
}

/// Players and subtitles write `01:00:00.50` for half a second. A keypad gives `01.00.00.12`.
fn has_fraction(text: &str) -> bool {
    text.contains(':') && text.contains(['.', ','])
}

/// Reads numbers that each have a unit, as in `1h 30m` and `2s12f`.
fn seconds_and_frames(mut text: &str) -> Option<(u32, u32)> {
    fn split_run(text: &str, is_in_run: fn(char) -> bool) -> (&str, &str) {
        let (run, rest) = text.split_at(text.find(|it| !is_in_run(it)).unwrap_or(text.len()));
        (run, rest.trim_start())
    }
    let (mut seconds, mut frames) = (0u32, 0u32);
    loop {
        let (digits, rest) = split_run(text, |it| it.is_ascii_digit());
        let (unit, rest) = split_run(rest, |it| it.is_ascii_alphabetic());
        let (total, each) = match unit {
            "h" | "hr" | "hrs" | "hour" | "hours" => (&mut seconds, 3600),
            "m" | "min" | "mins" | "minute" | "minutes" => (&mut seconds, 60),
            "s" | "sec" | "secs" | "second" | "seconds" => (&mut seconds, 1),
            "f" | "fr" | "frame" | "frames" => (&mut frames, 1),
            _ => return None,
        };
        *total = total.checked_add(number(digits)?.checked_mul(each)?)?;
        if rest.is_empty() {
            return Some((seconds, frames));
        }
        text = rest;
    }
}

/// The frames in so many seconds of a timecode. They do not depend on where it starts, so clips that
/// were in step stay in step, though a drop-frame label may then end two frames off.
fn frames_in(seconds: u32, timecode: Timecode) -> i64 {
    let (seconds, fps) = (i64::from(seconds), i64::from(timecode.label_fps()));
    let short_minutes = if timecode.is_drop_frame() { seconds / 60 - seconds / 600 } else { 0 };
    seconds * fps - short_minutes * (fps / 15)
}

fn check_frames(frames: u32, timecode: Timecode) -> Result<(), String> {
    let (fps, rate) = (timecode.label_fps(), timecode.rate().label());
    match frames < fps {
        true => Ok(()),
        false => Err(format!(
            "its timecode counts at {rate} fps, where a second has no frame {frames}. Give one below {fps}"
        )),
    }
}

/// A label at the rate of the header's timecode or, without one, of the picture.
fn labelled(
    header: &Metadata,
    label: [u32; 4],
    is_drop_frame: Option<bool>,
) -> Result<Timecode, String> {
    // The viewer counts a clip with sound alone at 25.
    let is_sound = header.video.is_none() && !header.audio.is_empty();
    let picture_rate = if is_sound { Rate::new(25, 1) } else { header.clock_rate() };
    let rate = header.timecode.map(Timecode::rate).or(picture_rate);
    let was_drop_frame = header.timecode.is_some_and(Timecode::is_drop_frame);
    let is_drop_frame = is_drop_frame.unwrap_or(was_drop_frame);
    let midnight = rate.and_then(|rate| Timecode::new(0, rate, is_drop_frame)).ok_or(
        "its frame rate is not known, so no timecode can count its frames. Scan it again when it can be read",
    )?;
    let (rate, [hours, minutes, seconds, frames]) = (midnight.rate(), label);
    // Some cameras give 29.97 pictures a timecode that says 30.
    let runs_slow = picture_rate.into_iter().chain([rate]).any(|it| it.fps().fract() != 0.0);
    if is_drop_frame && !(midnight.is_drop_frame() && (runs_slow || was_drop_frame)) {
        return Err(format!(
            "its timecode counts at {} fps, which has no drop-frame. Write it with colons",
            rate.label()
        ));
    }
    check_frames(frames, midnight)?;
    let skipped = midnight.label_fps() / 15;
    if is_drop_frame && minutes % 10 > 0 && seconds == 0 && frames < skipped {
        let second = format!("{hours:02}:{minutes:02}:00");
        return Err(format!(
            "drop-frame timecode skips {second};{frames:02}. Give {second};{skipped:02}, which is next"
        ));
    }
    Ok(midnight
        .plus(frames_in(hours * 3600 + minutes * 60 + seconds, midnight) + i64::from(frames)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rushes_media::Video;

    use super::*;

    const NTSC: (u64, u64) = (30_000, 1001);

    fn header((frames, seconds): (u64, u64), timecode: &str) -> Metadata {
        let (mut header, mut video) = (Metadata::default(), Video::default());
        video.rate = Rate::new(frames, seconds);
        header.timecode = Timecode::parse(timecode, video.rate.unwrap());
        header.video = Some(video);
        header
    }

    fn correct(header: &Metadata, text: &str) -> Result<Timecode, String> {
        TimecodeChange::parse(text)?.apply(header, header.timecode)
    }

    #[test]
    fn what_people_type_is_understood() {
        for (rate, own, typed, expected) in [
            ((25, 1), "", "1:2:3:4", "01:02:03:04"),
            ((25, 1), "", "01020304", "01:02:03:04"),
            ((25, 1), "", "01.02.03.04", "01:02:03:04"),
            (NTSC, "", "01:00:00:00", "01:00:00:00"),
            (NTSC, "", "01;00;00;00", "01:00:00;00"),
            (NTSC, "05:00:00;00", "01:00:00:00", "01:00:00;00"),
            (NTSC, "05:00:00;00", "01:01:00:00 NDF", "01:01:00:00"),
            (NTSC, "05:00:00:00", "01:00:00:00df", "01:00:00;00"),
            ((25, 1), "23:59:59:20", "+10", "00:00:00:05"),
            ((25, 1), "00:30:00:00", "-1h", "23:30:00:00"),
            ((25, 1), "01:00:00:00", "+ 1h 30min 2s100f", "02:30:06:00"),
            ((24_000, 1001), "01:00:00:00", "−00:00:01:01", "00:59:58:23"),
            (NTSC, "00:00:59;29", "+1f", "00:01:00;02"),
            (NTSC, "10:07:31;12", "+1h", "11:07:31;12"),
            (NTSC, "10:07:31;12", "-60s", "10:06:31;12"),
        ] {
            let found = correct(&header(rate, own), typed).map(|it| it.to_string());
            assert_eq!(found.as_deref(), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn what_is_doubtful_or_does_not_exist_is_refused_with_the_cause() {
        for (rate, own, typed, cause) in [
            ((25, 1), "", "01:00:00", "its hours or its frames"),
            ((25, 1), "", "01:00:00.12", "a fraction of a second"),
            ((25, 1), "", "24:00:00:00", "not a time of day"),
            ((25, 1), "", "120", "not a timecode"),
            ((25, 1), "", "01:00:00:25", "25 fps, where a second has no frame 25"),
            ((25, 1), "", "01:00:00;00", "25 fps, which has no drop-frame"),
            ((30, 1), "", "01:00:00;00", "30 fps, which has no drop-frame"),
            ((24_000, 1001), "", "01:00:00;00", "23.976 fps, which has no drop-frame"),
            (NTSC, "", "01:00:00;00 ndf", "both drop-frame and not"),
            (NTSC, "05:00:00;00", "01:01:00:01", "skips 01:01:00;01. Give 01:01:00;02"),
            ((60_000, 1001), "", "01:01:00;03", "Give 01:01:00;04"),
            ((25, 1), "", "+1h", "no timecode to shift"),
            ((25, 1), "01:00:00:00", "+1:30", "not a shift"),
            ((25, 1), "01:00:00:00", "+1.5s", "not a shift"),
            ((25, 1), "01:00:00:00", "+9999999h", "not a shift"),
            ((25, 1), "01:00:00:00", "+00:00:00:29", "no frame 29"),
        ] {
            let fault = correct(&header(rate, own), typed).unwrap_err();
            assert!(fault.contains(cause), "{typed}: {fault}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_label_is_the_shift_from_midnight_and_its_opposite_leads_back(
            (rate, midnight) in prop::sample::select(vec![
                ((25, 1), "0:0:0:0"), ((24_000, 1001), "0:0:0:0"), (NTSC, "0:0:0:0"),
                (NTSC, "0:0:0;0"), ((60_000, 1001), "0:0:0;0"),
            ]),
            frame in 0..6_000_000i64,
        ) {
            let start = header(rate, midnight);
            let wanted = start.timecode.unwrap().plus(frame);
            let label = wanted.to_string();
            for typed in [label.replace(';', ":"), format!("+{label}"), format!("+{frame}"), label.clone()] {
                prop_assert_eq!(correct(&start, &typed), Ok(wanted));
            }
            prop_assert_eq!(correct(&header(rate, &label), &format!("-{label}")).ok(), start.timecode);
        }

        #[test]
        fn a_label_that_is_taken_reads_back_as_it_was_typed(
            typed in "(0[0-9]|2[3-4]):(0[0-1]|59|60):(00|59)[:;](0[0-2]|29|30)",
        ) {
            let read_back = Timecode::parse(&typed, Rate::new(NTSC.0, NTSC.1).unwrap());
            let existing = read_back.filter(|it| it.to_string() == typed);
            prop_assert_eq!(correct(&header(NTSC, ""), &typed).ok(), existing);
        }
    }
}
