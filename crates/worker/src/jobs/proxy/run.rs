//! One proxy, from a named input to a named output: encode, read back, compare, rename.

use std::fs::File;
use std::path::Path;

use rushes_media::mov::{self, ChannelLayout};
use rushes_media::{AudioTrack, Metadata};
use rushes_runtime::{Demand, Priority};

use super::daily::DailySound;
use super::encode::Encode;
use super::occupant::proxy_at;
use super::options::Preset;
use super::plan::Plan;
use super::spec::{ProxyOutput, ProxySpec};
use super::{sound, verify};
use crate::control::JobControl;
use crate::decode::{Extent, Footage, gpu_memory_bytes, is_raw};
use crate::error::{Error, ErrorKind, Result};
use crate::ffmpeg::{Hardware, readable_part};
use crate::inspect::describe_file;
use crate::jobs::encoding::{describe_sound, read_header};
use crate::storage::{Part, Take};
use crate::worker::Worker;

pub(crate) async fn run(
    worker: &Worker,
    spec: &ProxySpec,
    control: &JobControl,
) -> Result<ProxyOutput> {
    control.report_frames(0, 0.0);
    let plan = &Plan::new(spec)?;
    if spec.burn_in.is_some() {
        worker.ffmpeg.check_burn_in().await?;
    }
    // A RAW job decodes and encodes at once.
    let least_cores = if is_raw(plan.video) { 2.min(worker.threads()) } else { 1 };
    let conversion = plan.conversion();
    let gpu_bytes = gpu_memory_bytes(worker, plan.video, conversion.detail_divisor()).await?;
    let bytes = |cores| conversion.memory_bytes(cores, spec.lut.is_some()) + gpu_bytes;
    let share =
        |cores| worker.budget.fair_cores(control.jobs_at_once(), bytes(cores)).max(least_cores);
    // More threads take more memory, which may leave room for fewer jobs.
    let cores = share(share(least_cores));
    let demand = Demand { cores, bytes: bytes(cores) };
    let make = Box::pin(make(worker, plan, cores, control));
    control.run_long(&worker.budget, demand, make).await
}

async fn make(
    worker: &Worker,
    plan: &Plan<'_>,
    cores: usize,
    control: &JobControl,
) -> Result<ProxyOutput> {
    let spec = plan.spec;
    let footage = &open(worker, spec).await?;
    let daily = DailySound::open(worker, plan, footage).await?;
    let daily = daily.as_ref();
    let part = Part::tagged_file(&worker.storage, &spec.output, spec.part_tag.as_deref()).await?;
    let (output, drive) = (part.path(), &worker.storage.drive_of(&spec.output));
    let attempt = |audio: Vec<AudioTrack>, hardware: Option<Hardware>| async move {
        let (audio, layouts) = match daily {
            Some(daily) => {
                (Vec::new(), daily.sound.tracks.iter().map(|it| it.layout.clone()).collect())
            }
            None => describe_sound(worker, footage, audio).await?,
        };
        let encode =
            Encode { plan, footage, audio: &audio, daily, hardware, cores, output, control };
        let encoded = encode.run(worker).await;
        if let Some(daily) = daily {
            daily.sound.check_unchanged(worker).await?;
        }
        let encoded = encoded?;
        let (path, source) = (output.to_owned(), spec.input.metadata.clone());
        let labels = layouts.clone();
        let proxy = drive.run(move || stamp_and_read(&path, &source, &labels)).await?;
        let proxy = proxy.map_err(|error| Error::writing(&spec.output, error))?;
        verify::compare_layouts(sound::layouts_in(worker, output).await?, layouts)?;
        verify::compare(plan, &encoded, &proxy)
    };
    let in_software = |mut warnings: Vec<String>| async move {
        warnings.extend(match attempt(footage.audio.clone(), None).await {
            Err(error)
                if daily.is_none()
                    && matches!(error.kind, ErrorKind::Damaged | ErrorKind::Unsupported) =>
            {
                let (audio, left_out) = decodable_audio(worker, footage).await?;
                if left_out.is_empty() {
                    return Err(error);
                }
                [left_out, attempt(audio, None).await?].concat()
            }
            outcome => outcome?,
        });
        Ok(warnings)
    };
    let because = |reason: &str| vec![format!("it was encoded in software, as {reason}")];
    let hardware = if spec.hardware { Some(hardware_for(worker, plan).await) } else { None };
    let mut warnings = match hardware {
        None => in_software(Vec::new()).await?,
        Some(Err(reason)) => in_software(because(reason)).await?,
        Some(Ok(hardware)) => match attempt(footage.audio.clone(), Some(hardware)).await {
            // Whatever else went wrong, software will either succeed or say so better.
            Err(error) if error.kind != ErrorKind::Output => {
                in_software(because(&format!("{} failed on it", hardware.encoder))).await?
            }
            outcome => outcome?,
        },
    };
    warnings.extend(daily.and_then(DailySound::warning).map(Into::into));
    if footage.video.has_alpha {
        warnings.push("a proxy has no alpha, so what is transparent is black in it".into());
    }
    if footage.is_stand_in() {
        warnings.push(
            "it was made from the camera's own proxy, as nothing here decodes the original".into(),
        );
    }
    warnings.extend_from_slice(&spec.notes);
    spec.input.unchanged_take(worker).await?;
    let (path, mark) = (spec.output.clone(), spec.mark());
    // The same job may have been run twice.
    let is_there = move || proxy_at(&path).is_some_and(|it| it.mark == mark);
    let is_in_place =
        part.publish(&worker.storage, spec.replaces).await? || drive.run(is_there).await?;
    Ok(ProxyOutput { warnings, was_name_taken: !is_in_place })
}

