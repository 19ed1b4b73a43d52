//! The library's clips as an export is told of them, each file with a proxy that would link to it.

use std::collections::HashMap;
use std::path::PathBuf;

use rushes_catalog::{Clip, ClipId, Mark, Status};
use rushes_interchange::{
    self as interchange, ChapterFile, ExportOptions, Exported, Format, Refusal,
};

use crate::cuts::Cut;
use crate::error::Result;
use crate::library::{Library, MediaFile, chapters_of, complete_timecodes, restore_timecode};
use crate::proxies::{Editor, relinking_proxy};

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
        }
    }

    pub(super) async fn add(&mut self, library: &Library, mut clip: Clip) -> Result<()> {
        let (at, editor) = (self.clips.len(), self.options.editor);
        self.places.insert(clip.id, at);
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

/// A drive that is away is no surprise, unless another copy could have been named.
fn absence_of(clip: &Clip) -> Option<String> {
    let (status, path) = (clip.location().status, clip.location().path());
    match (status, clip.reachable_copies().next()) {
        (_, other) if clip.location().is_damaged() && status != Status::Missing => Some(format!(
            "{} is damaged{}",
            path.display(),
            other
                .map(|it| format!(". Relink it to its copy at {}", it.path().display()))
                .unwrap_or_default()
        )),
        (Status::Missing | Status::Offline, Some(other)) => Some(format!(
            "{} is {}. Relink it to its copy at {}",
            path.display(),
            status.name(),
            other.path().display()
        )),
        (Status::Missing, None) => Some(format!(
            "{} is missing, so an editor will not find that clip there",
            path.display()
        )),
        _ => None,
    }
}

fn outgoing(clip: Clip, proxy: Option<PathBuf>) -> interchange::Clip {
    let (location, path) = (clip.location().clone(), clip.location().path());
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into();
    let mark = |Mark { frame, last_frame, text }| interchange::Mark { frame, last_frame, text };
    interchange::Clip {
        name: rushes_media::cards::sequence_name(&path)
            .filter(|name| !name.is_empty())
            .unwrap_or_else(stem),
        status: location.status.name(),
        size_bytes: location.stamp.size_bytes,
        metadata: clip.metadata,
        error: clip.error,
        proxy,
        thumbnail_jpeg: None,
        rating: clip.log.rating,
        keywords: clip.log.keywords,
        note: clip.log.note,
        fields: clip.log.fields,
        marks: clip.log.marks.into_iter().map(mark).collect(),
        path,
    }
}
