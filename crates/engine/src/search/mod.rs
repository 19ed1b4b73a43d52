//! Finding clips and describing them.

mod lists;
mod overview;

use std::path::PathBuf;

use rushes_catalog::{Clip, ClipId, LutId, NamedCopy, Page, Query, Sort, Thumbnail};
use rushes_runtime::{lock, spawn_local_io};

pub use self::overview::{Facet, FacetChoice, FolderInfo, SourceInfo};
use crate::error::Result;
use crate::files::ClipInfo;
use crate::library::Library;
use crate::proxies::is_outdated;

impl Library {
    /// The numbers of the clips that match, from `offset` on, and at most `limit` of them.
    pub async fn search(
        &self,
        query: Query,
        sort: Sort,
        offset: usize,
        limit: usize,
    ) -> Result<Page> {
        let query = self.answered(query).await?;
        self.with_index(move |index| index.search(&query, sort, offset, limit)).await
    }

    /// Those of some clips that match, each once, in order. A few cost the same in any library.
    pub async fn search_among(
        &self,
        clips: Vec<ClipId>,
        query: Query,
        sort: Sort,
    ) -> Result<Vec<ClipId>> {
        let (index, query) = (self.index.clone(), self.answered(query).await?);
        self.with_catalog(move |it| lock(&index).search_among(it, &clips, &query, sort)).await
    }

    /// Describes clips, in the order given. Unknown numbers are passed over.
    pub async fn describe(&self, ids: &[ClipId]) -> Result<Vec<ClipInfo>> {
        self.describe_found(ids, &Query::default()).await
    }

    /// The same, each by the copy that a query names, and with the frame of the mark that it found.
    pub async fn describe_found(&self, ids: &[ClipId], query: &Query) -> Result<Vec<ClipInfo>> {
        let mut described = Vec::with_capacity(ids.len());
        for clip in self.clips(ids).await? {
            let copy = query.named_copy(&clip);
            let info = described.push_mut(describe_copy(self, clip, &copy).await);
            info.found_at = query.best_mark(&info.marks).map(|mark| mark.frame);
        }
        Ok(described)
    }
}

/// A clip as one of its copies shows it.
pub(crate) async fn describe_copy(library: &Library, clip: Clip, copy: &NamedCopy) -> ClipInfo {
    let (usual_lut, clip) = (clip.lut.as_ref().map(|lut| lut.id), clip.seen_as(copy));
    let thumbnail = thumbnail_of(library, &clip, usual_lut).await;
    let mut info = ClipInfo::of_clip(&clip, thumbnail.as_deref());
    info.copy = copy.source.map(|_| clip.location().into());
    let proxies = [&clip.proxies, &clip.chapter_proxies, &clip.absent_proxies, &clip.dailies];
    for (info, proxy) in info.proxies.iter_mut().zip(proxies.into_iter().flatten()) {
        info.is_outdated = is_outdated(&clip, proxy);
    }
    info.note_approximate_colour(library.worker()).await;
    info
}

/// One with the copy's own LUT is made only when somebody asks to see it.
async fn thumbnail_of(library: &Library, clip: &Clip, usual_lut: Option<LutId>) -> Option<PathBuf> {
    let (id, lut) = (clip.id, clip.lut.as_ref().map(|lut| lut.id));
    if clip.thumbnail != Thumbnail::Made && !clip.has_old_thumbnail {
        return None;
    }
    let has_other = lut != usual_lut && {
        let library = library.clone();
        spawn_local_io(move || library.has_other_thumbnail(id, lut)).await
    };
    Some(if has_other { library.other_thumbnail_path(id, lut) } else { library.thumbnail_path(id) })
}