/// The encoder for a proxy, or why there is none.
async fn hardware_for(worker: &Worker, plan: &Plan<'_>) -> Result<Hardware, &'static str> {
    if plan.spec.preset != Preset::H264 {
        Err("hardware is used only for the h264 preset")
    } else if plan.is_hdr() || plan.is_interlaced() {
        Err("hardware is not used for HDR or interlaced clips")
    } else {
        worker.ffmpeg.hardware_encoder().await.ok_or("no hardware encoder passed a trial")
    }
}

async fn open(worker: &Worker, spec: &ProxySpec) -> Result<Footage> {
    let take = spec.input.unchanged_take(worker).await?;
    let Some(number) = spec.chapter else {
        return Footage::open(worker, &take, &spec.input.metadata, Extent::WholeClip).await;
    };
    let missing = || Error::damaged(format!("chapter {number} of the take is missing"));
    let path = take.part(number).ok_or_else(missing)?;
    // The catalog has only the first chapter's track numbers and offsets.
    let own = describe_file(worker, &path).await.map_err(|error| error.in_part(&path))?;
    Footage::open(worker, &Take::alone(&path), &own, Extent::WholeClip).await
}

/// The tracks that give sound when tried alone, and a warning for each that does not.
async fn decodable_audio(
    worker: &Worker,
    footage: &Footage,
) -> Result<(Vec<AudioTrack>, Vec<String>)> {
    let (mut decodable, mut warnings) = (Vec::new(), Vec::new());
    let Some(file) = footage.sound_file() else { return Ok((footage.audio.clone(), warnings)) };
    for (number, track) in (1..).zip(&footage.audio) {
        if worker
            .ffmpeg
            .can_decode(&file, readable_part(&footage.video), track, Priority::Background)
            .await?
        {
            decodable.push(track.clone());
        } else {
            let codec = &track.codec;
            warnings
                .push(format!("audio track {number} ({codec}) cannot be decoded and was left out"));
        }
    }
    Ok((decodable, warnings))
}

fn stamp_and_read(
    path: &Path,
    source: &Metadata,
    layouts: &[ChannelLayout],
) -> Result<Metadata, rushes_media::Error> {
    let file = File::options().read(true).write(true).open(path)?;
    sound::label(&file, layouts)?;
    if let Some(timecode) = source.timecode {
        mov::add_timecode_track(&file, timecode, source.reel.as_deref())?;
    }
    read_header(&file)
}
