//! Finding clips and describing them.

mod overview;

use rushes_catalog::{ClipId, Page, Query, Sort, Thumbnail};

pub use self::overview::{Facet, FacetChoice, FolderInfo, SourceInfo};
use crate::error::Result;
use crate::files::ClipInfo;
use crate::library::Library;

impl Library {
    /// The numbers of the clips that match, from `offset` on, and at most `limit` of them.
    pub async fn search(
        &self,
        query: Query,
        sort: Sort,
        offset: usize,
        limit: usize,
    ) -> Result<Page> {
        self.with_index(move |index| index.search(&query, sort, offset, limit)).await
    }

    /// Describes clips, in the order given. Unknown numbers are passed over.
    pub async fn describe(&self, ids: &[ClipId]) -> Result<Vec<ClipInfo>> {
        let mut described = Vec::with_capacity(ids.len());
        for clip in self.clips(ids).await? {
            let thumbnail =
                (clip.thumbnail == Thumbnail::Made).then(|| self.thumbnail_path(clip.id));
            let info = described.push_mut(ClipInfo::of_clip(&clip, thumbnail.as_deref()));
            info.note_approximate_colour(self.worker()).await;
        }
        Ok(described)
    }

    /// The same, each with the frame of the mark that a query found it by.
    pub async fn describe_found(&self, ids: &[ClipId], query: &Query) -> Result<Vec<ClipInfo>> {
        let mut clips = self.describe(ids).await?;
        for clip in &mut clips {
            clip.found_at = query.best_mark(&clip.marks).map(|mark| mark.frame);
        }
        Ok(clips)
    }
}
