//! Gathers the files that a format can hold, and the pieces of them that the cuts take.

use std::ops::Range;

use rushes_media::{Recording, Timecode};

use super::caveats;
use super::picture::Picture;
use super::sound::is_sound;
use super::sound_bin::SoundBin;
use super::source::{Source, has_timebase, warning};
use crate::{Clip, Cut, ExportOptions, Format, Mark, Refusal};

const MAX_LOG_FPS: u32 = 60;

/// For a format that has a timeline, it has at least one piece, unless it has only sound.
#[derive(Default)]
pub(super) struct Bin<'a> {
    /// Each picture's file once, in the order of the clips.
    pub sources: Vec<Source<'a>>,
    /// In the order of the cuts.
    pub pieces: Vec<Piece>,
    pub sound: SoundBin<'a>,
    pub clips: usize,
    /// Whether its cuts were chosen, and are not those of a search's clips.
    is_chosen: bool,
}

/// As much of a cut as one file has.
pub(super) struct Piece {
    /// The cut's place in the timeline, among all or among its clip's selects.
    order: usize,
    pub source: usize,
    pub frames: Range<u64>,
    pub text: String,
}

/// A cut's place, the ticks of its clip that it takes, and its text.
type Span = (usize, Range<u64>, String);

impl<'a> Bin<'a> {
    pub(super) fn gather(
        format: Format,
        clips: &'a [Clip],
        options: &'a ExportOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Refusal> {
        // A bin alone has every clip, however it is cut.
        let cuts = options.cuts.as_deref().filter(|_| format != Format::Ale);
        let cuts = cuts.map(|cuts| by_clip(cuts, clips.len())).transpose()?;
        let sound = SoundBin::gather(clips, options);
        let mut bin = Self { sound, is_chosen: options.cuts.is_some(), ..Self::default() };
        for (at, clip) in clips.iter().enumerate().filter(|(_, clip)| !is_sound(clip)) {
            let cuts = cuts.as_ref().map(|all| &all[at][..]);
            let notes = bin.add(format, (at, clip), cuts, options);
            let notes = notes.unwrap_or_else(|reason| vec![format!("is left out: {reason}")]);
            warnings.extend(notes.iter().map(|note| warning(&clip.path, note)));
        }
        if cuts.is_some() {
            bin.pieces.sort_by_key(|piece| piece.order);
        }
        bin.sound.keep_for(&bin.sources, options);
        bin.clips += if format == Format::Edl { 0 } else { bin.sound.takes().len() };
        let has_pictures = !bin.sources.is_empty();
        warnings.extend(bin.sound.warning(format, options, has_pictures, bin.silent_pieces()));
        match (bin.clips, warnings.first()) {
            (1.., _) => Ok(bin),
            (0, None) => Err(Refusal("there are no clips to export. Choose some".into())),
            (0, Some(first)) => Err(Refusal(format!(
                "{} can hold none of these clips ({first}). Export them as a spreadsheet or a \
                 shoot report",
                format.description()
            ))),
        }
    }

