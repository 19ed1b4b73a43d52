//! Turning ffprobe's list of packets, or of frames, into stretches.

use std::ops::{Range, RangeInclusive};

use super::part::Part;
use super::stretch::{Jumping, Naming, Stretch, are_distinct};
use crate::ffmpeg::Entry;

/// FFmpeg closes the gap at a step of the clock beyond these, and so a proxy has none.
const CLOCK_STEPS_US: RangeInclusive<i64> = -100_000..=10_000_000;

/// Where frames share a program stream's packs, only some have timestamps, and FFmpeg's for the
/// rest are out by up to this many.
const LOOSE_STAMP_FRAMES: f64 = 3.5;

impl Part {
    /// The packets that each start a frame.
    fn pictures<'a>(&self, packets: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
        let field_us = if self.may_have_fields() { 0.75 * self.frame_us() } else { 0.0 };
        let mut awaits_second_field = false;
        packets.iter().filter(move |packet| {
            let is_field = packet.duration_us.is_some_and(|us| (us as f64) < field_us);
            let is_second = awaits_second_field && is_field && !packet.is_keyframe;
            awaits_second_field = is_field && !is_second;
            !is_second && !packet.is_hidden
        })
    }

    /// The timestamps of the packets that did not become frames, as decoding cannot begin before a
    /// keyframe. `None` if the two differ in any other way.
    pub(super) fn lost_at_start(&self, packets: &[Entry], frames: &[Entry]) -> Option<Vec<i64>> {
        let decoded_us = frames.iter().map(|it| it.stamp_us).collect::<Option<Vec<_>>>()?;
        let mut lost_us =
            self.pictures(packets).map(|it| it.stamp_us).collect::<Option<Vec<_>>>()?;
        let pictures = lost_us.len();
        lost_us.retain(|us| decoded_us.binary_search(us).is_err());
        let keyframe_us = packets.iter().find(|it| it.is_keyframe).and_then(|it| it.stamp_us);
        let is_alike = are_distinct(&decoded_us)
            && lost_us.len() + decoded_us.len() == pictures
            && lost_us.iter().all(|&us| Some(us) < keyframe_us);
        is_alike.then_some(lost_us)
    }

    /// Splits a stream where its clock starts again, as at a join. Each piece has its bytes.
    fn pieces<'a>(&self, entries: &'a [Entry]) -> Vec<(&'a [Entry], Option<Range<u64>>)> {
        let (mut starts, mut before_us) = (vec![(0, 0)], None);
        for (at, entry) in entries.iter().enumerate().filter(|_| self.is_stream()) {
            let Some(now_us) = entry.decoded_us.or(entry.stamp_us) else { continue };
            let step_us = before_us.replace(now_us).map_or(0, |before_us| now_us - before_us);
            if !CLOCK_STEPS_US.contains(&step_us) && (step_us < 0 || entry.is_keyframe) {
                let offset = entries[at..].iter().take(8).filter_map(|it| it.offset).min();
                starts.extend(offset.map(|offset| (at, offset)));
            }
        }
        let ends = starts.iter().copied().skip(1).chain([(entries.len(), 0)]);
        let piece = |(&(first, from), (end, to))| {
            (&entries[first..end], (starts.len() > 1).then_some(from..to))
        };
        starts.iter().zip(ends).map(piece).collect()
    }

    /// `None` unless each has a timestamp of its own.
    pub(super) fn of_packets(
        &self,
        packets: &[Entry],
        mut lost_us: &[i64],
    ) -> Option<Vec<Stretch>> {
        let naming = if self.container == "matroska" { Naming::Stored } else { Naming::Stamped };
        let mut stretches = Vec::new();
        for (packets, bytes) in self.pieces(packets) {
            let pictures = self.pictures(packets).map(|it| Some((it.stamp_us?, it.is_keyframe)));
            let mut pictures = pictures.collect::<Option<Vec<_>>>()?;
            pictures.retain(|(us, _)| !lost_us.contains(us));
            pictures.sort_unstable();
            lost_us = &[];
            let keyframes = (0..pictures.len()).filter(|&at| pictures[at].1).collect();
            let stamps_us = Vec::from_iter(pictures.into_iter().map(|(us, _)| us));
            are_distinct(&stamps_us).then_some(())?;
            stretches.push(Stretch { bytes, ..self.stretch(stamps_us, keyframes, naming) });
        }
        Some(stretches.into_iter().filter(Stretch::is_sound).collect())
    }

    pub(super) fn of_frames(&self, frames: &[Entry]) -> Vec<Stretch> {
        let stretch = |(frames, bytes): (&[Entry], _)| {
            let (stamps_us, in_step) = self.repaired_stamps(frames);
            let keyframes = (0..frames.len()).filter(|&at| frames[at].is_keyframe);
            let offsets = keyframes.clone().filter_map(|at| Some((at, frames[at].offset?)));
            let is_resized = |&at: &usize| frames[at].size_px != frames[at - 1].size_px;
            let resizes = (1..frames.len()).filter(is_resized).collect();
            if self.is_bare() {
                let stretch = self.stretch(stamps_us, keyframes.collect(), Naming::Counted);
                return Stretch {
                    jumping: Jumping::Nowhere { offsets: offsets.collect() },
                    resizes,
                    ..stretch
                };
            }
            let keyframes = keyframes.take_while(|&at| at < in_step).collect();
            Stretch { bytes, resizes, ..self.stretch(stamps_us, keyframes, Naming::Counted) }
        };
        self.pieces(frames).into_iter().map(stretch).filter(Stretch::is_sound).collect()
    }

    /// A rising timestamp for each frame, and how many frames come before the file's own go back.
    fn repaired_stamps(&self, frames: &[Entry]) -> (Vec<i64>, usize) {
        let after = |(from, us): (usize, i64), at: usize| {
            us + ((at - from) as f64 * self.frame_us()).round() as i64
        };
        let (mut stamps_us, mut anchor, mut in_step) = (Vec::new(), (0, 0), frames.len());
        for (at, frame) in frames.iter().enumerate() {
            let last_us = stamps_us.last().copied().unwrap_or(i64::MIN);
            match frame.stamp_us {
                Some(us) if us > last_us => anchor = (at, us),
                Some(us) if us < last_us - 1_000_000 => in_step = in_step.min(at),
                _ => {}
            }
            stamps_us.push(after(anchor, at));
        }
        let even_us = Vec::from_iter((0..frames.len()).map(|at| after((0, stamps_us[0]), at)));
        let is_near =
            |(a, b): (&i64, &i64)| (a.abs_diff(*b) as f64) < LOOSE_STAMP_FRAMES * self.frame_us();
        let share_packs = frames.iter().any(|it| it.offset.is_none());
        let is_even =
            self.container == "mpeg" && share_packs && stamps_us.iter().zip(&even_us).all(is_near);
        (if is_even { even_us } else { stamps_us }, in_step)
    }
}
