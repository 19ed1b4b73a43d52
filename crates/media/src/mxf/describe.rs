//! Putting a file's tracks and its origin together.

use super::codec::Codec;
use super::essence::first_frame;
use super::klv::malformed;
use super::packages::Packages;
use super::partition::Partition;
use super::streams::{Stream, streams};
use super::{index, maker, origin, picture, sound};
use crate::error::within;
use crate::limits::MAX_FRAMES;
use crate::window::Window;
use crate::{Metadata, Result, TimecodeOrigin, Video};

/// What an MXF file's header says.
pub(crate) struct Header {
    pub(crate) metadata: Metadata,
    /// Whether it has essence that is not known here, which only a decoder can describe.
    pub(crate) needs_decoder: bool,
}

pub(super) fn describe(
    file: &mut Window<'_>,
    header: &Partition,
    packages: &Packages<'_>,
) -> Result<Header> {
    let mut streams = streams(packages);
    streams.retain(|it| it.is_picture() || it.is_sound());
    let picture = streams.iter().find(|it| it.is_picture());
    let main = picture.or(streams.first());
    let main = main.ok_or(malformed("no track of picture or sound", packages.sets.offset))?;
    let (timecode, reel) = origin::timecode_and_reel(packages, main);
    let mut metadata = Metadata {
        container: "mxf".into(),
        timecode,
        timecode_origin: timecode.map(|_| TimecodeOrigin::Mxf),
        reel,
        created: maker::created(packages),
        camera: maker::camera(packages.sets),
        cut_short: header.is_cut_short(file.file_bytes),
        ..Metadata::default()
    };
    // An atom's file is named by a machine, and its clip by a person.
    metadata.add_details([("Title", packages.material.name().filter(|_| header.is_atom))]);

    let mut needs_decoder = false;
    if let Some(stream) = picture {
        let (video, is_complete) = describe_picture(file, header, stream, streams.len() == 1)?;
        (metadata.duration_s, needs_decoder) = (video.duration_s, !is_complete);
        metadata.video = Some(video);
    }
    for stream in streams.iter().filter(|it| it.is_sound()) {
        let (track, is_known) = sound::describe(stream)?;
        needs_decoder |= !is_known;
        metadata.audio.extend(Some(track).filter(|it| it.channels > 0));
        let duration_s = stream.units().zip(stream.rate).map(|(units, it)| units as f64 / it.fps());
        metadata.duration_s = metadata.duration_s.into_iter().chain(duration_s).reduce(f64::max);
    }
    Ok(Header { metadata, needs_decoder })
}

/// Also says whether the description is complete.
fn describe_picture(
    file: &mut Window<'_>,
    header: &Partition,
    stream: &Stream<'_>,
    is_only_track: bool,
) -> Result<(Video, bool)> {
    let codec = Codec::of(stream.descriptor);
    let number = stream.track.number().filter(|_| !is_only_track).map(u32::to_be_bytes);
    let frame = match codec.filter(|it| !it.needs_no_frame()) {
        Some(codec) => first_frame(file, header, number)?.and_then(|it| codec.read_frame(it)),
        None => None,
    };
    // A decoder can learn no more from a frame that is not there.
    let is_complete = frame.is_some()
        || codec.is_some_and(|it| it.needs_no_frame() || header.is_cut_short(file.file_bytes));
    let mut video = picture::describe(stream, codec, frame)?;
    // A file that was written to a pipe has its length only in its index.
    video.frames = match stream.units() {
        None => index::read(file, header, stream)?.map(|index| index.units()),
        units => units,
    };
    within(video.frames.unwrap_or(0), MAX_FRAMES, "frames")?;
    video.duration_s = video.frames.zip(video.rate).map(|(frames, it)| frames as f64 / it.fps());
    Ok((video, is_complete))
}
