//! Storing the words of subtitles, which belong to the clip that they lie beside or in.

use rushes_media::Content;

use super::corrections::carry_over;
use super::coverage::{gaps, summarise};
use super::parts::Take;
use super::spans::{Kind, Stretch};
use super::storing::Delivery;
use super::stretches::{self, Heading, Item, StretchRow, Track, cut_out, insert};
use super::words::{StoredWord, Word};
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;

impl Catalog {
    /// Stores all the words of a file or track of subtitles, in the place of those that this `origin`
    /// had. `stamp` is whatever tells that it has changed. With no words, only that is recorded.
    ///
    /// Returns false, and stores nothing, if the clip has gone or is no longer that content.
    pub fn store_subtitles(
        &self,
        clip: ClipId,
        content: Content,
        origin: &str,
        stamp: &str,
        words: &[Word],
    ) -> Result<bool> {
        let track = Track { kind: Kind::Subtitles, origin: origin.into(), owner: Some(clip) };
        let covered = Stretch::default();
        let delivery = Delivery { clip, content, track, made_by: stamp, covered, foreign: None };
        self.write(|write| {
            delivery.store(write, |part, heading| {
                let old = cut_out(write.sql, heading.part, &heading.track, heading.bounds)?;
                let new = StoredWord::all_in(part, words);
                insert(write.sql, heading, carry_over(write.sql, (clip, heading.part), old, new)?)
            })
        })
    }

    /// The origins of a clip's subtitles, each with its stamp. One has no stamp if the take has
    /// gained a part since it was read.
    pub fn subtitles_of(&self, clip: ClipId) -> Result<Vec<(String, Option<String>)>> {
        self.read(|sql| {
            let Some(take) = Take::load(sql, clip)? else { return Ok(Vec::new()) };
            let mut rows = stretches::of_clip(sql, clip)?;
            rows.retain(|(_, row)| row.heading.track.kind == Kind::Subtitles);
            let tracks = rows.chunk_by(|a, b| a.1.heading.track == b.1.heading.track);
            Ok(Vec::from_iter(tracks.map(|rows| {
                let Heading { track, made_by, .. } = &rows[0].1.heading;
                let unread = gaps(&take, rows, Kind::Subtitles, |it| it.made_by == *made_by);
                (track.origin.clone(), unread.is_empty().then(|| made_by.clone()))
            })))
        })
    }

    /// The clips that have any stored, or that a scan has found with any, in order.
    pub fn clips_with_subtitles(&self) -> Result<Vec<ClipId>> {
        self.read(|sql| {
            let mut select = sql.prepare_cached(
                "SELECT owner_id FROM stretches WHERE owner_id NOT NULL
                 UNION SELECT clip_id FROM locations WHERE has_subtitles ORDER BY 1",
            )?;
            Ok(select.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Forgets subtitles that are no longer there. Those of a chapter that the take lacks wait for it.
    pub fn forget_subtitles(&self, clip: ClipId, origin: &str) -> Result<()> {
        self.write(|write| {
            let Some(take) = Take::load(write.sql, clip)? else { return Ok(()) };
            let mut rows = stretches::of_clip(write.sql, clip)?;
            rows.retain(|(_, row)| {
                row.heading.track.owner.is_some() && row.heading.track.origin == origin
            });
            for (_, StretchRow { id, heading, .. }) in &rows {
                let old = StoredWord::load(write.sql, *id)?;
                carry_over(write.sql, (clip, heading.part), old, Vec::new())?;
                stretches::delete(write.sql, *id)?;
            }
            if rows.is_empty() { Ok(()) } else { summarise(write, &take) }
        })
    }
}
