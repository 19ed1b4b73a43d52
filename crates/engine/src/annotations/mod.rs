//! Ratings, keywords, notes, marks, collections and saved searches.

mod collections;

use std::path::Path;
use std::sync::Arc;

use rushes_catalog::{Catalog, Change, Clip, ClipId, Direction, Edit, NamedCopy};
use rushes_media::{Rate, Recording, Timecode};
use rushes_worker::ErrorKind;

pub(crate) use self::collections::checked_name;
pub use self::collections::{Collection, CollectionKind};
use crate::corrections::FieldCorrections;
use crate::error::{Error, Result};
use crate::library::{FoundClip, Library};
use crate::sources::real_path;
use crate::viewing::consult_index;

/// As in `rating 4, keyword beach`.
fn describe(edit: &Edit) -> String {
    let names = |what: &str, names: &[String]| {
        (!names.is_empty()).then(|| format!("{what} {}", names.join(", ")))
    };
    let has_select = edit.add_marks.iter().any(|mark| mark.last_frame.is_some());
    // One that is removed as another is added has only moved.
    let removes_marks = edit.remove_marks.len() > edit.add_marks.len();
    let parts = [
        edit.rating
            .map(|stars| if stars == 0 { "no rating".into() } else { format!("rating {stars}") }),
        names("keyword", &edit.add_keywords),
        names("removing keyword", &edit.remove_keywords),
        edit.note.as_ref().or(edit.add_note.as_ref()).map(|_| "note".into()),
        names("field", &Vec::from_iter(edit.fields.keys().cloned())),
        (edit.clear_marks || removes_marks).then(|| "removing marks".into()),
        edit.add_marks.first().map(|_| if has_select { "select" } else { "marker" }.into()),
        names("adding to", &edit.add_to),
        names("removing from", &edit.remove_from),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// A clip with sound alone is counted at 25 frames a second, as the viewer counts it.
pub(crate) fn rate_of(clip: &Clip) -> Option<Rate> {
    clip.metadata.video.as_ref().map_or(Some(Recording::USUAL_RATE), |_| clip.metadata.clock_rate())
}

pub(crate) fn frames_of(clip: &Clip) -> Option<u64> {
    let counted = clip.metadata.video.as_ref().and_then(|video| video.frames);
    counted.or_else(|| Some((clip.metadata.duration_s? * rate_of(clip)?.fps()).ceil() as u64))
}

/// How far a timecode moves on with each frame of a clock. 24 counts 23.976 frame for frame.
pub(crate) fn labels_a_frame(start: Timecode, clock: Rate) -> f64 {
    let labels = start.rate().fps() / clock.fps();
    if (labels - 1.0).abs() < 0.01 { 1.0 } else { labels }
}

/// Fails if a clip has no such frame.
pub(crate) async fn check_frame(library: &Library, clip: &mut Clip, frame: u64) -> Result<()> {
    // Where the header has no count, the estimate may be short.
    if Some(frame) >= frames_of(clip) {
        consult_index(library, clip).await;
    }
    let frames = frames_of(clip).unwrap_or(rushes_media::limits::MAX_FRAMES);
    if frame >= frames {
        let (cause, remedy) =
            (format!("there is no frame {frame}"), format!("Give one below {frames}"));
        return Err(Error::request(cause, remedy).at(&clip.location().path()));
    }
    Ok(())
}

impl Library {
    /// Changes the logs of some clips, as one change that can be undone. A field named Reel,
    /// Timecode or Date is not stored, but [corrects](Self::correct) the clips.
    pub async fn edit(&self, clips: Vec<ClipId>, mut edit: Edit) -> Result<Change> {
        edit.fault()
            .map_or(Ok(()), |fault| Err(Error::without_remedy(ErrorKind::Request, fault)))?;
        let last = edit.add_marks.iter().map(|mark| mark.last_frame.unwrap_or(mark.frame)).max();
        if let Some(last) = last {
            for &id in &clips {
                check_frame(self, &mut self.clip(id).await?, last).await?;
            }
        }
        if let Some(fields) = FieldCorrections::take_from(&mut edit) {
            let mut rest = edit.clone();
            rest.fields.retain(|name, _| !fields.sets(name));
            let parts =
                [fields.describe()?, describe(&rest)].into_iter().filter(|it| !it.is_empty());
            let description = Vec::from_iter(parts).join(", ");
            return self.edit_and_correct(&clips, description, edit, &fields).await;
        }
        let edits =
            move |it: &Catalog| it.edit(&describe(&edit), clips.iter().map(|&clip| (clip, &edit)));
        self.with_catalog(edits).await
    }

    /// Undoes the last change to logs or string-outs, by any process, or redoes the last that was undone.
    pub async fn step(&self, direction: Direction) -> Result<Option<Change>> {
        self.with_catalog(move |catalog| catalog.step(direction)).await
    }

    /// The frame that a number or a source timecode names. The timecode of a clip that has none
    /// starts at zero.
    pub async fn frame_named(&self, id: ClipId, text: &str) -> Result<u64> {
        if let Ok(frame) = text.trim().parse() {
            return Ok(frame);
        }
        let mut clip = self.clip(id).await?;
        consult_index(self, &mut clip).await;
        let find = || {
            let rate = rate_of(&clip)?;
            let start = clip.metadata.timecode.or_else(|| Timecode::new(0, rate, false))?;
            // Few people type the semicolon.
            let label = text.trim().replace([';', '.'], ":").replacen(
                ':',
                if start.is_drop_frame() { ";" } else { ":" },
                1,
            );
            let elapsed =
                Timecode::parse(&label, start.rate())?.plus(-i64::from(start.frame())).frame();
            let tick = (f64::from(elapsed) / labels_a_frame(start, rate)).round() as u64;
            let frame =
                clip.metadata.video.as_ref().map_or(Some(tick), |it| it.frame_at(tick, rate))?;
            Some(frame).filter(|&frame| frames_of(&clip).is_none_or(|frames| frame < frames))
        };
        find().ok_or_else(|| {
            let start = clip.metadata.timecode.map_or("00:00:00:00".into(), |it| it.to_string());
            let remedy = format!("Give a frame number, or a timecode from {start} on");
            Error::request(format!("{text} is not in it"), remedy).at(&clip.location().path())
        })
    }

    /// The clips at or under a path that only offline sources have. `None` if it is not such a path.
    pub async fn offline_clips_at(&self, path: &Path) -> Result<Option<Vec<ClipId>>> {
        Ok(self.offline_copies_at(path).await?.map(|all| all.iter().map(|clip| clip.id).collect()))
    }

    /// The same, each with its copy there.
    pub async fn offline_copies_at(&self, path: &Path) -> Result<Option<Vec<FoundClip>>> {
        let path: Arc<Path> = real_path(self, path).await?.into();
        let named = path.clone();
        let mut found = self
            .with_catalog(move |catalog| {
                let mut sources = catalog.sources_near(&path)?;
                sources.retain(|source| path.starts_with(&source.root));
                let mut found = Vec::new();
                for source in sources.iter().take_while(|_| sources.iter().all(|it| !it.online)) {
                    let (inside, mut clips) =
                        (path.strip_prefix(&source.root).unwrap_or(&path), Vec::new());
                    let copy = NamedCopy::new(Some(source.id), Some(path.clone()));
                    catalog.for_each_clip_under(source.id, inside, |id, thumbnail| {
                        clips.push(FoundClip { id, copy: copy.clone(), thumbnail });
                    })?;
                    found.extend(Some(clips).filter(|clips| !clips.is_empty()));
                }
                Ok(found)
            })
            .await?;
        if found.len() > 1 {
            let cause = "several offline drives have had that path";
            return Err(Error::request(cause, "Use --query with source: and name:").at(&named));
        }
        Ok(found.pop())
    }
}
