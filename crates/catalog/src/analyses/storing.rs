//! What storing any kind of result has in common.

use rushes_media::Content;

use super::coverage::summarise;
use super::links::add_part;
use super::parts::{self, Part, PartId, Take};
use super::spans::Stretch;
use super::stretches::{Heading, Track};
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;

/// Results that have been made of a clip.
pub(super) struct Delivery<'a> {
    pub(super) clip: ClipId,
    pub(super) content: Content,
    pub(super) track: Track,
    pub(super) made_by: &'a str,
    pub(super) covered: Stretch,
    pub(super) foreign: Option<&'a str>,
}

impl Delivery<'_> {
    /// Has `store` store what falls in each part. Returns false if the clip has gone, or has other
    /// content by now.
    pub(super) fn store(
        &self,
        write: &Write<'_>,
        store: impl Fn(&Part, &Heading) -> Result<()>,
    ) -> Result<bool> {
        let take = Take::load(write.sql, self.clip)?.filter(|it| it.content == self.content);
        let Some(take) = take else { return Ok(false) };
        for part in &take.parts {
            let bounds = take.covered(part, self.covered);
            let Some(bounds) = bounds.filter(|it| !self.track.kind.range(*it).is_empty()) else {
                continue;
            };
            let id = match parts::linked(write.sql, self.clip, part)? {
                Some(id) => id,
                None => add_part(write, self.clip, part)?,
            };
            let heading = Heading {
                part: id,
                track: self.track.clone(),
                made_by: self.made_by.into(),
                bounds,
                channels: take.metadata.audio_channels(),
                foreign: self.foreign.map(String::from),
            };
            store(part, &heading)?;
            note_change(write, id)?;
        }
        Ok(true)
    }
}

/// Brings every clip that has a part up to date with its results.
pub(super) fn note_change(write: &Write<'_>, part: PartId) -> Result<()> {
    let mut select =
        write.sql.prepare_cached("SELECT DISTINCT clip_id FROM clip_parts WHERE part_id = ?")?;
    for clip in select.query_map([part], |row| row.get(0))?.collect::<Result<Vec<ClipId>, _>>()? {
        Take::load(write.sql, clip)?.iter().try_for_each(|take| summarise(write, take))?;
    }
    Ok(())
}
