//! Blackmagic RAW through the user's own copy of Blackmagic's library, in a helper process.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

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

/// A library that has been seen to load.
#[derive(Clone)]
pub(crate) struct BrawLibrary {
    pub(crate) path: PathBuf,
    pub(crate) interface: String,
    /// The program that can load it.
    helper: PathBuf,
    patience: Duration,
}

impl BrawLibrary {
    /// `None` if there is none, and an error if it cannot be used.
    pub(crate) async fn find(config: &WorkerConfig) -> Option<Result<Self>> {
        let (helper, named) = (config.helper.clone()?, config.braw_library.clone());
        let path =
            spawn_local_io(move || rushes_vendor::find_braw_library(named.as_deref())).await?;
        let library =
            Self { path, interface: String::new(), helper, patience: config.stall_timeout };
        let tried = library.start(None, 1, Priority::Interactive).await;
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
