//! Timecodes and frames of one rate, counted at another.

use rushes_media::{Rate, Timecode};

const SECOND_NS: i128 = 1_000_000_000;

/// Which way a count goes that is not whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    Nearest,
    Up,
}

/// The same moment, counted at `rate`: 01:00:00;15 at 29.97 is 01:00:00;30 at 59.94.
pub(crate) fn at_rate(timecode: Timecode, rate: Rate) -> Option<Timecode> {
    let midnight = Timecode::new(0, rate, timecode.is_drop_frame())?;
    let frames = i64::from(timecode.frame()) * i64::from(midnight.label_fps());
    Some(midnight.plus(frames.checked_div(timecode.label_fps().into())?))
}

/// How many picture frames pass while `timecode` counts one.
pub(crate) fn frames_a_label(timecode: Timecode, rate: Rate) -> f64 {
    // 24 counts 23.976 frame for frame, but a variable rate's average only keeps the same time.
    if rate.nearest_standard(0.0005).is_some() {
        rate.fps().round() / f64::from(timecode.label_fps())
    } else {
        rate.fps() / timecode.rate().fps()
    }
}

/// Frames of one rate as frames of another, rounded down, and whether that is exact.
pub(crate) fn convert(frames: u64, Rate(from): Rate, Rate(to): Rate) -> (u64, bool) {
    let above = u128::from(frames) * u128::from(to.numerator()) * u128::from(from.denominator());
    let below = u128::from(to.denominator()) * u128::from(from.numerator());
    ((above / below) as u64, above.is_multiple_of(below))
}

/// The same, rounded up.
pub(crate) fn convert_up(frames: u64, from: Rate, to: Rate) -> u64 {
    let (whole, is_exact) = convert(frames, from, to);
    whole + u64::from(!is_exact)
}

/// Frames or samples of one rate, which may be negative, as those of another.
pub(crate) fn count_at(count: i64, Rate(from): Rate, Rate(to): Rate, rounding: Rounding) -> i64 {
    let above = i128::from(count) * i128::from(to.numerator()) * i128::from(from.denominator());
    divide(above, i128::from(to.denominator()) * i128::from(from.numerator()), rounding)
}

/// The nearest number of frames or samples to a time.
pub(crate) fn count_in(time_ns: i64, Rate(rate): Rate) -> i64 {
    let above = i128::from(time_ns) * i128::from(rate.numerator());
    divide(above, SECOND_NS * i128::from(rate.denominator()), Rounding::Nearest)
}

/// How long some frames last, to the nearest.
pub(crate) fn nanoseconds(frames: u64, Rate(rate): Rate) -> i64 {
    let above = i128::from(frames) * i128::from(rate.denominator()) * SECOND_NS;
    divide(above, rate.numerator().into(), Rounding::Nearest)
}

fn divide(above: i128, below: i128, rounding: Rounding) -> i64 {
    let lift = match rounding {
        Rounding::Down => 0,
        Rounding::Nearest => below / 2,
        Rounding::Up => below - 1,
    };
    (above + lift).div_euclid(below).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
