//! A second index for a movie, which lists only the frames that are needed to decode a few. A
//! decoder that is given it neither reads nor decodes the rest.

use std::io::{Read, Seek};

use super::Movie;
use super::boxes::{boxed, words};
use super::frames::{as_edited, keyframes_in_tables, picture_track, times_in_tables};
use super::samples::Samples;
use super::splice::Splice;
use super::stored::{PictureFormat, StoredFrame, follows_anything, format_of};
use crate::window::Window;
use crate::{Metadata, Result};

/// The start of a movie. The rest of it is the whole of the original file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Abridged {
    /// It has one track, whose number is 1, and shows a frame each second.
    pub head: Vec<u8>,
    /// The second at which each of the wanted frames is shown.
    pub shown_at_s: Vec<u64>,
    /// How many frames it lists.
    pub frames: usize,
}

/// For the frames that are shown at these places, which rise. `None` if the tables do not say how to
/// get to them. Fragments are not read.
pub fn abridged(mut input: impl Read + Seek, shown: &[usize]) -> Result<Option<Abridged>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let track = picture_track(file, &movie)?;
    let places = Samples::of(file, track)?.all(file)?;
    let are_keyframes = keyframes_in_tables(file, track, places.len())?;
    let times = Vec::from_iter(times_in_tables(file, track, places.len())?);
    let mut by_time = Vec::from_iter(times.iter().copied().zip(0..));
    by_time.sort_unstable();
    let edited = as_edited(file, &movie, track, &by_time)?;
    let wanted = shown.iter().map(|&at| Some(by_time[edited.get(at)?.1].1));
    let Some(wanted) = wanted.collect::<Option<Vec<usize>>>() else { return Ok(None) };

    // A frame needs all that is stored between it and a keyframe that is shown no later.
    let (mut samples, mut in_stored_order) = (Vec::<usize>::new(), wanted.clone());
    in_stored_order.sort_unstable();
    for sample in in_stored_order {
        let starts = |&at: &usize| are_keyframes[at] && times[at] <= times[sample];
        let Some(keyframe) = (0..=sample).rev().find(starts) else { return Ok(None) };
        let first = match samples.last().map(|last| last + 1) {
            Some(next)
                if keyframe <= next || !follows_anything(file, track, &places[keyframe])? =>
            {
                next
            }
            _ => keyframe,
        };
        samples.extend(first..=sample);
    }

    let mut shown_times = Vec::from_iter(samples.iter().map(|&sample| times[sample]));
    shown_times.sort_unstable();
    let rank = |sample: usize| shown_times.partition_point(|&time| time < times[sample]);
    let frames = Vec::from_iter(samples.iter().map(|&sample| StoredFrame {
        bytes: places[sample].clone(),
        shown_as: rank(sample),
        is_keyframe: are_keyframes[sample],
    }));
    let shown_at_s = Vec::from_iter(wanted.iter().map(|&sample| rank(sample) as u64));
    let is_usable = shown_times.is_sorted_by(|a, b| a < b)
        && shown_at_s.is_sorted_by(|a, b| a < b)
        && frames.is_sorted_by(|a, b| a.bytes.end <= b.bytes.start)
        && frames.last().is_some_and(|last| last.bytes.end <= file.file_bytes);
    Ok(format_of(file, &movie, track)?.filter(|_| is_usable).map(|format| {
        let format = format.without_camera_tags();
        // Its length does not depend on the offsets in it.
        let head = head(&format, &frames, head(&format, &frames, 1 << 16).len() as u64);
        Abridged { head, shown_at_s, frames: frames.len() }
    }))
}

fn head(format: &PictureFormat, frames: &[StoredFrame], head_bytes: u64) -> Vec<u8> {
    let mut splice = Splice::new(format.clone(), 1, &[]);
    for frame in frames {
        splice.skip(head_bytes + frame.bytes.start - splice.file_bytes());
        splice.add_frames(std::slice::from_ref(frame), |shown_as| shown_as as u64);
    }
    let kind = boxed(b"ftyp", &[b"qt  ", &words(&[0x200]), b"qt  "]);
    // A box with no length goes on to the end of the file.
    [&kind[..], &splice.index(frames.len() as u64, &Metadata::default()), &words(&[0]), b"mdat"]
        .concat()
}
