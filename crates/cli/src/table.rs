//! Clips as text for people.

use bytesize::ByteSize;
use rushes_engine::{ClipInfo, Totals};

use crate::console::{count, printable};

pub(crate) const HEADINGS: &str =
    "STATUS      CODEC       SIZE           FPS   LENGTH  CH  TIMECODE     DATE        STARS  PATH";

/// The columns have fixed widths, so that a list of any length can be printed as it is read.
pub(crate) fn row(clip: &ClipInfo) -> String {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let size = clip.width.zip(clip.height).map(|(width, height)| match clip.rotation {
        Some(90 | 270) => format!("{height}x{width}"),
        _ => format!("{width}x{height}"),
    });
    let found = clip.marks.iter().find(|mark| Some(mark.frame) == clip.found_at);
    let drive = clip.locations.first().filter(|location| location.status == "offline");
    printable(format_args!(
        "{:11} {:11} {:11} {:>6} {:>8} {:>3}  {:12} {:11.10} {:6} {}{}{}",
        clip.status,
        or_dash(clip.codec.clone()),
        or_dash(size),
        or_dash(clip.frame_rate.as_deref().and_then(fps)),
        or_dash(clip.duration_s.map(length)),
        or_dash(clip.audio_channels.map(|channels| channels.to_string())),
        or_dash(clip.timecode.clone()),
        or_dash(clip.created.clone()),
        or_dash(clip.rating.map(|stars| "*".repeat(stars.into()))),
        clip.path,
        found.map(|it| format!("  (frame {}: {})", it.frame, it.text)).unwrap_or_default(),
        drive.map(|it| format!("  (on {})", it.volume)).unwrap_or_default(),
    ))
}

/// As in `3 clips, 1:30 long, 2.4 GB.`
pub(crate) fn sum(clips: usize, totals: Totals) -> String {
    format!(
        "{}, {} long, {}.",
        count(clips as u64, "clip", "clips"),
        length(totals.duration_ms as f64 / 1000.0),
        ByteSize(totals.size_bytes).display().si()
    )
}

fn fps(fraction: &str) -> Option<String> {
    let (frames, seconds) = fraction.split_once('/')?;
    let fps = frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?;
    Some(((fps * 1000.0).round() / 1000.0).to_string())
}

fn length(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..10 => format!("0:{seconds:04.1}"),
        whole @ ..3600 => format!("{}:{:02}", whole / 60, whole % 60),
        whole => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
    }
}
