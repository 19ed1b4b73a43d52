//! Values as people type them. Each names a span, so `date:2024-03` is the whole of March and
//! `date:>2024-03` starts in April.

use std::ops::Range;

use super::entry::Measure;

/// Classes of resolution, each with the least [`Measure::Resolution`] that is in it.
pub(super) const RESOLUTIONS: [(&str, f64); 9] = [
    ("SD", 0.0),
    ("720p", 1280.0),
    ("1080p", 1920.0),
    ("2K", 2048.0),
    ("4K", 3840.0),
    ("5K", 5120.0),
    ("6K", 5760.0),
    ("8K", 7680.0),
    ("12K", 11_520.0),
];

/// The span that `text` names, or an example of what would have been understood.
pub(super) fn span(measure: Measure, text: &str) -> Result<(Measure, Range<f64>), &'static str> {
    let whole = |value: f64| value..value + 1.0;
    let span = match measure {
        Measure::Resolution | Measure::ExactSize => match text.split_once(['x', '×']) {
            Some((width, height)) => {
                let sides = number(width).zip(number(height)).ok_or("res:1920x1080")?;
                let size = Measure::exact_size(sides.0.max(sides.1), sides.0.min(sides.1));
                return Ok((Measure::ExactSize, whole(size)));
            }
            None => resolution(text).ok_or("res:>=4k, res:1080p or res:1920x1080"),
        },
        Measure::Fps => fps(text).map(fps_span).ok_or("fps:25 or fps:>50"),
        Measure::Duration => {
            seconds(text).map(|s| s - 0.001..s + 0.001).ok_or("duration:>10s or duration:1:30..5m")
        }
        Measure::Size => {
            let bytes = text.parse::<bytesize::ByteSize>().map_err(|_| "size:>2GB");
            bytes.map(|bytes| whole(bytes.0 as f64))
        }
        Measure::Created => date(text).ok_or("date:2024-03 or date:>=2024-03-09, the year first"),
        Measure::VerifiedOn => date(text).ok_or("verified:no, verified:>=2 or verified:<2024-03"),
        _ => text.parse::<u32>().map(|count| whole(count.into())).map_err(|_| "a whole number"),
    };
    Ok((measure, span?))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

fn resolution(text: &str) -> Option<Range<f64>> {
    let width = match text {
        "sd" => 0.0,
        "hd" => return Some(1280.0..2048.0),
        "fhd" | "fullhd" => 1920.0,
        "uhd" => 3840.0,
        _ => match text.strip_suffix('k') {
            Some(thousands) => number(thousands)? * 1024.0,
            None => match number(text.trim_end_matches(['p', 'i']))? {
                width @ (1280.0 | 1920.0 | 2048.0 | 3840.0 | 4096.0 | 7680.0) => width,
                lines => lines * 16.0 / 9.0,
            },
        },
    };
    let class = resolution_class(width);
    Some(RESOLUTIONS[class].1..RESOLUTIONS.get(class + 1).map_or(f64::INFINITY, |next| next.1))
}

pub(super) fn resolution_class(resolution: f64) -> usize {
    RESOLUTIONS[1..].partition_point(|&(_, least)| least <= resolution)
}

/// Wide enough for 23.98 to find 23.976, and too narrow for 24 to.
pub(super) fn fps_span(fps: f64) -> Range<f64> {
    fps - 0.011..fps + 0.011
}

fn fps(text: &str) -> Option<f64> {
    let text = text.trim_end_matches("fps").trim_end_matches('p');
    match text.split_once('/') {
        Some((frames, seconds)) => {
            Some(number(frames)? / number(seconds)?).filter(|fps| fps.is_finite())
        }
        None => number(text),
    }
}

fn seconds(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit_s = match unit {
        "" | "s" | "sec" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return None,
    };
    digits.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + number(part)? * unit_s))
}

fn date(text: &str) -> Option<Range<f64>> {
    let parts: Vec<&str> = if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()) {
        vec![&text[..4], &text[4..6], &text[6..]]
    } else {
        text.trim_end_matches(['-', '/', '.']).split(['-', '/', '.']).collect()
    };
    // 01/02/2024 could be January or February, so only the year may come first.
    if parts[0].len() != 4 || parts.len() > 3 {
        return None;
    }
    let (mut start, mut step) = (0.0, 1e12);
    for (part, most) in parts.into_iter().zip([9999, 12, 31]) {
        step /= 100.0;
        start += f64::from(part.parse::<u16>().ok().filter(|n| (1..=most).contains(n))?) * step;
    }
    Some(start..start + step)
}
