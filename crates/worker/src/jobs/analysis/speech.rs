//! What is said in a stretch.

use std::sync::Arc;

use rushes_media::Timeline;
use rushes_runtime::Priority;

use super::model::Model;
use super::spec::{AnalysisOutput, AnalysisSpec, Findings, Place, SpokenWord};
use crate::control::JobControl;
use crate::decode::{
    Extent, Footage, FrameIndex, Inputs, SoundFiles, Sounding, Tracks, picture_of,
};
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::FFMPEG_BASE_BYTES;
use crate::models::{HeardWord, MOST_CHANNELS, Role, SAMPLE_RATE_HZ, WINDOW_S};
use crate::storage::Take;
use crate::worker::Worker;

const PRIORITY: Priority = Priority::Background;
const WINDOW_SAMPLES: usize = WINDOW_S * SAMPLE_RATE_HZ;
/// With more channels than `FEW_CHANNELS`, it has half as many.
const WINDOWS_A_STRETCH: usize = 4;
const FEW_CHANNELS: usize = 16;
/// Less than this of a clip before or after its synced sound is not listened to.
const LEAST_OWN_SOUND_US: i64 = 500_000;

fn micros(samples: usize) -> i64 {
    (samples as u64 * 1_000_000 / SAMPLE_RATE_HZ as u64).cast_signed()
}

/// What has been heard of a stretch.
#[derive(Default)]
struct Hearing {
    words: Vec<SpokenWord>,
    foreign: Option<String>,
    /// Of each channel.
    samples: usize,
}

pub(super) async fn run(
    worker: &Worker,
    spec: &AnalysisSpec,
    take: &Take,
    control: &JobControl,
) -> Result<AnalysisOutput> {
    let (own, index) = open(worker, spec, take).await?;
    let (timeline, frame) = (index.timeline(), spec.start.frame);
    let time_us = |frame: u64| (timeline.time_s(frame) * 1e6).round() as i64;
    let start_us = spec.start.time_us.max(time_us(frame));

    // One FFmpeg gives the sound of one file, for as long as its clock runs on.
    let join = Some(index.span_of(frame).end).filter(|&end| frame < end && end < index.frames());
    let join = join.map(|frame| Place { frame, time_us: time_us(frame) });
    let (sounding, change_us) = choose_sound(worker, spec, own, start_us).await?;
    let change = change_us.map(|time_us| Place { frame: timeline.frame_showing(time_us), time_us });
    let join = join.into_iter().chain(change).min_by_key(|it| it.time_us);
    let after_join = join.filter(|join| spec.end.is_none_or(|end| join.frame < end.frame));
    if sounding.channels() == 0 {
        let findings = Findings::Speech { words: Vec::new(), foreign: None };
        return Ok(AnalysisOutput { next: after_join, findings, warnings: Vec::new() });
    }
    let (tracks, warnings) = tracks_of(worker, &sounding).await?;
    let end = spec.end.filter(|end| join.is_none_or(|join| end.frame < join.frame)).or(join);
    let left = end.map(|end| (end.time_us - start_us).max(0) as usize * SAMPLE_RATE_HZ / 1_000_000);
    let most =
        WINDOW_SAMPLES * WINDOWS_A_STRETCH / if tracks.channels > FEW_CHANNELS { 2 } else { 1 };
    let count = left.unwrap_or(most).min(most);

    let analyse = async |model: &mut Model<'_>| {
        let inputs = match &sounding {
            Sounding::Files(files) => Inputs::of_sound(files, &tracks.tracks, start_us)?,
            Sounding::Synced(_, sound) => {
                let end_us = (start_us + micros(count + 1)).min(time_us(index.frames()));
                Inputs::of_synced_sound(sound, &tracks.tracks, start_us..end_us.max(start_us))?
            }
            Sounding::Footage(footage) => {
                let cue = footage.sound_cue(&index, frame, start_us - time_us(frame));
                footage.sound_inputs(worker, &tracks.tracks, &cue).await?
            }
        };
        let pcm = tracks.samples(worker, inputs, count, control.suspension()).await?;
        let is_last = pcm.len() < count * tracks.channels || left == Some(count);
        let report = |us| control.report_seconds(us as f64 / 1e6, spec.input.metadata.duration_s);
        let clock = (start_us, &timeline);
        Ok((listen(&pcm, tracks.channels, is_last, clock, model, report).await?, is_last))
    };
    let decoding_bytes = |_| 2 * FFMPEG_BASE_BYTES + (2 * count * tracks.channels) as u64;
    let (Hearing { words, foreign, samples }, is_last) = spec
        .idle_models
        .run((worker, control), (Role::Speech, &spec.model), decoding_bytes, analyse)
        .await?;

    let next = match is_last {
        true => after_join,
        false => {
            let time_us = start_us + micros(samples);
            Some(Place { frame: timeline.frame_showing(time_us), time_us })
        }
    };
    Ok(AnalysisOutput { next, findings: Findings::Speech { words, foreign }, warnings })
}

