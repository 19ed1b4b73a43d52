//! Which models are installed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rushes_analysis::models::ModelKind;
use rushes_analysis::tensors::Tensors;

use crate::config::WorkerConfig;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Storage;

pub(super) const INSTALL: &str = "Install the models in the app, or with `rushes models install`";

/// Blocks, to read all of the model in a folder. What results record of it, if it is there and whole.
pub fn verified_id(folder: &Path, kind: ModelKind) -> io::Result<String> {
    let tensors = Tensors::open(&folder.join(kind.file_name()))?;
    tensors.verify()?;
    id_of(&tensors)
}

fn installed_id(folder: &Path, kind: ModelKind) -> io::Result<String> {
    id_of(&Tensors::open(&folder.join(kind.file_name()))?)
}

fn id_of(tensors: &Tensors) -> io::Result<String> {
    tensors.id().map(Into::into).ok_or_else(|| io::Error::other("Rushes did not prepare it"))
}

/// Where this machine's models are, and the program that runs them.
#[derive(Clone)]
pub struct Installed {
    pub(crate) config: Arc<WorkerConfig>,
    pub(crate) storage: Storage,
}

impl Installed {
    /// Where the models are, or would be.
    pub fn folder(&self) -> Result<PathBuf> {
        let cause = "there is no home folder to keep the models in";
        let lacking = || Error::new(ErrorKind::Setup, cause, "Set RUSHES_MODELS to a folder");
        self.config.models.clone().ok_or_else(lacking)
    }

    /// What results record of a model, or an error if it is not installed.
    pub async fn id(&self, kind: ModelKind) -> Result<String> {
        self.read(kind, installed_id).await
    }

    /// The same, after reading all of it.
    pub(crate) async fn verified_id(&self, kind: ModelKind) -> Result<String> {
        self.read(kind, verified_id).await
    }

    async fn read(
        &self,
        kind: ModelKind,
        id: fn(&Path, ModelKind) -> io::Result<String>,
    ) -> Result<String> {
        let (folder, name) = (self.folder()?, kind.name());
        let (drive, shown) = (self.storage.drive_of(&folder), folder.display().to_string());
        drive.run(move || id(&folder, kind)).await?.map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => format!("the model for {name} is not installed"),
                _ => format!("the model for {name} in {shown} cannot be used: {error}"),
            };
            Error::new(ErrorKind::Setup, cause, INSTALL)
        })
    }
}
