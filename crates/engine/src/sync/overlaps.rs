//! Which takes were being recorded while a picture was, by timecode and date.

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use rushes_media::{Metadata, TimeOfDay};

const SECOND_NS: i64 = 1_000_000_000;
const DAY_S: i64 = 86_400;
/// Less than a frame in common is only two recordings that touch.
const LEAST_OVERLAP_NS: i64 = SECOND_NS / 60;

/// What their dates say of a picture and a sound, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Day {
    /// Their clocks are under half a day apart, which allows for a camera that writes UTC.
    Same,
    /// Only their dates are alike.
    SameDate,
    Unknown,
    Other,
}

/// A take whose timecodes overlap a picture's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Overlap {
    /// Its place among the sounds.
    pub(super) sound: usize,
    /// The time in it at the picture's first frame.
    pub(super) offset_ns: i64,
    pub(super) length_ns: i64,
    pub(super) day: Day,
}

/// When a clip was recorded.
#[derive(Clone, Copy)]
pub(super) struct Span {
    time: TimeOfDay,
    length_ns: i64,
    clock_s: Option<i64>,
}

/// A clip's date and time as its maker's clock showed them, from 1970. A date alone gets the timecode's time.
pub(super) fn clock_s(clip: &Metadata) -> Option<i64> {
    let clock: DateTime = clip.created.as_ref()?.clock.parse().ok()?;
    let timecode = clip.time_of_day().filter(|_| clock.time() == Time::midnight());
    let later_s = timecode.map_or(0, |it| it.start_ns % it.day_ns / SECOND_NS);
    Some(Offset::UTC.to_timestamp(clock).ok()?.as_second() + later_s)
}

/// Whether two clocks that were read at one timecode were on one day.
pub(super) fn is_same_day(a_s: i64, b_s: i64) -> bool {
    (a_s - b_s).abs() < DAY_S / 2
}

pub(super) fn length_ns(clip: &Metadata) -> i64 {
    let length_s = clip.video.as_ref().and_then(|it| it.duration_s).or(clip.duration_s);
    // No file's claim can then overflow a sum.
    (length_s.unwrap_or(0.0).min(100.0 * DAY_S as f64) * 1e9).round() as i64
}

impl Span {
    pub(super) fn of(clip: &Metadata) -> Option<Self> {
        Some(Self { time: clip.time_of_day()?, length_ns: length_ns(clip), clock_s: clock_s(clip) })
    }

    /// For a picture that starts so long after a sound.
    fn overlap(&self, (place, sound): &(usize, Self), offset_ns: i64) -> Option<Overlap> {
        let length_ns = (offset_ns + self.length_ns).min(sound.length_ns) - offset_ns.max(0);
        let day = match self.clock_s.zip(sound.clock_s.map(|it| it + offset_ns / SECOND_NS)) {
            None => Day::Unknown,
            Some((own, other)) if is_same_day(own, other) => Day::Same,
            Some((own, other)) if own.div_euclid(DAY_S) == other.div_euclid(DAY_S) => Day::SameDate,
            Some(_) => Day::Other,
        };
        (length_ns >= LEAST_OVERLAP_NS).then_some(Overlap {
            sound: *place,
            offset_ns,
            length_ns,
            day,
        })
    }
}

/// Sounds in order of timecode, so that a picture meets only its neighbours.
pub(super) struct Timetable {
    sounds: Vec<(usize, Span)>,
    longest_ns: i64,
}

impl Timetable {
    pub(super) fn new<'a>(sounds: impl IntoIterator<Item = &'a Metadata>) -> Self {
        // A program that writes a movie with no picture starts it at zero, whenever it was recorded.
        let is_timed = |(_, it): &(_, &Metadata)| {
            it.recording.is_some() || it.timecode.is_some_and(|it| it.frame() > 0)
        };
        let spans = sounds
            .into_iter()
            .enumerate()
            .filter(is_timed)
            .filter_map(|(at, it)| Some((at, Span::of(it)?)));
        let mut sounds = Vec::from_iter(spans);
        sounds.sort_by_key(|(_, span)| span.time.start_ns);
        Self { longest_ns: sounds.iter().map(|(_, it)| it.length_ns).max().unwrap_or(0), sounds }
    }

    /// The likeliest day first, and in each the longest.
    pub(super) fn overlaps(&self, picture: &Metadata) -> Vec<Overlap> {
        let (Some(picture), mut found) = (Span::of(picture), Vec::new()) else { return Vec::new() };
        // Either may have started before a midnight that the other started after.
        for days in [0, 1, -1] {
            let start_ns = picture.time.start_ns + days * picture.time.day_ns;
            let first = self
                .sounds
                .partition_point(|(_, it)| it.time.start_ns < start_ns - self.longest_ns);
            let near = self.sounds[first..]
                .iter()
                .take_while(|(_, it)| it.time.start_ns < start_ns + picture.length_ns);
            found.extend(
                near.filter_map(|sound| picture.overlap(sound, start_ns - sound.1.time.start_ns)),
            );
        }
        found.sort_by_key(|it| (it.day, -it.length_ns, it.sound));
        found
    }
}
