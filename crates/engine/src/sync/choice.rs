//! Which sound a picture gets, from what its timecode says and what was heard. Nothing is guessed.

use std::cmp::Reverse;

use rushes_catalog::{Certainty, Clip, SoundPair, SyncMethod};
use rushes_worker::jobs::sync::{Hearing, Match};

use super::overlaps::{Day, Overlap, clock_s, is_same_day, length_ns};

/// Sound takes this long to reach a camera 12 m away, which is no fault of the timecode.
const FLIGHT_NS: i64 = 35_000_000;
/// Recorders whose clocks put a picture closer than this were running together.
const SAME_MOMENT_NS: u64 = 2_000_000_000;
const EXTRACT_SLACK_NS: i64 = 100_000_000;
/// A match with this share of the best one's length is as good.
const AS_LONG: f64 = 0.9;
/// Of two takes of one playback, the true one has the same room and voices too.
const CLEARLY_STRONGER: f64 = 1.5;

/// A pair, or why there is none, with the remedy.
pub(super) type Choice = Result<SoundPair, String>;

pub(super) struct Evidence<'a> {
    pub(super) picture: &'a Clip,
    pub(super) sounds: &'a [Clip],
    pub(super) overlaps: &'a [Overlap],
    /// `None` if it was not listened to.
    pub(super) hearing: Option<&'a Hearing>,
    /// For each sound, whether it could be listened to.
    pub(super) is_heard: &'a [bool],
    pub(super) uses_timecode: bool,
}

fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round() as i64
}

fn name_of(clip: &Clip) -> std::path::Display<'_> {
    let path = &clip.location().relative_path;
    path.file_name().map_or(&**path, std::path::Path::new).display()
}

/// Whether two clips hold one take, as one file and a file for each track do.
pub(super) fn is_same_take(a: &Clip, b: &Clip) -> bool {
    let marks = |Clip { metadata, .. }: &Clip| {
        let (recording, take) =
            (metadata.recording.as_ref()?, metadata.details.get("Take").cloned());
        let labels = (
            metadata.created.clone(),
            metadata.reel.clone(),
            metadata.details.get("Scene").cloned(),
        );
        // Another day's take may have the same timecode and length.
        (labels.0.is_some() || take.is_some()).then_some((
            recording.start?,
            recording.samples,
            labels,
            take,
        ))
    };
    a.id == b.id || marks(a).is_some_and(|own| Some(own) == marks(b))
}

