//! The folders that the user has added: where they are, how they are watched, and forgetting them.

mod moves;
mod presence;
mod removal;

use std::path::{Path, PathBuf};

use rushes_catalog::{Catalog, Source, SourceId};
use serde::{Deserialize, Serialize};

pub(crate) use self::presence::{Absence, is_bare};
pub use self::removal::Removal;
use crate::error::Result;
use crate::library::GLANCE;
use crate::{Error, ErrorKind, FolderInfo, Library, ProxyRequest, drives};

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
}

/// Proxies that are to be made later, when their drive may be away.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProxySetting {
    pub(crate) request: ProxyRequest,
    /// Where the drive of its folder was mounted when it was asked for.
    pub(crate) mount_point: Option<PathBuf>,
}

impl ProxySetting {
    pub(crate) fn new(request: ProxyRequest) -> Result<Self> {
        let request = request.anchored()?;
        Ok(Self { mount_point: request.out.as_deref().map(drives::mount_point), request })
    }

    pub(crate) fn of(source: &Source) -> Option<Self> {
        serde_json::from_str(source.proxy_request.as_ref()?).ok()
    }
}

impl Library {
    /// Every source, in order of path.
    pub async fn sources(&self) -> Result<Vec<FolderInfo>> {
        let sources = self.with_catalog(Catalog::sources).await?;
        self.with_index(move |index| {
            let describe = |source: Source| {
                let (clips, has_children) = index.files_in(source.id);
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
                        proxies: ProxySetting::of(&source).map(|setting| setting.request),
                        watch_fault: source.watch_fault.filter(|_| source.watched),
                    }),
                }
            };
            sources.into_iter().map(describe).collect()
        })
        .await
    }

    /// The numbers of the sources whose folder a path is: several, if drives have taken turns there.
    pub async fn sources_at(&self, root: &Path) -> Result<Vec<SourceId>> {
        let real = self.real_path(root).await?;
        let mut all = self.with_catalog(Catalog::sources).await?;
        all.sort_by_key(|source| !source.online);
        Ok(all.into_iter().filter(|source| source.root == real).map(|source| source.id).collect())
    }

    /// A path as the catalog would have it, as far as its drive answers at once.
    pub(crate) async fn real_path(&self, path: &Path) -> Result<PathBuf> {
        let named = std::path::absolute(path).map_err(Error::reading)?;
        let (drive, path) = (self.engine.drive_of(&named), named.clone());
        Ok(drive.run_within(GLANCE, move || drives::future_path(&path)).await.unwrap_or(named))
    }

    /// Sets whether the app watches a source, and the proxies that it makes of its clips.
    pub async fn set_watching(
        &self,
        id: SourceId,
        watched: bool,
        proxies: Option<ProxyRequest>,
    ) -> Result<()> {
        let source = self.source(id).await?;
        if watched && !source.whole {
            let reason = "only single files in it were added. Scan the folder first";
            return Err(Error::request(reason).at(&source.root));
        }
        let proxies = proxies.map(ProxySetting::new).transpose()?;
        let json = proxies.as_ref().map(serde_json::to_string).transpose();
        let json =
            json.map_err(|error| Error::request(format!("{error}. Choose another folder")))?;
        self.with_catalog(move |catalog| catalog.set_watching(id, watched, json.as_deref())).await
    }

    async fn source(&self, id: SourceId) -> Result<Source> {
        let source = self.with_catalog(Catalog::sources).await?.into_iter().find(|it| it.id == id);
        source.ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no source {id}")))
    }
}
