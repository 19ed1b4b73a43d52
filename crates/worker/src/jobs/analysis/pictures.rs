//! What is seen in a stretch.

use rushes_media::Timeline;
use rushes_runtime::{Priority, spawn_decode_at};

use super::likeness::{are_alike, is_blank};
use super::model::Model;
use super::moments::Moments;
use super::schedule;
use super::spec::{AnalysisOutput, AnalysisSpec, Findings, Place};
use crate::control::JobControl;
use crate::decode::{Decoding, Extent, Footage, Sampler, Samples, picture_of};
use crate::error::{Error, Result};
use crate::models::{Role, SIDE_PX};
use crate::picture::{Size, Still};
use crate::storage::Take;
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Background;
/// A minute and a half of most footage.
const SAMPLES_A_STRETCH: usize = 48;
const SQUASHED: Size = Size { width: SIDE_PX as u32, height: SIDE_PX as u32 };
const JPEG_SIDE_PX: u32 = 128;

pub(super) async fn run(
    worker: &Worker,
    spec: &AnalysisSpec,
    take: &Take,
    control: &JobControl,
) -> Result<AnalysisOutput> {
    let footage = spec.keeping_index(open(worker, spec, take).await?);
    let (index, first) = (footage.index(worker, u64::MAX, PRIORITY).await?, spec.start.frame);
    let (timeline, last_end) = (index.timeline(), spec.end.map_or(u64::MAX, |it| it.frame));
    let (last_end, mut warnings) = (last_end.min(index.frames()), Vec::new());
    if index.frames() == 0 {
        return Err(Error::damaged("no picture could be decoded"));
    } else if first >= last_end {
        return Ok(AnalysisOutput {
            next: None,
            findings: Findings::Pictures(Vec::new()),
            warnings,
        });
    }
    let span = first..index.span_of(first).end.min(last_end);
    let (before, after) = (|it| index.keyframe_before(it), |it| index.keyframe_after(it));
    let mut due = schedule::samples(&timeline, span.clone(), before, after);
    let frames = Vec::from_iter(due.by_ref().take(SAMPLES_A_STRETCH));
    let end = due.next().unwrap_or(span.end);

    let sampler = Sampler::plan(worker, &footage, index.clone(), &frames, SQUASHED).await?;
    let analyse = async |model: &mut Model<'_>| {
        let (threads, suspension) = (model.threads(), control.suspension());
        let how = Decoding { threads, suspension, ..Decoding::new(SQUASHED, None, PRIORITY) };
        let Samples { stills, damage } = Box::pin(sampler.decode(&how)).await?;
        match damage {
            Some(error) if spec.has_other_copy || (first == 0 && stills.is_empty()) => {
                return Err(error);
            }
            Some(error) => warnings.push(format!("some of it was passed over, as {}", error.cause)),
            None => {}
        }
        let report =
            |frame| control.report_seconds(timeline.time_s(frame), Some(timeline.time_s(u64::MAX)));
        look_at(stills, (&frames, end), &timeline, model, report).await
    };
    let decoding_bytes = |threads| sampler.memory_bytes(threads);
    let models = &spec.idle_models;
    let moments = models
        .run((worker, control), (Role::Pictures, &spec.model), decoding_bytes, analyse)
        .await?;

    let size = Size::within(&footage.video, JPEG_SIDE_PX);
    let seconds = timeline.time_s(end) - timeline.time_s(first);
    let finish = move || moments.with_pictures(size, seconds, first == 0);
    let findings = Findings::Pictures(spawn_decode_at(PRIORITY, finish).await?);
    Ok(AnalysisOutput { next: (end < last_end).then(|| place(&timeline, end)), findings, warnings })
}

/// A RED camera's own proxy is by far the cheapest source of its pictures.
async fn open(worker: &Worker, spec: &AnalysisSpec, take: &Take) -> Result<Footage> {
    let (metadata, extent) = (&spec.input.metadata, Extent::SomeFrames);
    let video = picture_of(metadata)?;
    if video.codec == "redcode"
        && let Some(proxy) = Footage::stand_in(worker, take, video, extent).await
        && proxy.video.frames == video.frames
    {
        return Ok(proxy);
    }
    Footage::open(worker, take, metadata, extent).await
}

fn place(timeline: &Timeline, frame: u64) -> Place {
    Place { frame, time_us: timeline.times_us()[frame as usize].cast_signed() }
}

/// `stills` are of some of the `frames` of a stretch that stops before `end`.
async fn look_at(
    stills: Vec<(u64, Still)>,
    (frames, end): (&[u64], u64),
    timeline: &Timeline,
    model: &mut Model<'_>,
    report: impl Fn(u64),
) -> Result<Moments> {
    let (mut moments, mut stills) =
        (Moments::starting_at(frames[0]), stills.into_iter().peekable());
    // The last picture that the model saw, and what it made of that.
    let mut seen: Option<(Still, Vec<f32>)> = None;
    for (at, &frame) in frames.iter().enumerate() {
        let last_frame = frames.get(at + 1).map_or(end - 1, |&next| frame.midpoint(next));
        let still = stills.next_if(|it| it.0 == frame).map(|it| it.1);
        let Some(still) = still.filter(|it| !is_blank(it.rgb())) else {
            moments.skip(last_frame);
            continue;
        };
        let (_, vector) = match &mut seen {
            Some(seen) if are_alike(seen.0.rgb(), still.rgb()) => seen,
            seen => seen.insert((still.clone(), model.encode_picture(still.rgb()).await?)),
        };
        moments.add(place(timeline, frame), last_frame, vector, &still);
        report(last_frame);
    }
    Ok(moments)
}
