//! Getting an excerpt's pictures: as they are if they need no others, and otherwise as ProRes.

use rushes_media::Video;
use rushes_raw::PixelFormat;

use crate::decode::Run;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::encoding::Conversion;
use crate::jobs::excerpts::{Encoding, Opened, Piece, Sound, Workshop};

/// What editors read in a MOV, by whether a frame can need others.
const PREDICTED_CODECS: [&str; 3] = ["h264", "hevc", "mpeg2video"];
const LONE_FRAME_CODECS: [&str; 7] =
    ["prores", "dnxhd", "dvvideo", "mjpeg", "jpeg2000", "v210", "cfhd"];

/// Whether it is RAW in a movie, whose frames can always be copied.
pub(super) fn is_raw_movie(video: &Video) -> bool {
    matches!(&*video.codec, "prores_raw" | "braw")
}

/// A piece for each run, and whether they are copies.
pub(super) async fn make(
    workshop: &Workshop<'_>,
    excerpt: &Opened<'_>,
    sound: &Sound,
) -> Result<(Vec<Piece>, bool)> {
    if let Some(pieces) = copy(workshop, excerpt, sound).await? {
        return Ok((pieces, true));
    }
    let video = &excerpt.footage.video;
    if is_raw_movie(video) {
        return Err(Error::damaged("those frames are not all in it"));
    }
    let conversion = Conversion::reduced(video, 1);
    let encoding = Encoding {
        conversion,
        raw_format: PixelFormat::Yuv422p10,
        encoder: &format!("{} -profile:v 3", conversion.prores_encoder()),
        screen: None,
        lut: None,
        burn_in: None,
        rate: None,
    };
    let mut pieces = Vec::new();
    for run in &excerpt.runs {
        pieces.push(workshop.encode(excerpt, run, &encoding, sound).await?);
    }
    Ok((pieces, false))
}

async fn copy(
    workshop: &Workshop<'_>,
    excerpt: &Opened<'_>,
    sound: &Sound,
) -> Result<Option<Vec<Piece>>> {
    let mut pieces = Vec::<Piece>::new();
    for run in &excerpt.runs {
        let joins = |it: &Piece| {
            pieces.first().is_none_or(|first| first.stored.format.is_same(&it.stored.format))
        };
        let Some(piece) = copy_run(workshop, excerpt, run, sound).await?.filter(joins) else {
            return Ok(None);
        };
        pieces.push(piece);
    }
    Ok(Some(pieces))
}

async fn copy_run(
    workshop: &Workshop<'_>,
    excerpt: &Opened<'_>,
    run: &Run,
    sound: &Sound,
) -> Result<Option<Piece>> {
    let (video, stand_alone) = (&excerpt.footage.video, run.has_only_keyframes());
    let is_predicted = PREDICTED_CODECS.contains(&&*video.codec);
    if !(stand_alone || (is_predicted && run.starts_at_keyframe())) {
        return Ok(None);
    }
    if let Some(stored) = workshop.in_place(run).await? {
        return workshop.add_sound(excerpt, run, stored, sound).await.map(Some);
    }
    let is_usual = is_predicted || LONE_FRAME_CODECS.contains(&&*video.codec);
    // Frames are found in the copy by their timestamps.
    if !(is_usual && (stand_alone || run.cues[0].is_shown_as_stamped)) {
        return Ok(None);
    }
    match workshop.rewrap(excerpt, run, sound).await {
        // Not everything that FFmpeg decodes can go in a MOV.
        Err(error) if error.kind == ErrorKind::Damaged => Ok(None),
        outcome => outcome,
    }
}
