//! Making one description of a take's several files.

use std::fs::File;
use std::io::Read;

use rushes_media::cards::Spanning;
use rushes_media::limits::MAX_FRAMES;
use rushes_media::mxf::read_p2_xml;
use rushes_media::{Metadata, TakePart, read_clip_xml, wav};
use rushes_runtime::Drive;

use super::file::inspect_file;
use super::inspection::Inspection;
use super::tracks::join_tracks;
use crate::error::{Error, Result};
use crate::storage::{Take, fingerprint};
use crate::worker::Worker;

const FINGERPRINTED_FRAMES: usize = 4;
const MOST_XML_BYTES: u64 = 1 << 20;
const MOST_GAPS_NAMED: usize = 5;
/// Numbers spread more thinly than this are not one recording.
const MOST_FRAMES_PER_FILE: u64 = 100;

/// The skipped numbers, as in `3, 7 to 9`.
fn gaps_in(take: &Take) -> Option<String> {
    let name = |gap: std::ops::RangeInclusive<u64>| match gap.into_inner() {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first} to {last}"),
    };
    let mut names = Vec::from_iter(take.files.gaps().take(MOST_GAPS_NAMED).map(name));
    names.extend(take.files.gaps().nth(MOST_GAPS_NAMED).map(|_| "and more".into()));
    (!names.is_empty()).then(|| names.join(", "))
}

pub(super) async fn join_parts(
    worker: &Worker,
    drive: &Drive,
    take: &Take,
    found: &mut Inspection,
) -> Result<()> {
    if take.is_sound() {
        return join_tracks(worker, drive, take, found).await;
    }
    let sound = join_sound(worker, drive, take, &mut found.metadata).await;
    if let Some(path) = take.sidecar("xml") {
        let mut xml = Vec::new();
        let read =
            move || File::open(path)?.take(MOST_XML_BYTES).read_to_end(&mut xml).map(|_| xml);
        let xml = drive.run(read).await?.unwrap_or_default();
        let xml = String::from_utf8_lossy(&xml);
        read_clip_xml(&xml, &mut found.metadata);
        read_p2_xml(&xml, &mut found.metadata);
    }
    match take.files.spanning {
        None => sound,
        Some(Spanning::Frames) => join_frames(drive, take, found).await,
        Some(spanning) => join_movies(worker, drive, take, spanning, found).await,
    }
}

/// A track for each atom, as far as the first that is at fault.
async fn join_sound(
    worker: &Worker,
    drive: &Drive,
    take: &Take,
    whole: &mut Metadata,
) -> Result<()> {
    for path in take.sound_atoms() {
        let atom = inspect_file(worker, drive, &path).await.into_result();
        let track = atom.and_then(|atom| match <[_; 1]>::try_from(atom.audio) {
            Ok([track]) => Ok(track),
            Err(_) => Err(Error::damaged("there is not one track of sound")),
        });
        let track = track.map_err(|error| error.in_part(&path))?;
        // They take the place of any sound in the picture's own file.
        whole.audio.truncate(whole.sound_atoms);
        whole.audio.push(track);
        whole.sound_atoms += 1;
    }
    Ok(())
}

