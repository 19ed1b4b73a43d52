//! Blackmagic RAW through the user's own copy of Blackmagic's library, in a helper process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io};

use rushes_raw::Picture;
use rushes_runtime::{Child, Priority, spawn_local_io};
use rushes_vendor::helper::{self, Reply};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::config::WorkerConfig;
use crate::error::{Error, ErrorKind, Result};

pub(crate) const INSTALL_BRAW: &str =
    "Install Blackmagic RAW or DaVinci Resolve, or set RUSHES_BRAW_LIBRARY to its library";

/// On Linux the library loads those beside it by name alone, so its folder must be named here.
const SEARCH_PATH: &str = "LD_LIBRARY_PATH";

/// A library that has been seen to load.
#[derive(Clone)]
pub(crate) struct BrawLibrary {
    pub(crate) path: PathBuf,
    pub(crate) interface: String,
    /// The program that can load it.
    helper: PathBuf,
    /// The helper's own value of [`SEARCH_PATH`].
    search_path: Option<OsString>,
    patience: Duration,
}

impl BrawLibrary {
    /// `None` if there is none, and an error if it cannot be used.
    pub(crate) async fn find(config: &WorkerConfig) -> Option<Result<Self>> {
        let (helper, named) = (config.helper.clone()?, config.braw_library.clone());
        let find = move || {
            let path = rushes_vendor::find_braw_library(named.as_deref())?;
            Some((search_path_for(&path), path))
        };
        let (search_path, path) = spawn_local_io(find).await?;
        let (interface, patience) = (String::new(), config.stall_timeout);
        let mut library = Self { path, interface, helper, search_path, patience };
        let mut tried = library.start(None, 1, Priority::Interactive).await;
        // Resolve's folder also has its own copies of system libraries, which may not suit the helper.
        if tried.is_err() && library.search_path.take().is_some() {
            tried = library.start(None, 1, Priority::Interactive).await.or(tried);
        }
        Some(tried.map(|(_, interface)| Self {
            interface,
            patience: 3 * library.patience,
            ..library
        }))
    }

    pub(crate) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let (path, remedy) = (
            self.path.display(),
            "Try the clip in Blackmagic RAW Player, or install another version",
        );
        Error::new(
            ErrorKind::Unsupported,
            format!("the Blackmagic RAW library ({path}) failed: {cause}"),
            remedy,
        )
    }

    pub(crate) async fn start(
        &self,
        clip: Option<&Path>,
        threads: usize,
        priority: Priority,
    ) -> Result<(Helper, String)> {
        let mut command = Command::new(&self.helper);
        command.arg(helper::ARGUMENT).arg(&self.path).arg(threads.to_string()).args(clip);
        command.envs(self.search_path.iter().map(|folders| (SEARCH_PATH, folders)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child =
            Child::spawn(command, priority).await.map_err(|error| self.failure(error))?;
        let (Some(requests), Some(replies), _) = child.take_pipes() else {
            unreachable!("both pipes were asked for")
        };
        let mut helper = Helper { child, requests, replies };
        let (_, interface) = self.ask(&mut helper, "").await?;
        Ok((helper, String::from_utf8_lossy(&interface).into()))
    }

    async fn ask(&self, helper: &mut Helper, request: &str) -> Result<(Reply, Vec<u8>)> {
        let outcome = async {
            match helper.exchange(request).await {
                Ok((Reply::Failed { .. }, text)) => Err(String::from_utf8_lossy(&text).into()),
                Ok(reply) => Ok(reply),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    Err("it spoke out of turn".into())
                }
                Err(_) => Err(helper
                    .child
                    .wait()
                    .await
                    .map_or("it crashed".into(), |status| format!("it crashed ({status})"))),
            }
        };
        let late = |_| Err(format!("it gave no answer for {} s", self.patience.as_secs()));
        timeout(self.patience, outcome)
            .await
            .unwrap_or_else(late)
            .map_err(|cause| self.failure(cause))
    }

    pub(crate) async fn picture(
        &self,
        helper: &mut Helper,
        index: u64,
        divisor: u32,
    ) -> Result<Picture> {
        match self.ask(helper, &format!("{index} {divisor}\n")).await? {
            (Reply::Picture { width, .. }, rgb) => Ok(Picture::from_rgb(width as usize, rgb)),
            _ => Err(self.failure("it gave no picture")),
        }
    }
}

/// Blocks. The library's folder, and its target's if it is a link, before those that we were given.
fn search_path_for(library: &Path) -> Option<OsString> {
    let files = [Some(library.to_owned()), library.canonicalize().ok()].into_iter().flatten();
    let given = env::var_os(SEARCH_PATH).unwrap_or_default();
    // An empty entry would stand for the working folder.
    let given = env::split_paths(&given).filter(|folder| !folder.as_os_str().is_empty());
    let folders = files.filter_map(|file| Some(file.parent()?.to_owned())).chain(given);
    env::join_paths(folders).ok().filter(|_| cfg!(target_os = "linux"))
}

pub(crate) struct Helper {
    child: Child,
    requests: ChildStdin,
    replies: ChildStdout,
}

impl Helper {
    async fn exchange(&mut self, request: &str) -> io::Result<(Reply, Vec<u8>)> {
        let mut heading = [0; 16];
        self.requests.write_all(request.as_bytes()).await?;
        self.replies.read_exact(&mut heading).await?;
        let reply = Reply::from_heading(heading).ok_or(io::ErrorKind::InvalidData)?;
        let mut body = vec![0; reply.body_bytes()];
        self.replies.read_exact(&mut body).await.map(|_| (reply, body))
    }
}