/// A clip with no picture has an empty index.
async fn open(
    worker: &Worker,
    spec: &AnalysisSpec,
    take: &Take,
) -> Result<(Sounding, Arc<FrameIndex>)> {
    let metadata = &spec.input.metadata;
    let Ok(video) = picture_of(metadata) else {
        return Ok((Sounding::Files(SoundFiles::of(take, metadata)?), Arc::default()));
    };
    let footage =
        match metadata.has_unread_audio && metadata.audio.is_empty() && spec.sound.is_none() {
            false => Footage::without_pictures(worker, take, metadata).await?,
            true => Footage::stand_in(worker, take, video, Extent::SomeFrames).await.ok_or_else(
                || {
                    let remedy =
                        "Keep the camera's own proxy beside it, or analyse only its pictures";
                    Error::new(ErrorKind::Unsupported, "nothing here reads its sound", remedy)
                },
            )?,
        };
    footage.check_sound_is_there()?;
    let footage = spec.keeping_index(footage);
    let index = footage.index(worker, u64::MAX, PRIORITY).await?;
    Ok((Sounding::Footage(footage.into()), index))
}

/// The recorder's sound while it runs, and otherwise the clip's own, with when that next changes.
async fn choose_sound(
    worker: &Worker,
    spec: &AnalysisSpec,
    own: Sounding,
    start_us: i64,
) -> Result<(Sounding, Option<i64>)> {
    let (Sounding::Footage(footage), Some(sound)) = (&own, &spec.sound) else {
        return Ok((own, None));
    };
    let (sound, length_us) =
        (sound.open(worker).await?, spec.input.metadata.duration_s.map(|it| (it * 1e6) as i64));
    let span_us = sound.span_us();
    Ok(if start_us >= span_us.end {
        (own, None)
    } else if span_us.start - start_us > LEAST_OWN_SOUND_US {
        (own, Some(span_us.start).filter(|&start| length_us.is_none_or(|it| start < it)))
    } else {
        let ends_early =
            length_us.is_some_and(|it| it.saturating_sub(span_us.end) > LEAST_OWN_SOUND_US);
        (Sounding::Synced(footage.clone(), sound), ends_early.then_some(span_us.end))
    })
}

/// Those that can be listened to, and a warning if that is not all.
async fn tracks_of(worker: &Worker, sounding: &Sounding) -> Result<(Tracks, Vec<String>)> {
    let mut tracks = sounding.tracks_up_to(worker, MOST_CHANNELS, PRIORITY).await?;
    (tracks.rate_hz, tracks.wanted_s) = (SAMPLE_RATE_HZ, Some(WINDOW_S * WINDOWS_A_STRETCH));
    if tracks.tracks.is_empty() {
        let remedy = "Install a newer FFmpeg, or analyse only its pictures";
        return Err(Error::new(ErrorKind::Unsupported, "its sound cannot be decoded", remedy));
    }
    let heard = tracks.tracks.iter().map(|it| it.channels).sum::<u32>().min(MOST_CHANNELS as u32);
    let all = sounding.channels();
    let warning = format!("only {heard} of its {all} channels of sound could be listened to");
    Ok((tracks, Vec::from_iter((heard < all).then_some(warning))))
}

/// Goes through `pcm`, which starts at `start_us`, a window at a time. The model cuts each at a
/// pause. Unless the sound ends here, what is left of it is for the next stretch.
async fn listen(
    pcm: &[i16],
    channels: usize,
    is_last: bool,
    (start_us, timeline): (i64, &Timeline),
    model: &mut Model<'_>,
    report: impl Fn(i64),
) -> Result<Hearing> {
    let mut hearing = Hearing::default();
    loop {
        let rest = &pcm[hearing.samples * channels..];
        let window = &rest[..rest.len().min(WINDOW_SAMPLES * channels)];
        if window.is_empty() || (!is_last && window.len() < WINDOW_SAMPLES * channels) {
            return Ok(hearing);
        }
        let (window_us, samples) = (start_us + micros(hearing.samples), window.len() / channels);
        // A clip whose tracks are all unused then never loads the model.
        if window.iter().all(|&sample| sample == 0) {
            hearing.samples += samples;
            continue;
        }
        let heard =
            model.transcribe(window, channels, is_last && window.len() == rest.len()).await?;
        if !(1..=samples).contains(&heard.used_samples) {
            return Err(Error::internal("the speech model lost its place"));
        }
        hearing.words.extend(heard.words.into_iter().map(
            |HeardWord { text, start_s, end_s, .. }| {
                let [start_us, end_us] =
                    [start_s, end_s].map(|it| window_us + (it * 1e6).round() as i64);
                let (frame, last_frame) = timeline.frames_during(start_us..end_us).into_inner();
                let (start, end) = (
                    Place { frame, time_us: start_us },
                    Place { frame: last_frame, time_us: end_us },
                );
                SpokenWord { text, start, end }
            },
        ));
        hearing.foreign = hearing.foreign.or(heard.foreign);
        hearing.samples += heard.used_samples;
        report(start_us + micros(hearing.samples));
    }
}
