//! Hearing a picture's own sound, a take, or excerpts of one.

use std::ops::Range;
use std::sync::Arc;

use rushes_analysis::sync::{BLOCK_SAMPLES, Role, SAMPLE_RATE_HZ};

use super::decoder::{Decoder, MOST_SAMPLES};
use super::heard::{Heard, PRIORITY};
use super::spec::SyncPicture;
use crate::control::Suspension;
use crate::decode::{Extent, Footage, Inputs, SoundFiles, Sounding, picture_of};
use crate::error::Result;
use crate::jobs::input::Input;
use crate::storage::Take;
use crate::worker::Worker;

/// The sample at a time, or the nearest that can be heard.
pub(super) fn sample_at(time_s: f64) -> usize {
    ((time_s * SAMPLE_RATE_HZ as f64).round() as usize).min(MOST_SAMPLES)
}

/// From its first frame on. `None` if it has no sound.
pub(super) async fn picture(
    worker: &Worker,
    picture: &SyncPicture,
    suspension: &Suspension,
) -> Result<Option<Heard>> {
    let (input, metadata) = (&picture.input, &picture.input.metadata);
    let take = input.unchanged_take(worker).await?;
    let Some(footage) = open(worker, picture, &take).await? else { return Ok(None) };
    let hear = async {
        let index = footage.index(worker, u64::MAX, PRIORITY).await?;
        let sounding = Sounding::Footage(footage.clone());
        let mut decoder =
            Decoder::new((worker, suspension), &sounding, metadata.duration_s, Role::Clip).await?;
        // One FFmpeg gives the sound of one file, for as long as its clock runs on.
        let mut frame = 0;
        loop {
            let cue = footage.sound_cue(&index, frame, 0);
            let inputs = footage.sound_inputs(worker, &decoder.tracks.tracks, &cue).await?;
            let join =
                Some(index.span_of(frame).end).filter(|&end| frame < end && end < index.frames());
            let Some(join) = join else {
                decoder.hear(inputs, MOST_SAMPLES).await?;
                return decoder.finish().await;
            };
            let end = sample_at(index.timeline().time_s(join));
            decoder.hear(inputs, end).await?;
            decoder.pad_to(end).await?;
            frame = join;
        }
    };
    let heard = hear.await;
    // To FFmpeg, a drive that is pulled out looks like damage, or like the end of the clip.
    input.unchanged_take(worker).await?;
    heard.map(Some)
}

async fn open(worker: &Worker, picture: &SyncPicture, take: &Take) -> Result<Option<Arc<Footage>>> {
    let metadata = &picture.input.metadata;
    let footage = match (metadata.audio.is_empty(), metadata.has_unread_audio) {
        (false, _) => Some(Footage::without_pictures(worker, take, metadata).await?),
        (_, true) => {
            Footage::stand_in(worker, take, picture_of(metadata)?, Extent::SomeFrames).await
        }
        _ => None,
    };
    let Some(footage) = footage.filter(|it| it.sound_tracks() > 0) else { return Ok(None) };
    footage.check_sound_is_there()?;
    Ok(Some(picture.index_file.iter().cloned().fold(footage, Footage::keeping_index).into()))
}

/// All of it, or else only some runs of its blocks, which are in order and apart.
pub(super) async fn sound(
    worker: &Worker,
    input: &Input,
    excerpts: Option<&[Range<usize>]>,
    suspension: &Suspension,
) -> Result<Heard> {
    let files = SoundFiles::of(&input.unchanged_take(worker).await?, &input.metadata)?;
    let (sounding, duration_s) = (Sounding::Files(files.clone()), input.metadata.duration_s);
    let (role, whole) =
        (excerpts.map_or(Role::Take, |_| Role::Excerpts), 0..MOST_SAMPLES / BLOCK_SAMPLES);
    let hear = async {
        let mut decoder = Decoder::new((worker, suspension), &sounding, duration_s, role).await?;
        for blocks in excerpts.unwrap_or(std::slice::from_ref(&whole)) {
            let start_us =
                (blocks.start * BLOCK_SAMPLES) as i64 * 1_000_000 / SAMPLE_RATE_HZ as i64;
            let inputs = Inputs::of_sound(&files, &decoder.tracks.tracks, start_us)?;
            decoder.skip_to(blocks.start).await?;
            decoder.hear(inputs, blocks.end * BLOCK_SAMPLES).await?;
        }
        if let (Some(_), Some(duration_s)) = (excerpts, duration_s) {
            decoder.skip_to(sample_at(duration_s) / BLOCK_SAMPLES).await?;
        }
        decoder.finish().await
    };
    let heard = hear.await;
    input.unchanged_take(worker).await?;
    heard
}
