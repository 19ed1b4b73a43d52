//! QuickTime and MP4 files.
//!
//! The reader seeks from box to box and streams through the timing tables, so a three-hour clip
//! costs the same memory as a three-second one.

mod abridged;
mod atom;
mod boxes;
mod braw;
mod channels;
mod edits;
mod fragments;
mod frames;
mod keyframe;
mod movie;
mod picture;
mod samples;
mod sound;
mod splice;
mod stamp;
mod stored;
mod tags;
mod text;
mod timing;
mod tmcd;
mod track;

use std::io::{Read, Seek};

pub use abridged::{Abridged, abridged};
pub use channels::ChannelLayout;
pub use frames::{FramePlace, FrameTimes, frame_places, frame_times};
pub use keyframe::{LoneKeyframe, lone_keyframe};
pub use sound::channel_layouts;
pub use splice::{PcmFormat, Splice};
pub use stamp::{add_timecode_track, set_channel_layouts};
pub use stored::{PictureFormat, StoredFrame, StoredFrames, stored_frames};
pub use text::{TextSample, text_samples};

use self::edits::{ShownFrames, shown_spans};
use self::movie::Movie;
use self::samples::Samples;
use self::tags::Tags;
use self::track::Track;
use crate::error::within;
use crate::limits::{MAX_CHANNELS, MAX_FRAMES, MAX_SIDE_PX};
use crate::window::Window;
use crate::{Created, Error, Metadata, Result, StreamId, TimecodeOrigin, Video, sony};

const UNFINISHED: &str = "it stops short, as when a recorder crashes or a copy is unfinished. \
                          The frames that it has can be used";

/// What [`read`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Header {
    /// The clip's description.
    pub metadata: Metadata,
    /// Whether the codec's name, bit depth, colour and field order need a look at the frames.
    pub needs_decoder: bool,
}

/// Reads a file's header, or returns `None` if the file is not QuickTime or MP4, whatever its name.
pub fn read(mut input: impl Read + Seek) -> Result<Option<Header>> {
    let file = &mut Window::new(&mut input)?;
    if !Movie::is_at_start_of(file)? {
        return Ok(None);
    }
    let movie = Movie::read(file)?;
    let mut header = Header {
        metadata: Metadata {
            container: "mov".into(),
            duration_s: movie.duration_s(),
            created: Created::from_quicktime(movie.clock.created, "mvhd"),
            cut_short: movie.overruns_file,
            ..Metadata::default()
        },
        needs_decoder: false,
    };
    let metadata = &mut header.metadata;
    if let Some(track) = movie.main_picture(file)? {
        let (mut video, is_complete) = picture::describe(track);
        within(video.width.max(video.height).into(), MAX_SIDE_PX.into(), "pixels on a side")?;
        video.orient(movie.matrix_of(track));
        read_timing(file, &movie, track, &mut video)?;
        // Fragments are chosen so that a recording outlives a crash, and this is then the only copy.
        if movie.overruns_file && movie.fragments.cadence_of(track.id).samples > 0 {
            (metadata.cut_short, metadata.is_unfinished) = (false, true);
            metadata.warnings.push(UNFINISHED.into());
            video.readable_bytes = movie.cut_header_offset;
        }
        metadata.cut_short |= Samples::of(file, track)?.least_file_bytes(file)? > file.file_bytes;
        header.needs_decoder = !is_complete;
        metadata.video = Some(video);
    }
    for track in movie.tracks.iter().filter(|track| &track.handler == b"soun") {
        if movie.sample_count(file, track)? > 0
            && let Some(audio) = sound::read(file, track)?
        {
            within(audio.channels.into(), MAX_CHANNELS.into(), "sound channels")?;
            metadata.audio.push(audio);
        }
    }
    // Damage in what is optional must not cost the clip.
    for read_optional in [read_tags, read_timecode, read_sony_xml, text::read_subtitle_tracks] {
        if let Err(error @ Error::Io(_)) = read_optional(file, &movie, metadata) {
            return Err(error);
        }
    }
    Ok(Some(header))
}

