//! What has been analysed of a clip, and what is still to do.

use rusqlite::Connection;

use super::parts::Take;
use super::spans::{AnalysisKind, Kind, Stretch, TakeTime};
use super::stretches::{self, Heading, StretchRow};
use crate::connection::{Catalog, Write};
use crate::error::Result;
use crate::ids::ClipId;

/// What no row of a kind covers, among those that `counts` accepts. None crosses a part.
pub(super) fn gaps(
    take: &Take,
    rows: &[(TakeTime, StretchRow)],
    kind: Kind,
    counts: impl Fn(&Heading) -> bool,
) -> Vec<Stretch> {
    let mut gaps = Vec::new();
    for part in &take.parts {
        let mut done = TakeTime::default();
        let own = rows.iter().filter(|(start, _)| start.frame == part.start.frame);
        let headings = own.map(|(_, row)| &row.heading);
        for Heading { bounds, .. } in headings.filter(|it| it.track.kind == kind && counts(it)) {
            if kind.position(bounds.start) > kind.position(done) {
                let end = Some(bounds.start.after(part.start));
                gaps.push(Stretch { start: done.after(part.start), end });
            }
            done = bounds.end;
        }
        if done != TakeTime::END {
            gaps.push(Stretch { start: done.after(part.start), end: part.end });
        }
    }
    gaps
}

/// What a model, or with `None` any model, has not analysed.
pub(super) fn unanalysed(
    take: &Take,
    rows: &[(TakeTime, StretchRow)],
    kind: Kind,
    model: Option<&str>,
) -> Vec<Stretch> {
    let (metadata, channels) = (&take.metadata, take.metadata.audio_channels());
    let has_any = match kind {
        Kind::Pictures => metadata.video.is_some(),
        // What was heard in a sound that it is no longer synced to has to be replaced.
        _ if take.pair.is_some() || rows.iter().any(|(_, row)| row.heading.track.kind == kind) => {
            true
        }
        _ => !metadata.audio.is_empty() || metadata.has_unread_audio,
    };
    let pair = take.pair.filter(|_| kind == Kind::Speech);
    let maker = model.map(|model| pair.map_or_else(|| model.into(), |it| it.heard_by(model)));
    // The sound of an Avid or P2 clip can arrive after its picture.
    let has_heard_all = |it: &Heading| kind == Kind::Pictures || it.channels >= channels;
    let counts =
        |it: &Heading| maker.as_ref().is_none_or(|maker| it.made_by == *maker) && has_heard_all(it);
    if has_any { gaps(take, rows, kind, counts) } else { Vec::new() }
}

/// Records what filters ask of a clip, and tells search indexes that its results have changed.
pub(super) fn summarise(write: &Write<'_>, take: &Take) -> Result<()> {
    let rows = stretches::of_clip(write.sql, take.clip)?;
    let has_words =
        rows.iter().any(|(_, row)| row.heading.track.kind != Kind::Pictures && row.items > 0);
    let is_done = |kind| unanalysed(take, &rows, kind, None).is_empty();
    let is_whole = !rows.is_empty() && is_done(Kind::Speech) && is_done(Kind::Pictures);
    let mut replace =
        write.sql.prepare_cached("REPLACE INTO analysed_clips VALUES (?, ?, ?, ?)")?;
    Ok(replace.execute((take.clip, write.revision, has_words, is_whole)).map(drop)?)
}

/// Whether any clip has results.
pub(crate) fn has_any(sql: &Connection) -> Result<bool> {
    Ok(sql.prepare_cached("SELECT 1 FROM analysed_parts")?.exists(())?)
}

/// Whether any of these models has some of a clip still to analyse.
pub(crate) fn is_due(
    sql: &Connection,
    clip: ClipId,
    models: &[(AnalysisKind, String)],
) -> Result<bool> {
    let Some(take) = Take::load(sql, clip)? else { return Ok(false) };
    let rows = stretches::of_clip(sql, clip)?;
    Ok(models
        .iter()
        .any(|(kind, id)| !unanalysed(&take, &rows, (*kind).into(), Some(id)).is_empty()))
}

impl Catalog {
    /// Whether any of these models has some of a clip [still to analyse](Self::unanalysed).
    pub fn is_analysis_due(&self, clip: ClipId, models: &[(AnalysisKind, String)]) -> Result<bool> {
        self.read(|sql| is_due(sql, clip, models))
    }

    /// The stretches of a clip that no model has analysed, in any sound.
    pub fn never_analysed(&self, clip: ClipId, kind: AnalysisKind) -> Result<Vec<Stretch>> {
        self.gaps_of(clip, kind, None)
    }

    /// The stretches of a clip that a model has yet to analyse, in order. None crosses from one part
    /// of a take to the next. A clip with no sound has none for speech, and so for pictures. Speech
    /// counts only if it was [heard](crate::SoundPair::heard_by) in any sound that the clip is synced to.
    pub fn unanalysed(
        &self,
        clip: ClipId,
        kind: AnalysisKind,
        model: &str,
    ) -> Result<Vec<Stretch>> {
        self.gaps_of(clip, kind, Some(model))
    }

    fn gaps_of(
        &self,
        clip: ClipId,
        kind: AnalysisKind,
        model: Option<&str>,
    ) -> Result<Vec<Stretch>> {
        self.read(|sql| {
            let Some(take) = Take::load(sql, clip)? else { return Ok(Vec::new()) };
            Ok(unanalysed(&take, &stretches::of_clip(sql, clip)?, kind.into(), model))
        })
    }
}
