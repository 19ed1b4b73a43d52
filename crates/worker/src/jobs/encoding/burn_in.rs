//! Drawing a clip's name, timecode and the like at the edges of its picture.

use rushes_media::{Metadata, Timecode};
use serde::{Deserialize, Serialize};

use crate::decode::Inputs;
use crate::error::Result;
use crate::ffmpeg::DRAWTEXT;
use crate::picture::Size;
use crate::worker::Worker;

const LINES_IN_PICTURE: u32 = 36;
const LEAST_FONT_PX: u32 = 8;
/// With the space beside them.
const DATE_CHARS: usize = 12;
const TIMECODE_CHARS: usize = 13;

/// What is drawn on a picture. Text that is empty is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BurnInText {
    /// At the top left.
    pub name: String,
    /// At the top right.
    pub date: String,
    /// Reel, scene and take, at the bottom left.
    pub slate: String,
    /// Whether each frame's timecode is at the bottom right.
    pub has_timecode: bool,
    /// Faint, in the middle above the bottom line.
    pub watermark: String,
}

impl BurnInText {
    /// What tells it from others, unless it is just a name and timecode. Proxies on users' disks
    /// carry a digest of this, so its wording never changes.
    pub(crate) fn summary(&self) -> Option<String> {
        let Self { name, date, slate, has_timecode, watermark } = self;
        let has_name = !name.is_empty();
        let is_usual = has_name && *has_timecode && [date, slate, watermark] == [""; 3];
        (!is_usual).then(|| format!("{has_name} {has_timecode} {date}\n{slate}\n{watermark}"))
    }
}

/// The finished picture of a clip, from some frame on.
pub(crate) struct Canvas<'a> {
    pub(crate) size: Size,
    pub(crate) is_hdr: bool,
    pub(crate) metadata: &'a Metadata,
    pub(crate) first_frame: u64,
    pub(crate) first_s: f64,
}

impl Canvas<'_> {
    /// Filters that draw on it, each with a comma before it.
    pub(crate) async fn filters(
        &self,
        worker: &Worker,
        inputs: &mut Inputs<'_>,
        text: Option<&BurnInText>,
    ) -> Result<String> {
        let Some(text) = text else { return Ok(String::new()) };
        let Size { width, height } = self.size;
        let font_px = (width.min(height) / LINES_IN_PICTURE).max(LEAST_FONT_PX);
        // Peak white would dazzle in HDR.
        let colour = if self.is_hdr { "0xA0A0A0" } else { "white" };
        let margin = font_px / 2;
        let boxed =
            format!("fontcolor={colour}:box=1:boxcolor=black@0.6:boxborderw={}", margin / 2);
        let faint = format!("fontcolor={colour}@0.6:borderw=1:bordercolor=black@0.3");
        let (left, right) = (format!("x={margin}"), format!("x=w-tw-{margin}"));
        let (top, bottom) = (format!("y={margin}"), format!("y=h-th-{margin}"));

        let mut filters = String::new();
        for (words, beside_chars, style) in [
            (&text.name, DATE_CHARS * usize::from(!text.date.is_empty()), [&boxed, &left, &top]),
            (&text.date, 0, [&boxed, &right, &top]),
            (
                &text.slate,
                TIMECODE_CHARS * usize::from(text.has_timecode),
                [&boxed, &left, &bottom],
            ),
            (&text.watermark, 0, [&faint, &"x=(w-tw)/2".into(), &format!("y=h-{}", 3 * font_px)]),
        ] {
            if words.trim().is_empty() {
                continue;
            }
            // A monospaced letter is under two thirds as wide as it is high.
            let room_px = (3 * width / 2).saturating_sub((beside_chars as u32 + 2) * font_px);
            let size_px = (room_px / words.chars().count() as u32).clamp(LEAST_FONT_PX, font_px);
            let file = inputs.text_file(worker, words.replace(char::is_control, " ")).await?;
            let style = style.map(String::as_str).join(":");
            filters +=
                &format!(",{DRAWTEXT}:{style}:fontsize={size_px}:expansion=none:textfile={file}");
        }
        if text.has_timecode {
            let file = inputs.text_file(worker, clock(self)).await?;
            // By the font's size and not the text's, which would move with the digits.
            let place = format!("{right}:y=h-{}", margin + 3 * font_px / 4);
            filters += &format!(",{DRAWTEXT}:{boxed}:{place}:fontsize={font_px}:textfile={file}");
        }
        Ok(filters)
    }
}

/// Text that `drawtext` expands to each frame's timecode. Its own `timecode` option counts one label
/// a frame, which is wrong where the two rates differ or frames are missing.
fn clock(&Canvas { metadata, first_frame, first_s, .. }: &Canvas<'_>) -> String {
    let start = metadata.timecode.or_else(|| Timecode::new(0, metadata.clock_rate()?, false));
    let picture = metadata.video.as_ref().and_then(|it| Some((it.rate?, it.variable_rate)));
    let Some((start, (rate, is_variable))) = start.zip(picture) else {
        return format!("%{{eif:n+{first_frame}:d}}");
    };
    let (fps, timecode_fps) = (start.label_fps(), start.rate().fps());
    let ratio = timecode_fps / rate.fps();
    let elapsed = if is_variable {
        // An editor goes by the clock. Half a frame more allows for jitter.
        format!("(t+{first_s})*{timecode_fps}+{}", ratio.min(1.0) / 2.0)
    } else if (ratio - 1.0).abs() < 0.01 {
        // Some cameras give 29.97 pictures a timecode that says 30.
        format!("n+{first_frame}")
    } else {
        format!("(n+{first_frame})*{ratio}+1e-6")
    };

    let (skipped, separator) = if start.is_drop_frame() { (fps / 15, ';') } else { (0, ':') };
    let (short_minute, ten_minutes) = (fps * 60 - skipped, fps * 600 - 9 * skipped);
    let frame = format!("({}+floor({elapsed}))", start.frame());
    let label = format!(
        "({frame}+{skipped}*(9*floor({frame}/{ten_minutes})\
         +floor(max(0,mod({frame},{ten_minutes})-{skipped})/{short_minute})))"
    );
    let [hours, minutes, seconds, frames] = [(fps * 3600, 24), (fps * 60, 60), (fps, 60), (1, fps)]
        .map(|(labels, wrap)| format!("%{{eif:mod(floor({label}/{labels}),{wrap}):d:2}}"));
    format!("{hours}:{minutes}:{seconds}{separator}{frames}")
}
