//! Gathers an export's sound, and says in one warning what becomes of it, as a card has hundreds of files.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::sound::{MAX_CHANNELS, Sound, is_sound};
use super::source::Source;
use super::synced::Synced;
use super::text::one_line;
use crate::{Clip, ExportOptions, Format};

#[derive(Default)]
pub(super) struct SoundBin<'a> {
    /// By their places among the clips.
    takes: BTreeMap<usize, Rc<Sound<'a>>>,
    unreadable: Vec<&'a Clip>,
    /// The places of those that an exported picture is synced to.
    synced: HashSet<usize>,
}

impl<'a> SoundBin<'a> {
    pub(super) fn gather(clips: &'a [Clip], options: &'a ExportOptions) -> Self {
        let mut bin = Self::default();
        for (at, clip) in clips.iter().enumerate().filter(|(_, clip)| is_sound(clip)) {
            match Sound::at(at, clips, options) {
                Some(sound) => _ = bin.takes.insert(at, sound.into()),
                None => bin.unreadable.push(clip),
            }
        }
        bin
    }

    /// The sound of the picture at a place.
    pub(super) fn synced_to(&self, picture: usize, options: &ExportOptions) -> Option<Synced<'a>> {
        let pair = options.synced.get(&picture)?;
        Some(Synced::new(self.takes.get(&pair.sound)?.clone(), pair.offset_ns))
    }

    /// Drops sound that came only with pictures which have been left out.
    pub(super) fn keep_for(&mut self, sources: &[Source], options: &ExportOptions) {
        self.synced =
            sources.iter().filter_map(|it| Some(it.synced.as_ref()?.sound.place)).collect();
        self.takes.retain(|at, _| self.synced.contains(at) || !options.unlisted.contains(at));
    }

    pub(super) fn takes(&self) -> impl ExactSizeIterator<Item = &Sound<'a>> + Clone {
        self.takes.values().map(Rc::as_ref)
    }

    /// `silent_edits` are of synced pictures, and lie wholly outside their sound.
    pub(super) fn warning(
        &self,
        format: Format,
        options: &ExportOptions,
        has_pictures: bool,
        silent_edits: usize,
    ) -> Option<String> {
        let mut clauses = Vec::new();
        let unsynced = self.takes.len() - self.synced.len();
        if format == Format::Edl {
            let left_out = unsynced + self.unreadable.len();
            clauses.extend((left_out > 0).then(|| {
                format!("an EDL holds no sound files, so it leaves out {}", count(left_out, "take"))
            }));
            clauses.extend((!self.synced.is_empty()).then(|| {
                "the EDL's edits have the camera's sound, and name synced sound only in comments".into()
            }));
            return joined(&clauses);
        }
        let such = |is_such: fn(&Sound) -> bool| {
            Vec::from_iter(self.takes().filter(|it| is_such(it)).map(|it| it.clip))
        };
        let is_wide = |it: &Sound| it.clip.metadata.audio_channels() as usize > MAX_CHANNELS;
        for (clips, what) in [
            (&self.unreadable, "sound that is unreadable, empty or over 23 hours is left out"),
            (&such(|it| it.unnamed_files() > 0), "a take that lacks some files has only its first"),
            (&such(is_wide), "channels past the 64th have no tracks"),
        ] {
            let Some(first) = clips.first() else { continue };
            let more = Some(clips.len() - 1).filter(|&more| more > 0);
            let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
            clauses.push(format!("{what} ({}{more})", first.path.display()));
        }
        if format == Format::Ale {
            return joined(&clauses);
        }
        let cuts = options.cuts.iter().flatten().filter(|it| self.takes.contains_key(&it.clip));
        clauses.extend(
            Some(cuts.count()).filter(|&cuts| cuts > 0).map(|cuts| {
                format!("the timeline leaves out {} of sound alone", count(cuts, "cut"))
            }),
        );
        clauses.extend((silent_edits > 0).then(|| {
            let edits = count(silent_edits, "edit");
            format!("the camera's sound stays on in {edits} that the synced sound does not reach")
        }));
        clauses.extend((format == Format::Otio && has_pictures && unsynced > 0).then(|| {
            let takes = count(unsynced, "sound take");
            format!("OpenTimelineIO has no bin, so only its metadata lists {takes} with no picture")
        }));
        joined(&clauses)
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn joined(clauses: &[String]) -> Option<String> {
    (!clauses.is_empty()).then(|| one_line(&clauses.join("; ")))
}
