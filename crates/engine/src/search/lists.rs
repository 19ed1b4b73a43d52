//! Lists that keep still while a person selects and logs in them.

use rushes_catalog::{ClipId, ClipList, Page, Selection};

use crate::error::Result;
use crate::library::Library;

impl Library {
    /// The numbers of a list's clips, from `offset` on, and at most `limit` of them.
    pub async fn page(&self, mut list: ClipList, offset: usize, limit: usize) -> Result<Page> {
        list.query = self.answered(list.query).await?;
        self.with_index(move |index| index.page(&list, offset, limit)).await
    }

    /// Two clips of a list and all between them, in its order. None if either has left it.
    pub async fn range(&self, mut list: ClipList, ends: [ClipId; 2]) -> Result<Vec<ClipId>> {
        list.query = self.answered(list.query).await?;
        self.with_index(move |index| index.range(&list, ends)).await
    }

    /// Keeps clips where they are in a list. Call it before they are edited.
    pub async fn hold(&self, list: ClipList, clips: Vec<ClipId>) -> Result<()> {
        self.with_index(move |index| index.hold(&list, &clips)).await
    }

    /// Describes some clips of a list, each of which is named once.
    pub async fn selection(&self, mut list: ClipList, clips: Vec<ClipId>) -> Result<Selection> {
        list.query = self.answered(list.query).await?;
        let catalog = self.catalog.clone();
        Ok(self.with_index(move |index| index.selection(&catalog, &list, &clips)).await??)
    }
}
