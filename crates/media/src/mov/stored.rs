//! Some of a movie's frames as they are stored, for copying into another.

use std::io::{Read, Seek};
use std::ops::Range;

use super::Movie;
use super::atom::{box_in, boxes_in};
use super::boxes::boxed;
use super::frames::{as_edited, keyframes_in_tables, picture_track, times_in_tables};
use super::picture::boxes_of;
use super::samples::Samples;
use super::track::Track;
use crate::Result;
use crate::bytes::u32_at;
use crate::window::Window;

/// No encoder puts more units than this before a picture's first slice.
const MOST_UNITS_BEFORE_SLICE: usize = 64;

/// Consecutive frames that need no others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredFrames {
    /// What a decoder is told of them.
    pub format: PictureFormat,
    /// In the order in which they are decoded.
    pub frames: Vec<StoredFrame>,
}

/// One of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredFrame {
    /// Where it lies in its file.
    pub bytes: Range<u64>,
    /// Its place among them when they are shown.
    pub shown_as: usize,
    /// Whether decoding can start at it.
    pub is_keyframe: bool,
}

/// A picture track's sample description and its display matrix, as its file has them.
#[derive(Clone, Debug)]
pub struct PictureFormat {
    pub(super) description: Vec<u8>,
    pub(super) placement: Vec<u8>,
    /// The movie's `meta` box, where RAW keeps what its developer needs.
    pub(super) camera_tags: Vec<u8>,
}

impl PictureFormat {
    /// Whether frames of both can share a track.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.description, &self.placement) == (&other.description, &other.placement)
    }

    /// The same without what the camera noted of the clip, such as its date.
    #[must_use]
    pub fn without_camera_tags(self) -> Self {
        Self { camera_tags: Vec::new(), ..self }
    }
}

/// The frames that are shown at these places, if they can be decoded without any other.
///
/// That is so if they start at a keyframe and nothing else is stored between them: a frame refers
/// only to ones that are stored before it. Fragments are not read.
pub fn stored_frames(
    mut input: impl Read + Seek,
    shown: Range<usize>,
) -> Result<Option<StoredFrames>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let track = picture_track(file, &movie)?;
    let places = Samples::of(file, track)?.all(file)?;
    let are_keyframes = keyframes_in_tables(file, track, places.len())?;
    let mut by_time = Vec::from_iter(times_in_tables(file, track, places.len())?.zip(0..));
    by_time.sort_unstable();
    let edited = as_edited(file, &movie, track, &by_time)?;
    let wanted = edited.get(shown).unwrap_or_default();
    let mut samples: Vec<(usize, usize)> =
        wanted.iter().map(|&(_, at)| by_time[at].1).zip(0..).collect();
    samples.sort_unstable();

    let frames = Vec::from_iter(samples.iter().map(|&(sample, shown_as)| StoredFrame {
        bytes: places[sample].clone(),
        shown_as,
        is_keyframe: are_keyframes[sample],
    }));
    let Some(first) = frames.first().filter(|it| it.is_keyframe && it.shown_as == 0) else {
        return Ok(None);
    };
    let stands_alone = samples.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0)
        && frames.iter().all(|it| it.bytes.end <= file.file_bytes)
        && (frames.iter().all(|it| it.is_keyframe) || starts_afresh(file, track, &first.bytes)?);
    let format = format_of(file, &movie, track)?.filter(|_| stands_alone);
    Ok(format.map(|format| StoredFrames { format, frames }))
}

/// `None` if it has several descriptions, as any frame may then need another.
pub(super) fn format_of(
    file: &mut Window<'_>,
    movie: &Movie,
    track: &Track,
) -> Result<Option<PictureFormat>> {
    let descriptions = track.tables.find(b"stsd").map(|it| it.head(file, 8)).transpose()?;
    if descriptions.and_then(|it| u32_at(it, 4)) != Some(1) {
        return Ok(None);
    }
    let tags = movie.boxes.find(b"meta").map(|it| it.content(file)).transpose()?;
    // The bit rate is that of the whole file, and would also tell one chapter from the next.
    let mut description = track.description.clone();
    let mut at = description.len() - boxes_of(track).len();
    for (kind, content) in boxes_in(boxes_of(track)) {
        let end = at + 8 + content.len();
        if &kind == b"btrt" {
            description.drain(at..end);
            break;
        }
        at = end;
    }
    Ok(Some(PictureFormat {
        description: boxed(&track.format, &[&description]),
        placement: track.placement.clone(),
        camera_tags: tags.map(|it| boxed(b"meta", &[it])).unwrap_or_default(),
    }))
}

/// H.264 is also marked as a keyframe where it only begins to recover. An IDR picture needs nothing.
fn starts_afresh(file: &mut Window<'_>, track: &Track, frame: &Range<u64>) -> Result<bool> {
    const SLICES: Range<u8> = 1..6;
    const IDR_SLICE: u8 = 5;
    let Some(record) = box_in(boxes_of(track), b"avcC") else { return Ok(true) };
    let slice = |header: u8| Some(header & 0x1F).filter(|kind| SLICES.contains(kind));
    Ok(first_slice(file, record.get(4), frame, slice)? == Some(IDR_SLICE))
}

/// Whether a decoder can be given a keyframe straight after any other frame. At one that is not an
/// IDR picture, H.264 and HEVC go on counting, and would misorder what follows a gap.
pub(super) fn follows_anything(
    file: &mut Window<'_>,
    track: &Track,
    keyframe: &Range<u64>,
) -> Result<bool> {
    const SLICES: Range<u8> = 0..32;
    const IDR_SLICES: Range<u8> = 19..21;
    let Some(record) = box_in(boxes_of(track), b"hvcC") else {
        return starts_afresh(file, track, keyframe);
    };
    let slice = |header: u8| Some(header >> 1 & 0x3F).filter(|kind| SLICES.contains(kind));
    let kind = first_slice(file, record.get(21), keyframe, slice)?;
    Ok(kind.is_some_and(|kind| IDR_SLICES.contains(&kind)))
}

/// The kind that `slice` gives for the first of a frame's units that is one. `length_field` is the
/// byte of the decoder's record that says how long a unit's length is.
fn first_slice(
    file: &mut Window<'_>,
    length_field: Option<&u8>,
    frame: &Range<u64>,
    slice: impl Fn(u8) -> Option<u8>,
) -> Result<Option<u8>> {
    let (length_bytes, mut at) = (usize::from(length_field.unwrap_or(&3) & 3) + 1, frame.start);
    for _ in 0..MOST_UNITS_BEFORE_SLICE {
        let head = file.up_to(at, length_bytes + 1)?;
        let Some((&header, length)) = head.split_last().filter(|_| at < frame.end) else { break };
        if let Some(kind) = slice(header) {
            return Ok(Some(kind));
        }
        at += length_bytes as u64 + length.iter().fold(0, |sum, &it| (sum << 8) | u64::from(it));
    }
    Ok(None)
}
