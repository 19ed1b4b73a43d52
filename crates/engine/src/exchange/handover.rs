//! The library's clips as an export is told of them, each file with a proxy that would link to it.

use std::collections::HashMap;

use rushes_catalog::{Clip, ClipId, Status};
use rushes_interchange::{
    self as interchange, ChapterFile, ExportOptions, Exported, Format, Refusal, SoundPair,
};

use super::outgoing::{absence_of, outgoing};
use super::sound_files::{self, is_sound};
use super::sound_tally::SoundTally;
use crate::cuts::Cut;
use crate::error::Result;
use crate::library::{Library, MediaFile, chapters_of, complete_timecodes, restore_timecode};
use crate::proxies::{Editor, relinking_proxy};

/// A report holds every thumbnail, at some 40 kB each. Past as many again of sound, it has no waveforms.
pub(super) const MOST_REPORTED_CLIPS: usize = 5000;

pub(super) struct Handover {
    format: Format,
    options: ExportOptions,
    clips: Vec<interchange::Clip>,
    /// Each clip's place among those.
    places: HashMap<ClipId, usize>,
    /// How many clips have a file whose proxy is not named, as that is offline or would not link.
    away_proxies: usize,
    unfit_proxies: usize,
    /// How many cuts are of clips that have left the library.
    lost_cuts: usize,
    /// How many clips go without their corrected timecode.
    uncorrected: usize,
    /// Of the paths at which an editor will not find their clips.
    absences: Vec<String>,
    sound: SoundTally,
}

impl Handover {
    pub(super) fn new(format: Format, editor: Option<Editor>) -> Self {
        let (mut options, clips, places, absences) = <(ExportOptions, _, _, _)>::default();
        // No editor reads a spreadsheet or a report.
        options.editor = editor.filter(|_| !matches!(format, Format::Csv | Format::Html));
        let [away_proxies, unfit_proxies, lost_cuts, uncorrected] = [0; 4];
        Self {
            format,
            options,
            clips,
            places,
            away_proxies,
            unfit_proxies,
            lost_cuts,
            uncorrected,
            absences,
            sound: SoundTally::default(),
        }
    }

    pub(super) async fn add(&mut self, library: &Library, mut clip: Clip) -> Result<()> {
        let (at, editor) = (self.clips.len(), self.options.editor);
        self.places.insert(clip.id, at);
        if is_sound(&clip) {
            self.add_sound(library, clip).await;
            return Ok(());
        }
        if let Some(synced) = clip.sound.take() {
            self.sound.pairs.push((at, synced.clip.id, synced.pair.offset_ns));
            if self.sound.synced_ids.insert(synced.clip.id) {
                self.sound.synced.push(synced.clip);
            }
        }
        if self.format == Format::Html {
            let view = library.view(clip.id, Some(clip.location().id)).await?;
            let thumbnail_jpeg = view.thumbnail().await;
            self.clips.push(interchange::Clip { thumbnail_jpeg, ..outgoing(clip, None) });
            return Ok(());
        }
        self.absences.extend(absence_of(&clip).filter(|_| self.format != Format::Csv));
        self.uncorrected += usize::from(restore_timecode(&mut clip, editor));
        complete_timecodes(library, &mut clip, editor).await;
        let proxy_of = |file: &MediaFile| Some(relinking_proxy(&clip, file, editor)?.path.clone());
        let file = |it: &MediaFile| ChapterFile::new(it.path.clone(), proxy_of(it));
        let chapters = Vec::from_iter(chapters_of(library, &clip, editor).await.iter().map(file));
        let proxy = match (self.format, clip.proxies.first()) {
            // A spreadsheet links nothing, and lists a take whole.
            (Format::Csv, Some(any)) => Some(any.path.clone()),
            (_, Some(_)) if chapters.is_empty() => proxy_of(&MediaFile::whole(&clip, editor)),
            _ => None,
        };
        if proxy.is_none() {
            self.count_unnamed_proxies(&clip, &chapters);
        }
        self.options.chapters.extend((!chapters.is_empty()).then_some((at, chapters)));
        self.clips.push(outgoing(clip, proxy));
        Ok(())
    }

