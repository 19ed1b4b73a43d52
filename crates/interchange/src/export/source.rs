//! A file as an editor needs it: one rate, a length, and a timecode that counts its pictures.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rushes_media::{Editor, Metadata, Rate, Timecode, TimecodeOrigin, Video};

use super::picture::Picture;
use super::sequence::FrameSequence;
use super::synced::Synced;
use super::text::one_line;
use crate::{ChapterFile, Clip, Mark, clock};

/// A clip, or one chapter of it. Its frames are ticks of its clock, from its own first.
pub(super) struct Source<'a> {
    /// It has the log, and all else that the chapters of a take share.
    pub clip: &'a Clip,
    pub video: &'a Video,
    pub name: Cow<'a, str>,
    pub path: Cow<'a, Path>,
    pub proxy: Option<&'a Path>,
    pub rate: Rate,
    /// The frame of the clip that is its first.
    offset: u64,
    pub frames: u64,
    /// At `rate`, label for label; midnight if the editor finds no timecode.
    pub start: Timecode,
    /// The same at the timecode's own rate, if that keeps other time: 30 beside 29.97 gains over a
    /// minute a day. Formats that count seconds go by this.
    pub origin: Timecode,
    /// In order, and all inside it.
    pub marks: Vec<Mark>,
    /// Its sound, placed by its own first frame.
    pub synced: Option<Synced<'a>>,
}

pub(super) fn warning(path: &Path, what: &str) -> String {
    one_line(&format!("{} {what}", path.display()))
}

/// Whether a rate is whole or NTSC, which are all that some formats can state.
pub(super) fn has_timebase(rate: Rate) -> bool {
    rate.0.denominator() == 1 || is_ntsc(rate)
}

pub(super) fn is_ntsc(rate: Rate) -> bool {
    Rate::new(rate.fps().round() as u64 * 1000, 1001) == Some(rate)
}

impl<'a> Source<'a> {
    /// A clip's files in order, or why they cannot be described. They have no marks or sound yet.
    pub(super) fn all_of(
        clip: &'a Clip,
        picture: &Picture<'a>,
        files: &'a [ChapterFile],
        editor: Option<Editor>,
    ) -> Result<Vec<Self>, String> {
        let source = |metadata: &Metadata, ticks: Range<u64>| {
            let no_timecode = || format!("no timecode counts {} fps", picture.rate.label());
            let [start, origin] = starts(metadata, editor, picture.rate).ok_or_else(no_timecode)?;
            Ok::<_, String>(Self {
                clip,
                video: picture.video,
                name: Cow::Borrowed(&clip.name),
                path: Cow::Borrowed(&clip.path),
                proxy: clip.proxy.as_deref(),
                rate: picture.rate,
                offset: ticks.start,
                frames: ticks.end - ticks.start,
                start,
                origin,
                marks: Vec::new(),
                synced: None,
            })
        };
        if !clip.metadata.is_chaptered() {
            return Ok(vec![source(&clip.metadata, 0..picture.frames)?]);
        }
        let mut sources = Vec::new();
        for (at, chapter) in clip.metadata.chapters(&clip.path).into_iter().enumerate() {
            let last = chapter.first_frame.saturating_add(chapter.frames);
            let ticks = picture.tick(chapter.first_frame)..picture.tick(last);
            let mut source = source(&chapter.metadata, ticks)?;
            source.path = files.get(at).map_or(chapter.path.into(), |file| (&file.path).into());
            // The take's own proxy has every chapter, so it is no proxy of this file.
            source.proxy = files.get(at).and_then(|file| file.proxy.as_deref());
            source.name = source.path.file_stem().unwrap_or_default().display().to_string().into();
            sources.extend(Some(source).filter(|source| source.frames > 0));
        }
        match sources.is_empty() {
            true => Err("the lengths of its chapters are unknown. Scan it again".into()),
            false => Ok(sources),
        }
    }

    /// Those of some frames of its clip that it has, counted from its own first.
    pub(super) fn share_of(&self, frames: &Range<u64>) -> Option<Range<u64>> {
        let [first, end] = [frames.start, frames.end]
            .map(|frame| frame.saturating_sub(self.offset).min(self.frames));
        (first < end).then_some(first..end)
    }

    /// Takes its share of its clip's marks. A select that crosses a join is in both files.
    pub(super) fn take_marks(&mut self, marks: &[Mark]) {
        let share = |mark: &Mark| {
            let own = self.share_of(&(mark.frame..mark.last_frame.unwrap_or(mark.frame) + 1))?;
            let last_frame = mark.last_frame.map(|_| own.end - 1);
            Some(Mark { frame: own.start, last_frame, text: mark.text.clone() })
        };
        self.marks = marks.iter().filter_map(share).collect();
    }

    /// Takes the sound that its clip is synced to.
    pub(super) fn take_sound(&mut self, synced: Option<&Synced<'a>>) {
        self.synced = synced.map(|it| it.starting_at(self.offset, self.rate));
    }

    /// Its sound, if any of that plays during these frames.
    pub(super) fn synced_during(&self, frames: &Range<u64>) -> Option<&Synced<'a>> {
        self.synced.as_ref().filter(|it| it.samples_during(frames, self.rate).is_some())
    }

    pub(super) fn is_first_of_clip(&self) -> bool {
        self.offset == 0
    }

    pub(super) fn sequence(&self) -> Option<FrameSequence<'_>> {
        FrameSequence::starting_with(&self.path, self.frames)
    }

    /// What names all of it: its path, or a sequence's with the range of its numbers.
    pub(super) fn whole_path(&self) -> PathBuf {
        self.sequence().map_or_else(|| self.path.to_path_buf(), |it| it.path_with_range())
    }

    pub(super) fn timecode(&self, frame: u64) -> Timecode {
        self.start.plus(frame as i64)
    }

    /// `DF` or `NDF`.
    pub(super) fn counting(&self) -> &'static str {
        counting(self.start)
    }
}

pub(super) fn counting(timecode: Timecode) -> &'static str {
    if timecode.is_drop_frame() { "DF" } else { "NDF" }
}

/// A file's `start` and `origin`.
fn starts(metadata: &Metadata, editor: Option<Editor>, rate: Rate) -> Option<[Timecode; 2]> {
    let Some(own) = metadata.timecode_in(editor) else {
        return Timecode::new(0, rate, false).map(|midnight| [midnight; 2]);
    };
    let start = clock::at_rate(own, rate)?;
    // Outside a track of its own, a timecode is given the picture's rate, however rough that is.
    let has_own_rate =
        has_timebase(own.rate()) || metadata.timecode_origin == Some(TimecodeOrigin::Tmcd);
    let (_, keeps_time) = clock::convert(1, own.rate(), rate);
    Some([start, if has_own_rate && !keeps_time { own } else { start }])
}