/// How long each track lasts, after its edit list.
pub fn track_durations_s(mut input: impl Read + Seek) -> Result<Vec<(StreamId, f64)>> {
    let file = &mut Window::new(&mut input)?;
    let movie = Movie::read(file)?;
    let duration = |track: &Track| {
        let spans = shown_spans(file, track, movie.clock)?;
        let lengths =
            spans.iter().map(|span| span.end.abs_diff(span.start).min(track.clock.duration));
        Ok((StreamId::Track(track.id), track.clock.seconds(lengths.fold(0, u64::saturating_add))))
    };
    movie.tracks.iter().map(duration).collect()
}

fn read_timing(
    file: &mut Window<'_>,
    movie: &Movie,
    track: &Track,
    video: &mut Video,
) -> Result<()> {
    within(movie.sample_count(file, track)?, MAX_FRAMES, "frames")?;
    let mut cadence = movie.fragments.cadence_of(track.id);
    let is_fragmented = cadence.samples > 0;
    let spans = shown_spans(file, track, movie.clock)?;
    let mut shown = ShownFrames::new(&spans);
    let samples = Samples::of(file, track)?.count;
    timing::for_each_run(file, track, samples, |run| {
        cadence.add(run.count, run.ticks);
        shown.add(run);
    })?;
    let (frames, shown_ticks) = if is_fragmented {
        (cadence.samples, cadence.ticks)
    } else {
        let lengths = spans.iter().map(|span| span.end.abs_diff(span.start).min(cadence.ticks));
        (shown.total()?, lengths.fold(0, u64::saturating_add))
    };
    within(frames, MAX_FRAMES, "frames")?;
    (video.frames, video.has_cuts) = (Some(frames), spans.len() > 1);
    video.duration_s = Some(track.clock.seconds(shown_ticks));
    if let Some((rate, variable)) = cadence.rate(track.clock.timescale) {
        (video.rate, video.variable_rate) = (Some(rate), variable);
    }
    Ok(())
}

fn read_tags(file: &mut Window<'_>, movie: &Movie, metadata: &mut Metadata) -> Result<()> {
    let mut tags = Tags::default();
    let keyed = movie.boxes.find(b"meta").map_or(Ok(()), |meta| tags.read_meta(file, meta));
    let user =
        movie.boxes.all(b"udta").take(4).try_for_each(|udta| tags.read_user_data(file, udta));
    tags.describe(metadata);
    if metadata.video.as_ref().is_some_and(|video| video.codec == "braw")
        && let Some(track) = movie.main_picture(file)?
    {
        let first_frame = Samples::of(file, track)?.first(file)?.unwrap_or_default();
        braw::describe(&tags, file.up_to(first_frame.start, braw::FRAME_TAG_BYTES)?, metadata);
    }
    keyed.and(user)
}

fn read_timecode(file: &mut Window<'_>, movie: &Movie, metadata: &mut Metadata) -> Result<()> {
    const RTMD_BYTES: u64 = 2048;
    let track_of = |format| movie.tracks.iter().find(|track| &track.format == format);
    if let Some(track) = track_of(b"tmcd") {
        metadata.reel = tmcd::reel(track).or(metadata.reel.take());
        metadata.set_timecode(tmcd::read(file, track, movie.clock)?, TimecodeOrigin::Tmcd);
    }
    if let Some(track) = track_of(b"rtmd")
        && let Some(sample) = Samples::of(file, track)?.first(file)?
    {
        let len = (sample.end - sample.start).min(RTMD_BYTES) as usize;
        sony::read_rtmd(file.up_to(sample.start, len)?, metadata);
    }
    Ok(())
}

fn read_sony_xml(file: &mut Window<'_>, movie: &Movie, metadata: &mut Metadata) -> Result<()> {
    if let Some(meta) = movie.top_level_meta
        && let Some(xml) = tags::past_version(file, meta)?.children(file)?.find(b"xml ")
    {
        let xml = String::from_utf8_lossy(xml.content(file)?.get(4..).unwrap_or_default());
        sony::read_clip_xml(xml.trim_end_matches('\0'), metadata);
    }
    Ok(())
}