    async fn add_sound(&mut self, library: &Library, mut clip: Clip) {
        let (format, sound) = (self.format, &mut self.sound);
        sound.takes += 1;
        let thumbnail_jpeg = match format == Format::Html && sound.takes <= MOST_REPORTED_CLIPS {
            true => library.thumbnail(clip.id).await,
            false => None,
        };
        // The others have no edit that would miss a file.
        let is_linked = !matches!(format, Format::Csv | Format::Html | Format::Edl);
        sound.absences.extend(absence_of(&clip).filter(|_| is_linked).map(|it| (clip.id, it)));
        self.uncorrected += usize::from(restore_timecode(&mut clip, self.options.editor));
        if clip.metadata.sound_atoms > 0 && clip.metadata.recording.is_some() {
            self.options.sound_files.insert(self.clips.len(), sound_files::later_files(&clip));
        }
        self.clips.push(interchange::Clip { thumbnail_jpeg, ..outgoing(clip, None) });
    }

    /// After the clips have been added. A picture's sound goes with it, whether or not it was chosen.
    pub(super) async fn add_synced_sound(&mut self, library: &Library) -> Result<()> {
        for clip in std::mem::take(&mut self.sound.synced) {
            if !self.places.contains_key(&clip.id) {
                self.options.unlisted.insert(self.clips.len());
                self.add(library, clip).await?;
            }
        }
        for &(picture, sound, offset_ns) in &self.sound.pairs {
            self.options.synced.insert(picture, SoundPair::new(self.places[&sound], offset_ns));
        }
        Ok(())
    }

    /// For a clip that is given no proxy of the whole.
    fn count_unnamed_proxies(&mut self, clip: &Clip, chapters: &[ChapterFile]) {
        let named = chapters.iter().filter(|file| file.proxy.is_some()).count();
        if named > 0 && named == chapters.len() {
            return;
        }
        if clip.absent_proxies.iter().any(|proxy| proxy.status == Status::Offline) {
            self.away_proxies += 1;
        } else if clip.proxies.len() + clip.chapter_proxies.len() > named {
            self.unfit_proxies += 1;
        }
    }

    /// After the clips have been added.
    pub(super) fn set_cuts(&mut self, cuts: &[Cut]) {
        let outgoing = |Cut { clip, first_frame, last_frame, text }: &Cut| {
            let at = *self.places.get(&clip.id)?;
            Some(interchange::Cut::new(at, *first_frame, *last_frame, text.clone()))
        };
        let kept = self.options.cuts.insert(cuts.iter().filter_map(outgoing).collect());
        self.lost_cuts = cuts.len() - kept.len();
    }

    pub(super) fn write(self, title: &str) -> Result<Exported, Refusal> {
        let Self { format, away_proxies, unfit_proxies, lost_cuts, uncorrected, .. } = self;
        let mut exported = interchange::export_with(format, title, &self.clips, &self.options)?;
        exported.warnings.extend(self.absences);
        exported.warnings.extend(self.sound.warnings());
        if lost_cuts > 0 {
            exported.warnings.push(format!(
                "{lost_cuts} of the cuts are left out, as their clips are no longer in the library"
            ));
        }
        if uncorrected > 0 {
            exported.warnings.push(format!(
                "for {uncorrected} of the clips, the timecode is the file's own and not the corrected one, \
                 as Final Cut accepts no other. Trimmed files carry the correction"
            ));
        }
        let names_proxies = matches!(format, Format::Fcpxml | Format::Otio | Format::Csv);
        if away_proxies > 0 && names_proxies {
            exported.warnings.push(format!(
                "the proxies of {away_proxies} of the clips are on a drive that is away, and are not named"
            ));
        }
        if unfit_proxies > 0 && names_proxies {
            exported.warnings.push(format!(
                "the proxies of {unfit_proxies} of the clips are not named, as they have another \
                 timecode, reel or date, or join several chapters. Make proxies for the editor that this is for"
            ));
        }
        Ok(exported)
    }
}
