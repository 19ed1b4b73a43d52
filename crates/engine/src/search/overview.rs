//! The shape of a library: its sources, their folders, and how a search can be narrowed.

use rushes_catalog::{Catalog, Query, Source, SourceId};
use serde::Serialize;

use crate::error::Result;
use crate::library::{Library, luts};
use crate::proxies::{AutomaticProxies, ProxyRequest};

/// A source, or a folder in one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FolderInfo {
    /// Its absolute path, with `/` between names, as the `in:` filter takes it.
    pub path: String,
    /// Its own name.
    pub name: String,
    /// The clips in it and below it.
    pub clips: usize,
    /// Whether any of them lie in folders of their own.
    pub has_children: bool,
    /// For a source, whether it is there.
    pub online: Option<bool>,
    /// For a source, the rest that is known of it.
    pub source: Option<SourceInfo>,
}

/// What a source has that other folders do not.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct SourceInfo {
    /// Its number, as the `source:` filter takes it.
    pub id: SourceId,
    /// The drive to fetch when it is offline.
    pub drive: String,
    /// Whether the app looks for new clips in it.
    pub watched: bool,
    /// Why it can only do so on a timer.
    pub watch_fault: Option<String>,
    /// The proxies that its clips get by themselves.
    pub proxies: Option<ProxyRequest>,
    /// Whether its clips are analysed by themselves.
    pub analyses: bool,
    /// The name of its LUT.
    pub lut: Option<String>,
    /// How often it is verified by itself.
    pub verify_every_months: Option<u16>,
}

/// A filter, and the values that it could take.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Facet {
    /// What comes before the colon.
    pub filter: &'static str,
    /// Every one that would find a clip or is chosen.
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
    /// The clips that would match if it were its facet's only choice.
    pub count: usize,
    /// Whether the query has it, so that a [click](Query::after_click) takes it away.
    pub is_chosen: bool,
}

impl Library {
    /// A number that rises whenever any process changes the library.
    pub async fn revision(&self) -> Result<i64> {
        self.with_catalog(Catalog::revision).await
    }

    /// Every source, in order of path.
    pub async fn sources(&self) -> Result<Vec<FolderInfo>> {
        let mut sources = Vec::new();
        for source in self.with_catalog(Catalog::sources).await? {
            sources.push((luts::label(self, source.lut).await?.map(|lut| lut.name), source));
        }
        self.with_index(move |index| {
            let counts = index.clips_by_source();
            let describe = |(lut, source): (_, Source)| {
                let (clips, has_children) = counts.get(&source.id).copied().unwrap_or_default();
                FolderInfo {
                    path: source.root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                    name: source.name(),
                    clips,
                    has_children,
                    online: Some(source.online),
                    source: Some(SourceInfo {
                        id: source.id,
                        drive: source.drive(),
                        watched: source.watched && source.whole,
                        proxies: AutomaticProxies::of(&source).map(|setting| setting.request),
                        analyses: source.analyses,
                        lut,
                        verify_every_months: source.verify_every_months,
                        watch_fault: source.watch_fault.filter(|_| source.watched),
                    }),
                }
            };
            sources.into_iter().map(describe).collect()
        })
        .await
    }

    /// The folders with clips that are directly inside one, as the catalog knows them.
    pub async fn folders_in(&self, path: String) -> Result<Vec<FolderInfo>> {
        self.subfolders(path, None).await
    }

    /// The same in one source, if drives have taken turns at the path.
    pub async fn subfolders(
        &self,
        path: String,
        source: Option<SourceId>,
    ) -> Result<Vec<FolderInfo>> {
        self.with_index(move |index| {
            let describe = |folder: rushes_catalog::FolderCount| FolderInfo {
                path: format!("{}/{}", path.trim_end_matches('/'), folder.name),
                name: folder.name,
                clips: folder.clips,
                has_children: folder.has_children,
                online: None,
                source: None,
            };
            index.subfolders(&path, source).into_iter().map(describe).collect()
        })
        .await
    }

    /// The facets of a query's results.
    pub async fn facets(&self, query: Query) -> Result<Vec<Facet>> {
        let choice = |it: rushes_catalog::FacetValue| FacetChoice {
            label: it.label,
            value: it.value,
            count: it.count,
            is_chosen: it.is_chosen,
        };
        let query = self.answered(query).await?;
        let facets = self.with_index(move |index| index.facets(&query)).await?.into_iter();
        Ok(facets
            .map(|(filter, values)| Facet {
                filter,
                choices: values.into_iter().map(choice).collect(),
            })
            .collect())
    }
}
