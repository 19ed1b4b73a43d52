//! The top level of a file, and its `moov` box.

use super::atom::{Atom, Children};
use super::fragments::{FragmentRun, Fragments};
use super::samples::Samples;
use super::track::{Clock, Track, matrix_at};
use crate::error::within;
use crate::limits::{MAX_TOP_LEVEL_BOXES, MAX_TRACKS};
use crate::window::Window;
use crate::{Error, Result};

pub(super) struct Movie {
    pub(super) clock: Clock,
    matrix: [f64; 4],
    pub(super) tracks: Vec<Track>,
    pub(super) boxes: Children,
    pub(super) fragments: Fragments,
    pub(super) top_level_meta: Option<Atom>,
    /// Whether a fragment or a box of media data is declared to run past the end of the file.
    pub(super) overruns_file: bool,
    /// Where the header of a fragment starts, if that box is one.
    pub(super) cut_header_offset: Option<u64>,
}

impl Movie {
    /// Old QuickTime files and Blackmagic RAW have no `ftyp`.
    pub(super) fn is_at_start_of(file: &mut Window<'_>) -> Result<bool> {
        const FIRST: [&[u8]; 7] = [b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot"];
        Ok(FIRST.contains(&file.up_to(4, 4)?))
    }

    pub(super) fn read(file: &mut Window<'_>) -> Result<Self> {
        let (mut movie, mut meta, mut overruns_file) = (None::<Self>, None, false);
        let (mut offset, mut count, mut cut_header_offset) = (0, 0, None);
        // Anything that is not a box ends the walk: some cameras append data of their own.
        while let Some(atom) = Atom::at(file, offset, file.file_bytes)? {
            count += 1;
            within(count, MAX_TOP_LEVEL_BOXES as u64, "boxes")?;
            if atom.end > file.file_bytes {
                overruns_file |= matches!(&atom.kind, b"mdat" | b"moof");
                cut_header_offset = (&atom.kind == b"moof").then_some(offset);
                break;
            }
            match (&atom.kind, &mut movie) {
                (b"moov", None) => movie = Some(Self::read_moov(file, atom)?),
                (b"moof", Some(movie)) => {
                    overruns_file |= !movie.fragments.add(file, (offset, atom), &mut drop)?
                }
                (b"meta", _) => meta = Some(atom),
                _ => {}
            }
            offset = atom.end;
        }
        let movie = movie.ok_or(Error::NoIndex)?;
        Ok(Self { top_level_meta: meta, overruns_file, cut_header_offset, ..movie })
    }

    fn read_moov(file: &mut Window<'_>, moov: Atom) -> Result<Self> {
        let boxes = moov.children(file)?;
        let header = boxes.require(file, b"mvhd", "the movie has no header")?;
        let bytes = header.head(file, 84)?;
        let matrix = matrix_at(bytes, if bytes.first() == Some(&1) { 48 } else { 36 });
        within(boxes.all(b"trak").count() as u64, MAX_TRACKS as u64, "tracks")?;
        let tracks = boxes.all(b"trak").filter_map(|trak| Track::read(file, trak).transpose());
        Ok(Self {
            tracks: tracks.collect::<Result<_>>()?,
            clock: Clock::read(file, header)?,
            matrix: matrix.unwrap_or([1.0, 0.0, 0.0, 1.0]),
            fragments: match boxes.find(b"mvex") {
                Some(mvex) => Fragments::expect(file, mvex)?,
                None => Fragments::default(),
            },
            boxes,
            top_level_meta: None,
            overruns_file: false,
            cut_header_offset: None,
        })
    }

    /// The header's duration, unless fragments have added to it since it was written.
    pub(super) fn duration_s(&self) -> Option<f64> {
        let with_fragments = self.tracks.iter().filter_map(|track| {
            let added = self.fragments.cadence_of(track.id).ticks;
            let has_own_samples = track.tables.find(b"stts").is_some_and(|stts| stts.len() > 8);
            let before = if has_own_samples { track.clock.duration } else { 0 };
            (added > 0).then(|| track.clock.seconds(added.saturating_add(before)))
        });
        let declared = (self.clock.duration > 0).then(|| self.clock.seconds(self.clock.duration));
        with_fragments.reduce(f64::max).or(declared)
    }

    /// Goes through the fragments again, for one track's samples.
    pub(super) fn for_each_fragment_run(
        &self,
        file: &mut Window<'_>,
        track: &Track,
        mut visit: impl FnMut(FragmentRun),
    ) -> Result<()> {
        if self.fragments.cadence_of(track.id).samples == 0 {
            return Ok(());
        }
        let (mut fragments, mut offset) = (self.fragments.emptied(), self.boxes.parent.end);
        let mut visit = |run: FragmentRun| _ = (run.track_id == track.id).then(|| visit(run));
        while let Some(atom) = Atom::at(file, offset, file.file_bytes)?
            && atom.end <= file.file_bytes
        {
            if &atom.kind == b"moof" {
                fragments.add(file, (offset, atom), &mut visit)?;
            }
            offset = atom.end;
        }
        Ok(())
    }

    pub(super) fn sample_count(&self, file: &mut Window<'_>, track: &Track) -> Result<u64> {
        let in_fragments = self.fragments.cadence_of(track.id).samples;
        Ok(Samples::of(file, track)?.count.saturating_add(in_fragments))
    }

    /// The first picture track that is most like a moving picture: enabled, and not a lone still.
    pub(super) fn main_picture(&self, file: &mut Window<'_>) -> Result<Option<&Track>> {
        let mut best = None;
        for track in self.tracks.iter().filter(|track| &track.handler == b"vide") {
            let samples = self.sample_count(file, track)?;
            let rank = (samples > 1, track.enabled);
            if samples > 0 && best.is_none_or(|(best_rank, _)| rank > best_rank) {
                best = Some((rank, track));
            }
        }
        Ok(best.map(|(_, track)| track))
    }

    /// The track's display matrix followed by the movie's.
    pub(super) fn matrix_of(&self, track: &Track) -> [f64; 4] {
        let ([a, b, c, d], [e, f, g, h]) = (track.matrix, self.matrix);
        [a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h]
    }
}
