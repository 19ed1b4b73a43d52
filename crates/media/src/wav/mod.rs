//! WAV, Broadcast WAV (EBU Tech 3285) and RF64 (EBU Tech 3306), with iXML.

mod bext;
mod chunks;
mod family;
mod ixml;
mod peaks;
mod slate;

use std::io::{Read, Seek};

use self::chunks::Chunks;
pub use self::family::Member;
pub use self::peaks::sample_peaks;
use self::slate::Slate;
use crate::{AudioTrack, Metadata, Recording, Result, SampleStamp, TimecodeOrigin};

/// A recorder that runs on past midnight may count beyond a day, but not beyond two.
const LATEST_START_S: u64 = 2 * 86_400;

/// Its one track, or `None` if the file is not WAV.
pub fn read(input: impl Read + Seek) -> Result<Option<AudioTrack>> {
    Ok(Chunks::read(input)?.map(|chunks| chunks.track))
}

/// Which take it is a part of, if it is a WAV that may have other files beside it.
pub fn read_member(input: impl Read + Seek) -> Result<Option<Member>> {
    Ok(Chunks::read(input)?
        .filter(Chunks::is_pcm)
        .and_then(|chunks| Member::of(&chunks, &slate_of(&chunks))))
}

/// All that it says, unless it is not PCM in WAV.
pub(crate) fn describe(input: impl Read + Seek) -> Result<Option<Metadata>> {
    let Some(chunks) = Chunks::read(input)?.filter(Chunks::is_pcm) else { return Ok(None) };
    let (slate, file_rate_hz) = (slate_of(&chunks), chunks.track.sample_rate_hz);
    let rate_hz = slate.stamp_rate_hz.unwrap_or(file_rate_hz);
    // A program that knows no time writes zero, and states no rate.
    let is_a_time = |&samples: &u64| {
        (samples > 0 || slate.rate.is_some()) && samples / u64::from(rate_hz) < LATEST_START_S
    };
    let start =
        slate.start_samples.filter(is_a_time).map(|samples| SampleStamp { samples, rate_hz });
    let mut metadata = Metadata {
        container: "wav".into(),
        duration_s: Some(chunks.samples as f64 / f64::from(file_rate_hz)),
        audio: vec![chunks.track],
        reel: slate.roll,
        created: slate.created,
        camera: slate.recorder,
        cut_short: chunks.is_cut_short,
        is_unfinished: chunks.is_unfinished,
        recording: Some(Recording {
            samples: chunks.samples,
            start,
            has_timecode_rate: slate.rate.is_some(),
            track_names: slate.track_names,
            take_files: slate.family_files,
            is_circled: slate.is_circled.unwrap_or_default(),
        }),
        ..Metadata::default()
    };
    let rate = slate.rate.unwrap_or(Recording::USUAL_RATE);
    let timecode = start.and_then(|it| it.timecode(rate, slate.is_drop_frame.unwrap_or_default()));
    metadata.set_timecode(timecode, TimecodeOrigin::SoundStamp);
    metadata.add_details([
        ("Scene", slate.scene),
        ("Take", slate.take),
        ("Comment", slate.note),
        ("Project", slate.project),
        (
            "Timecode rate",
            (timecode.is_some() && slate.rate.is_none()).then(|| "not stated".into()),
        ),
    ]);
    if chunks.is_unfinished {
        metadata.warnings.push("its recorder did not close it, so its end may be lost".into());
    }
    Ok(Some(metadata))
}

fn slate_of(chunks: &Chunks) -> Slate {
    let channels = chunks.track.channels as usize;
    ixml::read(&chunks.ixml, channels).or(bext::read(&chunks.bext, channels))
}
