//! Times, which FCPXML gives as fractions of seconds.

use rushes_media::{Rate, Ratio};

use crate::export::source::Source;

/// Seconds as a fraction, left over the rate's own denominator as Final Cut writes them.
pub(super) fn time(frames: u64, rate: Rate) -> String {
    format!("{}/{}s", u128::from(frames) * u128::from(rate.0.denominator()), rate.0.numerator())
}

/// When a frame is shown: its file's timecode in seconds, by that timecode's own rate, and its own
/// time from there.
pub(super) fn time_of_day(source: &Source, frame: u64) -> String {
    let (Rate(clock), Rate(rate)) = (source.origin.rate(), source.rate);
    // Ticks that both rates fall on or, as the format has only 32 bits for that, the picture's.
    let [labels, frames] = [clock, rate].map(|it| u64::from(it.numerator()));
    let factor = Ratio::new(labels, frames).map_or(1, Ratio::numerator);
    let timescale = u128::from(rate.numerator().checked_mul(factor).unwrap_or(rate.numerator()));
    let ticks = |count: u64, rate: Ratio| {
        u128::from(count) * u128::from(rate.denominator()) * timescale
            / u128::from(rate.numerator())
    };
    format!("{}/{timescale}s", ticks(source.origin.frame().into(), clock) + ticks(frame, rate))
}
