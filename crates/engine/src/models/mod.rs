//! The models: whether they are here, whose they are, and installing them.

mod download;
mod install;
mod progress;

use std::path::PathBuf;

use rushes_analysis::models::{ModelKind, Repository};
use rushes_catalog::AnalysisKind;
use serde::Serialize;

pub use self::install::InstallRequest;
pub use self::progress::{InstallProgress, InstallStage, Installing};
use crate::error::Result;
use crate::files::Engine;

const HUB: &str = "https://huggingface.co";

/// The models on this machine.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Models {
    /// Whether the one for speech is installed.
    pub speech: bool,
    /// Whether the one for pictures is.
    pub pictures: bool,
    /// Where they are kept.
    pub folder: String,
    /// The size of the published files of those that are not installed.
    pub download_bytes: u64,
    /// About how much room they all take once they are.
    pub installed_bytes: u64,
    /// Whose they are.
    pub credits: Vec<ModelCredit>,
}

/// A published model.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ModelCredit {
    /// What its makers call it.
    pub name: String,
    /// What Rushes does with it.
    #[serde(rename = "use")]
    pub purpose: String,
    /// Who they are.
    pub maker: String,
    /// Its SPDX identifier.
    pub licence: String,
    /// Its page.
    pub url: String,
}

impl ModelCredit {
    fn of(repository: &Repository) -> Self {
        Self {
            name: repository.title.into(),
            purpose: repository.purpose.into(),
            maker: repository.maker.into(),
            licence: repository.licence.into(),
            url: format!("{HUB}/{}", repository.name),
        }
    }
}

pub(crate) fn model_for(kind: AnalysisKind) -> ModelKind {
    match kind {
        AnalysisKind::Speech => ModelKind::Speech,
        AnalysisKind::Pictures => ModelKind::Pictures,
    }
}

impl Engine {
    /// Looks at the models' folder. It fetches nothing. With `only`, the sizes and credits are those
    /// of that kind's model.
    pub async fn models(&self, only: Option<AnalysisKind>) -> Result<Models> {
        let wanted = only.map_or(ModelKind::ALL.to_vec(), |kind| vec![model_for(kind)]);
        let (folder, mut lacking): (PathBuf, _) = (self.worker.models().folder()?, Vec::new());
        for kind in ModelKind::ALL {
            lacking.extend(self.worker.models().id(kind).await.is_err().then_some(kind));
        }
        Ok(Models {
            speech: !lacking.contains(&ModelKind::Speech),
            pictures: !lacking.contains(&ModelKind::Pictures),
            folder: folder.to_string_lossy().into(),
            download_bytes: lacking
                .iter()
                .filter(|kind| wanted.contains(kind))
                .flat_map(|kind| kind.files())
                .map(|(_, file)| file.size_bytes)
                .sum(),
            installed_bytes: wanted.iter().map(|kind| kind.prepared_bytes()).sum(),
            credits: wanted
                .iter()
                .flat_map(|kind| kind.repositories())
                .map(ModelCredit::of)
                .collect(),
        })
    }
}