async fn join_movies(
    worker: &Worker,
    drive: &Drive,
    take: &Take,
    spanning: Spanning,
    found: &mut Inspection,
) -> Result<()> {
    let (whole, mut fingerprints, mut fault) = (&mut found.metadata, vec![found.lead], None);
    let frames_of = |it: &Metadata| it.video.as_ref().and_then(|video| video.frames);
    let (mut frames, mut timecodes) = (vec![frames_of(whole)], vec![whole.timecode]);
    // A damaged part is known by its number, as its content is still to come.
    let describe = |number, fingerprint, it: &Metadata, is_whole: bool| match is_whole {
        true => Some(TakePart::file(number, Some(fingerprint), frames_of(it)?)),
        false => Some(TakePart::file(number, None, frames_of(it).unwrap_or(0))),
    };
    let mut list = vec![describe(take.files.parts[0].0, found.lead, whole, found.error.is_none())];
    for (path, &(number, _)) in take.parts().zip(&take.files.parts).skip(1) {
        let Inspection { fingerprint, metadata: part, error, .. } =
            inspect_file(worker, drive, &path).await;
        let format_of = |it: &Metadata| {
            (it.video.as_ref().map(|it| (it.width, it.height, it.rate)), it.audio_channels())
        };
        let differs = || {
            (format_of(&part) != format_of(whole))
                .then(|| Error::damaged("its format differs from the first's"))
        };
        list.push(describe(number, fingerprint, &part, error.is_none()));
        fault = fault.or(error.or_else(differs).map(|error| error.in_part(&path)));
        fingerprints.push(fingerprint);
        frames.push(frames_of(&part));
        timecodes.push(part.timecode);
    }
    found.fingerprint = fingerprint::of_parts(&fingerprints, fingerprints.len());
    whole.part_list = list.into_iter().collect::<Option<_>>().unwrap_or_default();
    if frames.len() > 1 {
        whole.parts = frames.len();
        if spanning == Spanning::Chapters {
            whole.part_timecodes = timecodes;
        }
        match frames.into_iter().collect::<Option<Vec<_>>>() {
            Some(frames) => {
                whole.set_frames(frames.iter().sum());
                whole.first_part_frames = Some(frames[0]);
            }
            None => whole.forget_frames(),
        }
    }

    let (noun, first) =
        (if spanning == Spanning::Chapters { "chapter" } else { "segment" }, take.files.parts[0].0);
    let missing = match gaps_in(take) {
        Some(gaps) => format!("{noun} {gaps} of the take is missing"),
        None if first > 1 => format!("the take is missing its start: this is {noun} {first}"),
        None => return fault.map_or(Ok(()), Err),
    };
    // A later chapter plays by itself, and people do keep just the one that they want.
    if spanning == Spanning::Chapters && take.files.gaps().next().is_none() {
        whole.warnings.push(missing);
        return fault.map_or(Ok(()), Err);
    }
    Err(fault.unwrap_or_else(|| Error::damaged(missing)))
}

async fn join_frames(drive: &Drive, take: &Take, found: &mut Inspection) -> Result<()> {
    if found.metadata.video.as_ref().is_none_or(|video| video.rate.is_none()) {
        return Ok(());
    }
    let (samples, wav) =
        (Vec::from_iter(take.some_parts(FINGERPRINTED_FRAMES)), take.sidecar("wav"));
    let read = move || {
        let fingerprints =
            samples.iter().map(|path| fingerprint::of_file(path)).collect::<Result<Vec<_>, _>>();
        (fingerprints, wav.map(|path| wav::read(File::open(path).ok()?).ok()?))
    };
    let ((fingerprints, sound), metadata) = (drive.run(read).await?, &mut found.metadata);
    let files = take.parts().len();
    metadata.parts = if files > 1 { files } else { 0 };
    found.fingerprint = fingerprint::of_parts(&fingerprints.map_err(Error::reading)?, files);
    match sound {
        Some(None) => {
            metadata.warnings.push("its WAV file cannot be read, so it has no sound".into())
        }
        sound => metadata.audio.extend(sound.flatten()),
    }
    let frames = take.places_of_parts().next_back().unwrap_or(0) + 1;
    if frames > MAX_FRAMES.min(MOST_FRAMES_PER_FILE * files as u64) {
        return Err(Error::damaged("nearly all of its frames are missing"));
    }
    metadata.set_frames(frames);
    metadata.part_list = vec![TakePart::sequence(take.files.parts[0].0, frames)];
    let count = frames - files as u64;
    metadata.warnings.extend(gaps_in(take).map(|gaps| {
        format!(
            "{count} of its {frames} frames are missing, and are black in a proxy: number {gaps}"
        )
    }));
    Ok(())
}
