//! A sound take as an editor needs it: its files, and its length and its start in samples.

use std::path::Path;

use rushes_media::{AudioTrack, Editor, Rate, Recording, Timecode, has_sound_extension};

use super::picture::MAX_DURATION_S;
use crate::clock::{Rounding, convert, convert_up, count_at, count_in};
use crate::{Clip, ExportOptions, Mark};

/// How many of a take's channels get a track each.
pub(super) const MAX_CHANNELS: usize = 64;
const MAX_RATE_HZ: u32 = 10_000_000;

pub(super) struct Sound<'a> {
    /// Among the clips.
    pub place: usize,
    /// It has the log, which all the files share.
    pub clip: &'a Clip,
    /// In order of track. There is always one.
    pub files: Vec<SoundFile<'a>>,
    /// Samples a second.
    pub rate: Rate,
    pub samples: u64,
    /// In samples since midnight; 0 if the editor finds no timecode.
    pub start: u64,
    /// The frame that its start falls in.
    pub timecode: Option<Timecode>,
}

pub(super) struct SoundFile<'a> {
    /// Among those of its take, from 1.
    pub number: usize,
    pub path: &'a Path,
    pub name: String,
    pub tracks: &'a [AudioTrack],
    /// One for each channel, which may be empty.
    pub channel_names: Vec<&'a str>,
}

/// One channel of a take.
#[derive(Clone, Copy)]
pub(super) struct Channel<'a> {
    pub file: &'a SoundFile<'a>,
    /// In that file, from 1.
    pub number: usize,
    pub name: &'a str,
}

/// Whether a clip is sound alone, or a sound file that cannot be read.
pub(super) fn is_sound(clip: &Clip) -> bool {
    let is_whole_sound = clip.metadata.is_sound() && clip.error.is_none();
    is_whole_sound || clip.metadata.video.is_none() && has_sound_extension(&clip.path)
}

impl<'a> Sound<'a> {
    /// `None` unless the clip at that place is sound that an editor could use.
    pub(super) fn at(place: usize, clips: &'a [Clip], options: &'a ExportOptions) -> Option<Self> {
        let mut sound = Self::of(clips.get(place)?, options.editor)?;
        let others = options.sound_files.get(&place);
        if let Some(others) = others.filter(|it| it.len() == sound.unnamed_files()) {
            let (clip, mut channels) = (sound.clip, sound.files[0].channel_names.len());
            for (at, path) in (1..).zip(others) {
                let tracks = &clip.metadata.audio[at..=at];
                sound.files.push(SoundFile::new(clip, at + 1, path, tracks, channels));
                channels += tracks[0].channels as usize;
            }
        }
        Some(Self { place, ..sound })
    }

    /// The same with only its first file.
    pub(super) fn of(clip: &'a Clip, editor: Option<Editor>) -> Option<Self> {
        let metadata = &clip.metadata;
        let rate_hz = metadata.audio.first().filter(|_| is_sound(clip))?.sample_rate_hz;
        let rate = Rate::new(rate_hz.into(), 1).filter(|_| rate_hz <= MAX_RATE_HZ)?;
        let estimate = || Some((metadata.duration_s? * rate.fps()).round() as u64);
        let samples = metadata.recording.as_ref().map(|it| it.samples).or_else(estimate)?;
        if samples == 0 || samples as f64 / rate.fps() > MAX_DURATION_S {
            return None;
        }
        let timecode = metadata.timecode.filter(|&own| Some(own) == metadata.timecode_in(editor));
        let start_ns = timecode.and(metadata.time_of_day()).map_or(0, |it| it.start_ns.max(0));
        let start = count_in(start_ns, rate) as u64;
        let tracks = if is_split(clip) { &metadata.audio[..1] } else { &metadata.audio };
        let files = vec![SoundFile::new(clip, 1, &clip.path, tracks, 0)];
        Some(Self { place: 0, clip, files, rate, samples, start, timecode })
    }

