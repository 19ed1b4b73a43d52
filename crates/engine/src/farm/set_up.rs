//! Writing the folder that a farm's server runs from.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rushes_farm::{CONFIGURATION_FILE, KEY_FILE, server_files};
use rushes_runtime::flush_file;
use rushes_worker::host_name;
use rushes_worker::storage::{Part, is_vacant};

use crate::error::{Error, Result};
use crate::files::Engine;

/// What [`Engine::set_up_farm`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerFolder {
    /// The file to start `nats-server` with.
    pub configuration: PathBuf,
    /// The [key](crate::Settings::farm_key), of which each machine needs a copy.
    pub key: PathBuf,
    /// What this machine calls itself.
    pub host: String,
}

impl Engine {
    /// Makes a new folder with a server's configuration, a password and a certificate.
    pub async fn set_up_farm(&self, folder: &Path, port: u16) -> Result<ServerFolder> {
        let folder = std::path::absolute(folder).map_err(|error| Error::writing(folder, error))?;
        let refusal = |cause| Error::request(cause, "Name a new folder").at(&folder);
        let text = folder.to_str().filter(|it| !it.contains(char::is_control));
        let files =
            server_files(text.ok_or_else(|| refusal("nats-server cannot read that name"))?, port)?;
        let (storage, path) = (self.worker.storage(), folder.clone());
        let drive = storage.drive_of(&folder);
        if !drive.run(move || is_vacant(&path)).await? {
            return Err(refusal("something is there already, and a farm's key is never replaced"));
        }
        let part = Part::folder(storage, &folder).await?;
        let hidden = part.path().to_owned();
        let write = move || {
            files.iter().try_for_each(|(name, text)| write_secret(&hidden.join(name), text))
        };
        drive.run(write).await?.map_err(|error| Error::writing(&folder, error))?;
        part.commit(storage).await?;
        Ok(ServerFolder {
            configuration: folder.join(CONFIGURATION_FILE),
            key: folder.join(KEY_FILE),
            host: host_name(),
        })
    }
}

/// Blocks. On Unix only its owner can read it.
fn write_secret(path: &Path, text: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes()).and_then(|()| flush_file(&file))
}
