//! Where the essence came from: its timecode, and the reel that this counts on.

use super::packages::{DURATION, Package, Packages, Track};
use super::sets::Set;
use super::streams::Stream;
use crate::{Rate, Timecode};

const PULLDOWN: u8 = 0x0C;
const TIMECODE: u8 = 0x14;
const TAPE_DESCRIPTOR: u8 = 0x2E;

const INPUT_SEGMENT: u16 = 0x0D01;
const START_POSITION: u16 = 0x1201;
const START_TIMECODE: u16 = 0x1501;
const TIMECODE_BASE: u16 = 0x1502;
const DROP_FRAME: u16 = 0x1503;

/// A file made from a file made from a tape of a film is four. Packages can also name each other.
const MOST_GENERATIONS: usize = 8;

/// A package, and how far into it the essence starts.
struct Source<'a> {
    package: &'a Package<'a>,
    start_s: f64,
}

/// The timecode of a stream's first edit unit, and its reel.
///
/// Avid gives the material package no timecode. It is the tape's, at the place that the file
/// package's clip names.
pub(super) fn timecode_and_reel<'a>(
    packages: &'a Packages<'a>,
    stream: &Stream<'a>,
) -> (Option<Timecode>, Option<String>) {
    let mut sources = sources_of(packages, stream.track);
    let is_tape = |it: &Source<'_>| it.package.descriptor.map(Set::class) == Some(TAPE_DESCRIPTOR);
    sources.sort_by_key(|it| !is_tape(it));
    let [material, file] =
        [&packages.material, stream.package].map(|package| Source { package, start_s: 0.0 });
    let picture_rate = stream.rate.filter(|_| stream.is_picture()).map(Rate::tidied);
    let timecode = ([&material].into_iter().chain(&sources).chain([&file]))
        .find_map(|source| timecode_of(packages, source, picture_rate));
    (timecode, sources.first().and_then(|it| it.package.name()))
}

/// What a file package's track was made from, and what that was made from.
fn sources_of<'a>(packages: &'a Packages<'a>, mut track: &'a Track<'a>) -> Vec<Source<'a>> {
    let (mut sources, mut start_s) = (Vec::new(), 0.0);
    while sources.len() < MOST_GENERATIONS
        && let Some((clip, (package, earlier))) =
            track.clips.iter().find_map(|&clip| Some((clip, packages.source_of(clip)?)))
    {
        let start = clip.length(START_POSITION).unwrap_or(0);
        start_s += track.rate().map_or(0.0, |rate| start as f64 / rate.fps());
        sources.push(Source { package, start_s });
        track = earlier;
    }
    sources
}

fn timecode_of(
    packages: &Packages<'_>,
    source: &Source<'_>,
    picture_rate: Option<Rate>,
) -> Option<Timecode> {
    let read = |track: &Track<'_>| {
        let track_rate = track.rate()?.tidied();
        let (component, into) = component_at(track, (source.start_s * track_rate.fps()).round())?;
        let is_pulled_down = component.class() == PULLDOWN;
        let component =
            if is_pulled_down { packages.sets.child(component, INPUT_SEGMENT)? } else { component };
        let start = start_of(component, [picture_rate, Some(track_rate)])?;
        // A pulldown shows 30 labels a second on a track of 24, which then has labels of its own.
        let rate = if is_pulled_down { track_rate } else { start.rate() };
        let in_frames = |count: f64, own: Rate| (count * rate.fps() / own.fps()).round() as i64;
        let first = in_frames(start.frame().into(), start.rate());
        Some(Timecode::new(first, rate, start.is_drop_frame())?.plus(in_frames(into, track_rate)))
    };
    // Track 1 has the source's own timecode, and Avid keeps auxiliary ones on later numbers.
    let mut tracks = Vec::from_iter(&source.package.tracks);
    tracks.sort_by_key(|track| track.number() > Some(1));
    tracks.into_iter().find_map(read)
}

/// The component that holds a position, or else the last, and how far into it that is.
fn component_at<'a>(track: &Track<'a>, mut position: f64) -> Option<(&'a Set, f64)> {
    let (&last, earlier) = track.components.split_last()?;
    for &component in earlier {
        match component.length(DURATION).map(|length| position - length as f64) {
            Some(later @ 0.0..) => position = later,
            _ => return Some((component, position)),
        }
    }
    Some((last, position))
}

/// A component has only the number of labels in a second, so the exact rate is one of `rates`.
fn start_of(component: &Set, rates: [Option<Rate>; 2]) -> Option<Timecode> {
    let base = component.array(TIMECODE_BASE).filter(|_| component.class() == TIMECODE)?;
    let (base, is_drop_frame) = (u16::from_be_bytes(base), component.u8(DROP_FRAME) > Some(0));
    let mut rates = rates.into_iter().flatten();
    let is_ntsc = is_drop_frame || rates.clone().any(|rate| rate.0.denominator() == 1001);
    let rate = (rates.find(|rate| rate.fps().round() == f64::from(base)))
        .or(Rate::new(1000 * u64::from(base), if is_ntsc { 1001 } else { 1000 }))?;
    Timecode::new(component.i64(START_TIMECODE)?, rate, is_drop_frame)
}