    /// Returns what to say of the clip, or why it is left out.
    fn add(
        &mut self,
        format: Format,
        (at, clip): (usize, &'a Clip),
        cuts: Option<&[(usize, &Cut)]>,
        options: &'a ExportOptions,
    ) -> Result<Vec<String>, String> {
        let picture = Picture::of(clip)?;
        let files = options.chapters.get(&at).map_or(&[][..], Vec::as_slice);
        let mut sources = Source::all_of(clip, &picture, files, options.editor)?;
        check_rate(format, &sources[0])?;
        let (marks, mut notes) = (picture.place(&clip.marks), caveats::of_clip(format, &sources));
        if marks.len() < clip.marks.len() {
            notes.push("has marks outside its picture, which are left out".into());
        }
        let spans = match cuts {
            Some(cuts) => spans_of_cuts(&picture, cuts, &mut notes)?,
            None => spans_of_selects(&picture, &marks),
        };
        notes.extend(caveats::of_markers(format, &marks, spans.iter().map(|span| &span.1)));

        for (order, ticks, text) in &spans {
            self.pieces.extend((self.sources.len()..).zip(&sources).filter_map(|(at, source)| {
                let frames = source.share_of(ticks)?;
                Some(Piece { order: *order, source: at, frames, text: text.clone() })
            }));
        }
        let synced = self.sound.synced_to(at, options);
        for source in &mut sources {
            source.take_marks(&marks);
            source.take_sound(synced.as_ref());
        }
        self.sources.extend(sources);
        self.clips += 1;
        Ok(notes)
    }

    /// How many pieces of synced pictures lie wholly outside their sound.
    fn silent_pieces(&self) -> usize {
        let is_silent = |piece: &&Piece| {
            let source = &self.sources[piece.source];
            source.synced.is_some() && source.synced_during(&piece.frames).is_none()
        };
        self.pieces.iter().filter(is_silent).count()
    }

    /// How to count frames where there is no picture: as the first recorder that says did.
    pub(super) fn sound_clock(&self) -> Timecode {
        let mut stated = self.sound.takes().filter_map(|it| it.stated_timecode());
        (stated.find(|it| has_timebase(it.rate()) && it.label_fps() <= MAX_LOG_FPS))
            .or(Timecode::new(0, Recording::USUAL_RATE, false))
            .expect("the usual rate has a timecode")
    }

    /// Refuses mixed rates, naming the searches that would part them.
    pub(super) fn require_one_rate(&self, format: Format) -> Result<(), Refusal> {
        if self.sources.iter().all(|source| source.rate == self.sources[0].rate) {
            return Ok(());
        }
        // A search goes by a variable-rate clip's average, not by the rate that it is exported at.
        let mut rates: Vec<_> = (self.sources.iter())
            .map(|source| (source.rate, source.video.rate.unwrap_or(source.rate).label()))
            .collect();
        rates.sort_by(|a, b| a.0.fps().total_cmp(&b.0.fps()).then(a.1.cmp(&b.1)));
        rates.dedup();
        let searches: Vec<_> = (rates.chunk_by(|a, b| a.0 == b.0))
            .map(|group| Vec::from_iter(group.iter().map(|(_, label)| label.as_str())).join(","))
            .map(|labels| format!("`fps:{labels}`"))
            .collect();
        let (searches, count) = (searches.join(", "), searches.len());
        let remedy = match self.is_chosen {
            true => format!("Choose clips or entries of just one of {searches}"),
            false => format!("Export each of {searches} by itself"),
        };
        Err(Refusal(format!(
            "{} has one frame rate, and these clips have {count}. {remedy}, or {USE_ANOTHER_TIMELINE}",
            format.description(),
        )))
    }
}

/// The remedy for what an EDL or an ALE cannot hold.
pub(super) const USE_ANOTHER_TIMELINE: &str =
    "choose Final Cut Pro (FCPXML), Premiere Pro (XML) or Resolve (OpenTimelineIO)";

/// Each clip's cuts, with their places in the timeline.
fn by_clip(cuts: &[Cut], clips: usize) -> Result<Vec<Vec<(usize, &Cut)>>, Refusal> {
    let mut all = vec![Vec::new(); clips];
    for (order, cut) in cuts.iter().enumerate() {
        let unknown = || Refusal(format!("cut {} has no clip. Export that with it", order + 1));
        all.get_mut(cut.clip).ok_or_else(unknown)?.push((order, cut));
    }
    Ok(all)
}

fn check_rate(format: Format, source: &Source) -> Result<(), String> {
    let fits = match format {
        Format::Ale | Format::Edl => {
            has_timebase(source.rate) && source.start.label_fps() <= MAX_LOG_FPS
        }
        Format::Xmeml => has_timebase(source.rate),
        _ => true,
    };
    let reason = || format!("{} cannot count {} fps", format.description(), source.rate.label());
    fits.then_some(()).ok_or_else(reason)
}

fn spans_of_selects(picture: &Picture, marks: &[Mark]) -> Vec<Span> {
    let selects = marks.iter().filter_map(|mark| Some((mark.frame..mark.last_frame? + 1, mark)));
    let spans = selects.enumerate().map(|(order, (ticks, mark))| (order, ticks, mark.text.clone()));
    let spans = Vec::from_iter(spans);
    if spans.is_empty() { vec![(0, 0..picture.frames, String::new())] } else { spans }
}

fn spans_of_cuts(
    picture: &Picture,
    cuts: &[(usize, &Cut)],
    notes: &mut Vec<String>,
) -> Result<Vec<Span>, String> {
    let mut spans = Vec::new();
    for &(order, Cut { first_frame, last_frame, text, .. }) in cuts {
        let Some(ticks) = picture.ticks(*first_frame, last_frame.unwrap_or(u64::MAX)) else {
            notes.push(format!("has none of the frames of cut {}, which is left out", order + 1));
            continue;
        };
        if last_frame.is_some_and(|last| !picture.has(last)) {
            notes.push(format!("ends before cut {} does, which is shortened", order + 1));
        }
        spans.push((order, ticks, text.clone()));
    }
    if spans.is_empty() { Err("no cut has any of its frames".into()) } else { Ok(spans) }
}
