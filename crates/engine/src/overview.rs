//! The shape of a library: its sources, their folders, and how a search can be narrowed.

use rushes_catalog::{Catalog, Query};
use serde::Serialize;

use crate::error::Result;
use crate::{Library, SourceInfo};

/// A source, or a folder in one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FolderInfo {
    /// Its absolute path, with `/` between names, as the `in:` filter takes it.
    pub path: String,
    /// Its own name.
    pub name: String,
    /// The files in it and below it.
    pub clips: usize,
    /// Whether any of them lie in folders of their own.
    pub has_children: bool,
    /// For a source, whether it is there.
    pub online: Option<bool>,
    /// For a source, the rest that is known of it.
    pub source: Option<SourceInfo>,
}

/// A filter, and the values that it could take.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Facet {
    /// What comes before the colon.
    pub filter: &'static str,
    /// Each is counted as if the query did not use this filter.
    pub choices: Vec<FacetChoice>,
}

/// One value of a filter.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FacetChoice {
    /// What to show.
    pub label: String,
    /// What comes after the colon.
    pub value: String,
    /// The clips that would match.
    pub count: usize,
}

impl Library {
    /// A number that rises whenever any process changes the library.
    pub async fn revision(&self) -> Result<i64> {
        self.with_catalog(Catalog::revision).await
    }

    /// The folders with clips that are directly inside one, as the catalog knows them.
    pub async fn folders_in(&self, path: String) -> Result<Vec<FolderInfo>> {
        self.with_index(move |index| {
            let describe = |folder: rushes_catalog::FolderCount| FolderInfo {
                path: format!("{}/{}", path.trim_end_matches('/'), folder.name),
                name: folder.name,
                clips: folder.clips,
                has_children: folder.has_children,
                online: None,
                source: None,
            };
            index.folders_in(&path).1.into_iter().map(describe).collect()
        })
        .await
    }

    /// The facets of a query's results.
    pub async fn facets(&self, query: Query) -> Result<Vec<Facet>> {
        let choice = |it: rushes_catalog::FacetValue| FacetChoice {
            label: it.label,
            value: it.value,
            count: it.count,
        };
        let facets = self.with_index(move |index| index.facets(&query)).await?.into_iter();
        Ok(facets
            .map(|(filter, values)| Facet {
                filter,
                choices: values.into_iter().map(choice).collect(),
            })
            .collect())
    }
}
