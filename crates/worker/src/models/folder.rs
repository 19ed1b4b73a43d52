//! Which models are installed.

use std::io;
use std::path::{Path, PathBuf};

use rushes_analysis::models::ModelKind;
use rushes_analysis::tensors::Tensors;

use crate::error::{Error, ErrorKind, Result};
use crate::worker::Worker;

pub(super) const INSTALL: &str = "Install the models in the app, or with `rushes models install`";

/// Blocks. What results record of the model in a folder, if it is there and whole.
pub fn installed_id(folder: &Path, kind: ModelKind) -> io::Result<String> {
    let tensors = Tensors::open(&folder.join(kind.file_name()))?;
    tensors.id().map(Into::into).ok_or_else(|| io::Error::other("Rushes did not prepare it"))
}

impl Worker {
    /// Where the models are, or would be.
    pub fn models_folder(&self) -> Result<PathBuf> {
        let cause = "there is no home folder to keep the models in";
        let lacking = || Error::new(ErrorKind::Setup, cause, "Set RUSHES_MODELS to a folder");
        self.config.models.clone().ok_or_else(lacking)
    }

    /// What results record of a model, or an error if it is not installed.
    pub async fn model_id(&self, kind: ModelKind) -> Result<String> {
        let (folder, name) = (self.models_folder()?, kind.name());
        let (drive, shown) = (self.storage.drive_of(&folder), folder.display().to_string());
        drive.run(move || installed_id(&folder, kind)).await?.map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => format!("the model for {name} is not installed"),
                _ => format!("the model for {name} in {shown} cannot be used: {error}"),
            };
            Error::new(ErrorKind::Setup, cause, INSTALL)
        })
    }
}
