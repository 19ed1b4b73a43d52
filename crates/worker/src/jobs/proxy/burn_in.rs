//! Drawing a clip's name and timecode on its proxy.

use rushes_media::Timecode;

use super::plan::Plan;
use crate::decode::Inputs;
use crate::error::Result;
use crate::ffmpeg::DRAWTEXT;
use crate::worker::Worker;

const LINES_IN_PICTURE: u32 = 18;
const LEAST_FONT_PX: u32 = 8;

/// Filters for the finished picture, each with a comma before it.
pub(super) async fn filters(
    worker: &Worker,
    plan: &Plan<'_>,
    inputs: &mut Inputs<'_>,
) -> Result<String> {
    let Some(name) = &plan.spec.burnt_in_name else { return Ok(String::new()) };
    let font_px = (plan.size.width.min(plan.size.height) / LINES_IN_PICTURE).max(LEAST_FONT_PX);
    // A monospaced letter is under two thirds as wide as it is high.
    let fitting_px = 3 * plan.size.width / (2 * name.chars().count() as u32 + 4);
    let name_px = fitting_px.clamp(LEAST_FONT_PX, font_px);
    // Peak white would dazzle in HDR.
    let colour = if plan.is_hdr() { "0xA0A0A0" } else { "white" };
    let style = format!(
        "{DRAWTEXT}:fontcolor={colour}:box=1:boxcolor=black@0.7:boxborderw={}:x=(w-tw)/2",
        font_px / 4
    );
    let name = inputs.text_file(worker, name.replace(char::is_control, " ")).await?;
    let clock = inputs.text_file(worker, clock(plan)).await?;
    Ok(format!(
        ",{style}:fontsize={name_px}:y={font_px}:expansion=none:textfile={name}\
         ,{style}:fontsize={font_px}:y=h-{}:textfile={clock}",
        2 * font_px
    ))
}

/// Text that `drawtext` expands to each frame's timecode. Its own `timecode` option counts one label
/// a frame, which is wrong where the two rates differ or frames are missing.
fn clock(plan: &Plan<'_>) -> String {
    let metadata = &plan.spec.input.metadata;
    let start = metadata.timecode.or_else(|| Timecode::new(0, metadata.clock_rate()?, false));
    let Some(start) = start else { return "%{n}".into() };
    let (fps, timecode_fps) = (start.label_fps(), start.rate().fps());
    let ratio = timecode_fps / plan.rate.fps();
    let elapsed = if plan.video.variable_rate {
        // An editor goes by the clock. Half a frame more allows for jitter.
        format!("t*{timecode_fps}+{}", ratio.min(1.0) / 2.0)
    } else if (ratio - 1.0).abs() < 0.01 {
        // Some cameras give 29.97 pictures a timecode that says 30.
        "n".into()
    } else {
        format!("n*{ratio}+1e-6")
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
