//! Recording how thumbnails turned out.

use std::io;

use rusqlite::params;

use crate::clips::{Clip, Thumbnail};
use crate::columns::content_bytes;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::ClipId;
use crate::luts::LUT_OF_CLIP;
use crate::queue;

impl Catalog {
    /// Records how the thumbnails of clips turned out, each with its reason. An impossible one with
    /// a reason makes its clip unreadable.
    ///
    /// A clip that has gone, or has other content or another LUT by now, is passed over, and its
    /// number returned. `save` puts each of the others' files in place, while no clip can change.
    pub fn record_thumbnails(
        &self,
        outcomes: &[(&Clip, Thumbnail, Option<String>)],
        save: impl Fn(ClipId) -> io::Result<()>,
    ) -> Result<Vec<ClipId>> {
        self.write(|write| {
            let mut update = write.sql.prepare_cached(&format!(
                "UPDATE clips SET thumbnail = ?1, error = coalesce(error, iif(?1 = 2, ?2, NULL)),
                     no_picture = iif(?1 = 3, ?2, NULL), crashes = iif(?1 = 1, 0, crashes),
                     revision = ?3, thumbnail_lut_id = ?6
                 WHERE id = ?4 AND fingerprint = ?5 AND {LUT_OF_CLIP} IS ?6"
            ))?;
            let mut passed_over = Vec::new();
            for (clip, thumbnail, reason) in outcomes {
                let (content, lut) =
                    (content_bytes(clip.content()), clip.lut.as_ref().map(|it| it.id));
                let values =
                    params![*thumbnail as u8, reason, write.revision, clip.id, content, lut];
                match update.execute(values)? {
                    0 => passed_over.push(clip.id),
                    _ if *thumbnail == Thumbnail::Made => save(clip.id)?,
                    _ => {}
                }
            }
            Ok(passed_over)
        })
    }

    /// Records that a process died while making these clips' thumbnails. Its scans are not to
    /// blame, and go back in the queue as they were.
    pub fn note_crash(&self, owner: &str, clips: &[ClipId]) -> Result<()> {
        self.write(|write| {
            queue::release_scans_of(write.sql, owner)?;
            let mut update =
                write.sql.prepare("UPDATE clips SET crashes = crashes + 1 WHERE id = ?")?;
            Ok(clips.iter().try_for_each(|clip| update.execute([clip]).map(drop))?)
        })
    }
}