impl Evidence<'_> {
    pub(super) fn choose(&self) -> Choice {
        let matches = self.hearing.iter().flat_map(|it| &it.matches);
        let (extracts, takes): (Vec<_>, Vec<_>) = matches.partition(|it| self.is_extract(it));
        match [takes, extracts].iter().find(|it| !it.is_empty()) {
            Some(matches) => self.by_waveform(matches),
            None => self.by_timecode(),
        }
    }

    /// Whether a sound starts and ends with the picture, as its own does when an editor has saved that.
    fn is_extract(&self, found: &Match) -> bool {
        let [own_ns, other_ns] =
            [self.picture, &self.sounds[found.sound]].map(|it| length_ns(&it.metadata));
        nanoseconds(found.offset_s).abs().max((own_ns - other_ns).abs()) < EXTRACT_SLACK_NS
    }

    /// Of takes that serve equally, the one with most tracks, in fewest files.
    fn rank(&self, sound: usize) -> impl Ord + use<> {
        let sound = &self.sounds[sound].metadata;
        (Reverse(sound.audio_channels()), sound.sound_atoms)
    }

    /// Whether two takes both cover some of the picture, given its offset in each.
    fn compete(&self, places: [(usize, i64); 2]) -> bool {
        let [a, b] = places.map(|(sound, offset_ns)| {
            -offset_ns..length_ns(&self.sounds[sound].metadata) - offset_ns
        });
        a.start.max(b.start).max(0) < a.end.min(b.end).min(length_ns(&self.picture.metadata))
    }

    /// Whether their recorders' dates put the picture on one day. `None` if either has none.
    fn agree_on_day(&self, places: [(usize, i64); 2]) -> Option<bool> {
        let [a, b] = places.map(|(sound, offset_ns)| {
            Some(clock_s(&self.sounds[sound].metadata)? + offset_ns / 1_000_000_000)
        });
        Some(is_same_day(a?, b?))
    }

    fn by_waveform(&self, matches: &[Match]) -> Choice {
        let on_its_day = |found: &Match| {
            self.overlaps.iter().find(|it| it.sound == found.sound && it.day != Day::Other)
        };
        let (first, longest_s) =
            (&matches[0], matches.iter().map(|it| it.matched_s).fold(0.0, f64::max));
        let equals = Vec::from_iter(matches.iter().filter(|it| {
            it.matched_s >= AS_LONG * longest_s && it.strength * CLEARLY_STRONGER >= first.strength
        }));
        let best = equals.iter().min_by_key(|it| (on_its_day(it).is_none(), self.rank(it.sound)));
        let best = best.copied().unwrap_or(first);
        let (offset_ns, overlap) = (nanoseconds(best.offset_s), on_its_day(best));
        if overlap.is_none()
            && let Some(rival) =
                matches.iter().find(|it| it.sound != best.sound && self.are_other_times([best, it]))
        {
            let [one, other] = [best, rival].map(|it| name_of(&self.sounds[it.sound]));
            return Err(format!("its sound matches both {one} and {other}. Pair it by hand"));
        }
        let error_ns = overlap.map(|it| offset_ns - it.offset_ns);
        let fps = self.picture.metadata.clock_rate().map_or(25.0, |it| it.fps());
        let half_frame_ns = nanoseconds(0.5 / fps);
        let agrees =
            |error_ns: i64| (-half_frame_ns.max(FLIGHT_NS)..=half_frame_ns).contains(&error_ns);
        let mut pair = match overlap.filter(|_| error_ns.is_some_and(agrees)) {
            Some(it) => {
                SoundPair::new(self.sounds[best.sound].id, it.offset_ns, SyncMethod::Timecode)
            }
            None => SoundPair::new(self.sounds[best.sound].id, offset_ns, SyncMethod::Waveform),
        };
        (pair.certainty, pair.timecode_error_ns) = (Certainty::Confirmed, error_ns);
        pair.strength_tenths = Some((best.strength * 10.0).round() as u32);
        pair.drift_ppm = best.drift_ppm.map(|it| it.round() as i32);
        Ok(pair)
    }

    /// Whether one recorder made two takes at different times, so that only one can be the picture's.
    fn are_other_times(&self, matches: [&Match; 2]) -> bool {
        let places = matches.map(|it| (it.sound, nanoseconds(it.offset_s)));
        let [a, b] = places.map(|(sound, _)| &self.sounds[sound]);
        let start_ns = |(sound, offset_ns): (usize, i64)| {
            Some(self.sounds[sound].metadata.time_of_day()?.start_ns + offset_ns)
        };
        let are_at_once = match places.map(start_ns) {
            [Some(a_ns), Some(b_ns)] => {
                a_ns.abs_diff(b_ns) < SAME_MOMENT_NS && self.agree_on_day(places) != Some(false)
            }
            // With no clock, only its own folder shows a second recorder, and only its name a conversion.
            _ => {
                let [a, b] = [a, b].map(|it| it.location().path());
                a.parent() != b.parent() || a.file_stem() == b.file_stem()
            }
        };
        a.metadata.camera == b.metadata.camera && self.compete(places) && !are_at_once
    }

    fn by_timecode(&self) -> Choice {
        let Some(first) = self.overlaps.first() else { return Err(self.why_none()) };
        let likely = || self.overlaps.iter().filter(|it| it.day == first.day);
        let longest = likely().filter(|it| it.length_ns == first.length_ns);
        let best = longest.min_by_key(|it| self.rank(it.sound)).unwrap_or(first);
        let (sound, name) = (&self.sounds[best.sound], name_of(&self.sounds[best.sound]));
        if best.day == Day::Other {
            return Err(format!(
                "its timecode is in {name}, but that is of another day. If a clock was wrong, correct the date"
            ));
        }
        let is_rival = |other: &&Overlap| {
            let places = [best, other].map(|it| (it.sound, it.offset_ns));
            let agreement = self.agree_on_day(places);
            !is_same_take(sound, &self.sounds[other.sound])
                && (agreement == Some(false) || (agreement.is_none() && self.compete(places)))
        };
        if let Some(rival) = likely().find(is_rival) {
            let other = name_of(&self.sounds[rival.sound]);
            return Err(format!(
                "its timecode is in both {name} and {other}, and no date says which is of its day. \
                 Sync one day's folders, or correct the date"
            ));
        }
        let hearing = self.hearing.filter(|it| it.is_lively && self.is_heard[best.sound]);
        let earlier =
            self.picture.sound.as_ref().map(|it| it.pair).filter(|it| it.clip == sound.id);
        // A sync takes no pair away, so one that it would not have made becomes doubtful.
        if earlier.is_none() && hearing.is_some_and(|it| it.refuted.contains(&best.sound)) {
            return Err(format!(
                "its timecode is in {name}, but it heard something else. If they do belong together, sync by timecode alone"
            ));
        }
        let mut pair = SoundPair::new(sound.id, best.offset_ns, SyncMethod::Timecode);
        let was_doubted = earlier.is_some_and(|it| {
            (it.offset_ns, it.certainty) == (best.offset_ns, Certainty::Doubtful)
        });
        if hearing.is_some() || was_doubted {
            pair.certainty = Certainty::Doubtful;
        }
        Ok(pair)
    }

    fn why_none(&self) -> String {
        if self.sounds.is_empty() {
            return "the library has no sound of its day. Scan the recorder's card".into();
        }
        if !self.uses_timecode && self.hearing.is_none() {
            return "none of the sound is here. Connect its drive".into();
        }
        let timecode = self.uses_timecode.then_some(match self.picture.metadata.timecode {
            Some(_) => "no take has its timecode",
            None => "it has no timecode",
        });
        let waveform = self.hearing.map(|hearing| match hearing {
            Hearing { repeats: true, .. } => "its own sound fits in several places",
            Hearing { is_lively: true, .. } if self.is_heard.contains(&false) => {
                "its own sound matches none of the takes that could be read"
            }
            Hearing { is_lively: true, .. } => "its own sound matches no take",
            _ => "it has no sound of its own to go by",
        });
        Vec::from_iter(timecode.into_iter().chain(waveform)).join(", and ")
    }
}