    /// How many of its files are not among `files`.
    pub(super) fn unnamed_files(&self) -> usize {
        if is_split(self.clip) { self.clip.metadata.audio.len() - self.files.len() } else { 0 }
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = Channel<'_>> {
        self.files.iter().flat_map(SoundFile::channels).take(MAX_CHANNELS)
    }

    /// The whole frames that it fills, or else one.
    pub(super) fn frames(&self, rate: Rate) -> u64 {
        convert(self.samples, self.rate, rate).0.max(1)
    }

    /// Its timecode, unless that counts at a rate which was only assumed.
    pub(super) fn stated_timecode(&self) -> Option<Timecode> {
        let recording = self.clip.metadata.recording.as_ref();
        self.timecode.filter(|_| recording.is_none_or(|it| it.has_timecode_rate))
    }

    /// Midnight at a picture's rate. It drops labels if the recorder did, or else as the picture does.
    pub(super) fn clock_beside(&self, picture: Timecode) -> Timecode {
        let own = self.stated_timecode().filter(|it| it.label_fps().is_multiple_of(30));
        let is_drop_frame = own.unwrap_or(picture).is_drop_frame();
        Timecode::new(0, picture.rate(), is_drop_frame).unwrap_or(picture)
    }

    /// The timecode of a sample, which may be outside it, counted as `clock` is.
    pub(super) fn label(&self, sample: i64, clock: Timecode, rounding: Rounding) -> Timecode {
        let midnight = |it: Timecode| it.plus(-i64::from(it.frame()));
        match self.timecode {
            // A corrected start lies between two samples, and the nearer may be in another frame.
            Some(own)
                if (sample, rounding) == (0, Rounding::Down)
                    && midnight(own) == midnight(clock) =>
            {
                own
            }
            _ => {
                let since_midnight = sample.saturating_add_unsigned(self.start);
                midnight(clock).plus(count_at(since_midnight, self.rate, clock.rate(), rounding))
            }
        }
    }

    /// Those that are inside it, in order, counted in frames or samples of `rate`.
    pub(super) fn marks(&self, rate: Rate) -> Vec<Mark> {
        let (usual, length) = (Recording::USUAL_RATE, self.frames(rate));
        let own_length = convert_up(self.samples, self.rate, usual);
        let is_inside =
            |it: &&Mark| it.frame < own_length && it.last_frame.is_none_or(|last| last >= it.frame);
        let mut marks = Vec::from_iter(self.clip.marks.iter().filter(is_inside).map(|mark| {
            let frame = convert(mark.frame, usual, rate).0.min(length - 1);
            let end = |last: u64| convert_up(last.min(own_length) + 1, usual, rate).min(length);
            Mark { frame, last_frame: mark.last_frame.map(|it| end(it) - 1), ..mark.clone() }
        }));
        marks.sort_by_key(|mark| (mark.frame, mark.last_frame));
        marks
    }
}

/// Whether it has a file for each track.
fn is_split(clip: &Clip) -> bool {
    clip.metadata.recording.is_some() && clip.metadata.sound_atoms > 0
}

impl<'a> SoundFile<'a> {
    fn new(
        clip: &'a Clip,
        number: usize,
        path: &'a Path,
        tracks: &'a [AudioTrack],
        earlier_channels: usize,
    ) -> Self {
        let name = match number {
            1 => clip.name.clone(),
            _ => path.file_stem().unwrap_or_default().display().to_string(),
        };
        let names = clip.metadata.track_names().iter().skip(earlier_channels);
        let names = names.map(String::as_str).chain(std::iter::repeat(""));
        let channels = tracks.iter().map(|it| it.channels as usize).sum::<usize>();
        let channel_names = names.take(channels.min(MAX_CHANNELS)).collect();
        Self { number, path, name, tracks, channel_names }
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = Channel<'_>> {
        (1..).zip(&self.channel_names).map(|(number, name)| Channel { file: self, number, name })
    }
}

impl Channel<'_> {
    /// What a timeline calls it: `12A-T03 Boom`.
    pub(super) fn label(&self) -> String {
        format!("{} {}", self.file.name, self.name).trim_end().into()
    }
}
