//! Comparing a proxy, as read back from its disk, with its source.

use std::fmt::Debug;

use rushes_media::mov::ChannelLayout;
use rushes_media::{AudioTrack, Metadata};

use super::encode::Encoded;
use super::plan::Plan;
use crate::error::{Error, ErrorKind, Result};

/// A stream that was cut between groups of pictures may lack this many at its ends.
const MOST_FRAMES_ADRIFT: f64 = 3.0;
/// A recording that stops short may lack this many before its last frame.
const MOST_LOST_B_FRAMES: f64 = 8.0;

fn mismatch(what: &str, proxy: impl Debug, source: impl Debug) -> Error {
    let remedy = "The source may be damaged: play it through, or try a newer FFmpeg";
    let cause =
        format!("the proxy was not kept, as its {what} is {proxy:?} and should be {source:?}");
    Error::new(ErrorKind::Damaged, cause, remedy)
}

fn same<T: PartialEq + Debug>(what: &str, proxy: T, source: T) -> Result<()> {
    if proxy == source { Ok(()) } else { Err(mismatch(what, proxy, source)) }
}

/// Tracks beyond those whose layout is known must have no labels.
pub(super) fn compare_layouts(
    proxy: Vec<ChannelLayout>,
    mut source: Vec<ChannelLayout>,
) -> Result<()> {
    source.resize(source.len().max(proxy.len()), ChannelLayout::default());
    same("channel layout", proxy, source)
}

/// Returns warnings of differences that the source's own vagueness may explain.
pub(super) fn compare(plan: &Plan<'_>, encoded: &Encoded, proxy: &Metadata) -> Result<Vec<String>> {
    let source = &plan.spec.input.metadata;
    let picture = proxy.video.as_ref().filter(|_| !proxy.cut_short);
    let picture = picture.ok_or_else(|| mismatch("picture", "incomplete", "whole"))?;
    let channels =
        |tracks: &[AudioTrack]| Vec::from_iter(tracks.iter().map(|track| track.channels));
    let timecode =
        |metadata: &Metadata| metadata.timecode.map(|it| it.to_string()).unwrap_or_default();
    let reel = |metadata: &Metadata| metadata.reel.clone().unwrap_or_default();
    let frames = picture.frames.unwrap_or(0);
    same("size", (picture.width, picture.height), (plan.size.width, plan.size.height))?;
    same("rotation", picture.rotation, 0)?;
    same("audio layout", channels(&proxy.audio), channels(&encoded.audio))?;
    same("timecode", timecode(proxy), timecode(source))?;
    same("reel", reel(proxy), reel(source))?;

    // AVI counts frames that were dropped in recording.
    let exact_frames =
        plan.video.frames.filter(|_| !plan.video.variable_rate && source.container != "avi");
    same("frame count", frames, exact_frames.unwrap_or(encoded.frames))?;
    if exact_frames.is_some() {
        // Where timestamps jitter, the nominal rate is a judgement that one frame can tip.
        let fps = picture.rate.map_or(0.0, |rate| rate.fps());
        let adrift = if source.is_unfinished { MOST_LOST_B_FRAMES } else { 1.0 };
        let slack = (adrift / frames as f64).max(0.01);
        let is_kept = (fps / plan.rate.fps() - 1.0).abs() <= slack;
        return is_kept.then(Vec::new).ok_or_else(|| mismatch("frame rate", fps, plan.rate.fps()));
    }

    let (proxy_s, frame_s) = (picture.duration_s.unwrap_or(0.0), 1.0 / plan.rate.fps());
    // A transport stream has no index, so FFmpeg passes over a damaged stretch and goes on. Without
    // errors, too few frames only mean pulldown or a variable rate.
    let lost = (proxy_s / frame_s - frames as f64).round();
    if source.container == "mpegts" && encoded.has_met_errors && lost > MOST_FRAMES_ADRIFT {
        let fault = format!("{lost} of its frames are missing or damaged");
        return match plan.spec.has_other_copy {
            true => Err(Error::damaged(fault)),
            false => Ok(vec![format!("{fault}, and the proxy holds the picture before them")]),
        };
    }
    // Outside MOV a duration may count frames from before the first keyframe.
    let slack_s = if plan.is_indexed() { frame_s } else { frame_s + 0.5 };
    let is_estimate = plan.video.duration_s.is_none() || source.container.starts_with("mpeg");
    match plan.video.duration_s.or(source.duration_s).filter(|s| (s - proxy_s).abs() > slack_s) {
        None => Ok(Vec::new()),
        Some(source_s) if is_estimate => Ok(vec![format!(
            "the proxy's picture lasts {proxy_s:.2} s, and the source's header suggests {source_s:.2} s"
        )]),
        Some(source_s) => Err(mismatch("length in seconds", proxy_s as f32, source_s as f32)),
    }
}
