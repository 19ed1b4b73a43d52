//! One keyframe of an H.264 or HEVC track, as a stream that a decoder takes by itself (annex B of each).

use std::io::{Read, Seek};

use super::Movie;
use super::atom::box_in;
use super::frames::shown_keyframes;
use super::picture::boxes_of;
use super::samples::Samples;
use crate::Result;
use crate::bytes::{u16_at, u32_at};
use crate::window::Window;

const START_CODE: [u8; 4] = [0, 0, 0, 1];
const MOST_KEYFRAME_BYTES: u64 = 64 << 20;

/// What [`lone_keyframe`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoneKeyframe {
    /// The parameter sets and the picture.
    Stream(Vec<u8>),
    /// Its first frame is not in the file, whatever the codec. Or where keyframes should be, at the
    /// start, there and at the end, is nothing that could be one.
    Blank,
    /// The track is not of a kind that one can be taken from.
    Unavailable,
}

/// The last keyframe that is shown within a share of the main picture's frames, from 0 to 1.
pub fn lone_keyframe(mut input: impl Read + Seek, share: f64) -> Result<LoneKeyframe> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let Some(track) = movie.main_picture(file)? else { return Ok(LoneKeyframe::Unavailable) };
    if movie.fragments.cadence_of(track.id).samples > 0 {
        return Ok(LoneKeyframe::Unavailable);
    }
    if Samples::of(file, track)?.first(file)?.is_none_or(|bytes| bytes.end > file.file_bytes) {
        return Ok(LoneKeyframe::Blank);
    }
    let record = |kind| box_in(boxes_of(track), kind);
    let found = record(b"avcC").and_then(h264_sets).or_else(|| hevc_sets(record(b"hvcC")?));
    // With a second description, any frame may need other parameter sets.
    let descriptions = track.tables.find(b"stsd").map(|it| it.head(file, 8)).transpose()?;
    let is_plain = descriptions.and_then(|it| u32_at(it, 4)) == Some(1);
    let Some((length_bytes, mut stream)) = found.filter(|_| is_plain) else {
        return Ok(LoneKeyframe::Unavailable);
    };

    let keyframes = shown_keyframes(file, &movie)?;
    let Some(chosen) = keyframes.iter().rposition(|(at_share, _)| *at_share <= share) else {
        return Ok(LoneKeyframe::Unavailable);
    };
    for at in [chosen, 0, keyframes.len() - 1] {
        let bytes = &keyframes[at].1;
        if bytes.end - bytes.start > MOST_KEYFRAME_BYTES {
            return Ok(LoneKeyframe::Unavailable);
        }
        let (sample, start) =
            (file.up_to(bytes.start, (bytes.end - bytes.start) as usize)?, stream.len());
        units_in(sample, length_bytes).for_each(|unit| add_unit(&mut stream, unit));
        if stream.len() > start {
            return Ok(if at == chosen {
                LoneKeyframe::Stream(stream)
            } else {
                LoneKeyframe::Unavailable
            });
        }
    }
    Ok(LoneKeyframe::Blank)
}

fn add_unit(stream: &mut Vec<u8>, unit: &[u8]) {
    stream.extend(START_CODE);
    stream.extend(unit);
}

/// Each has its length in front. They end at the first that does not fit.
fn units_in(mut sample: &[u8], length_bytes: usize) -> impl Iterator<Item = &[u8]> {
    let next = move || {
        let (length, rest) = sample.split_at_checked(length_bytes)?;
        let length = length.iter().fold(0, |sum, &byte| (sum << 8) | usize::from(byte));
        let unit;
        (unit, sample) = rest.split_at_checked(length)?;
        Some(unit)
    };
    std::iter::from_fn(next).filter(|unit| !unit.is_empty())
}

/// Adds so many units from `at` in a record, and returns where they end.
fn add_sets(stream: &mut Vec<u8>, record: &[u8], at: usize, count: u16) -> Option<usize> {
    (0..count).try_fold(at, |at, _| {
        let end = at + 2 + usize::from(u16_at(record, at)?);
        record.get(at + 2..end).map(|unit| add_unit(stream, unit)).and(Some(end))
    })
}

/// The bytes in a unit's length, and the parameter sets (ISO 14496-15, section 5.3.3.1).
fn h264_sets(record: &[u8]) -> Option<(usize, Vec<u8>)> {
    let mut stream = Vec::new();
    let at = add_sets(&mut stream, record, 6, u16::from(record.get(5)? & 0x1F))?;
    add_sets(&mut stream, record, at + 1, (*record.get(at)?).into())?;
    Some((usize::from(record[4] & 3) + 1, stream))
}

/// The same by section 8.3.3.1.
fn hevc_sets(record: &[u8]) -> Option<(usize, Vec<u8>)> {
    let mut stream = Vec::new();
    (0..*record.get(22)?)
        .try_fold(23, |at, _| add_sets(&mut stream, record, at + 3, u16_at(record, at + 1)?))?;
    Some((usize::from(record[21] & 3) + 1, stream))
}
