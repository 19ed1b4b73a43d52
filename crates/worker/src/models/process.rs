//! A child that holds one model.

use std::process::{Command, Stdio};

pub use rushes_analysis::helper::Role;
use rushes_analysis::helper::{self, Reply};
use rushes_analysis::speech::Heard;
use rushes_runtime::{Child, Priority};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use super::installed::{INSTALL, Installed};
use crate::error::{Error, ErrorKind, Result};

/// Dropping it kills it.
pub struct ModelProcess {
    /// Apart from the link, so that it can be suspended in the middle of a call.
    pub child: Child,
    /// Its calls.
    pub link: Link,
}

/// The calls to a model. They have no deadline. After one fails or is dropped, the process is of no use.
pub struct Link {
    role: Role,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    has_loaded: bool,
}

impl ModelProcess {
    /// Returns at once: the first call waits for the model to load. The caller counts its memory.
    pub async fn start(
        models: &Installed,
        role: Role,
        threads: usize,
        priority: Priority,
    ) -> Result<Self> {
        let unusable = |cause| {
            Error::new(
                ErrorKind::Setup,
                format!("the models cannot be run: {cause}"),
                "Install Rushes again",
            )
        };
        let program = models.config.helper.as_ref();
        let mut command =
            Command::new(program.ok_or_else(|| unusable("there is no helper program".into()))?);
        command.args([helper::ARGUMENT, role.name(), &threads.to_string()]);
        command.arg(models.folder()?.join(role.kind().file_name()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child =
            Child::spawn(command, priority).await.map_err(|it| unusable(it.to_string()))?;
        let (Some(requests), Some(replies), _) = child.take_pipes() else {
            unreachable!("both pipes were asked for")
        };
        rushes_runtime::widen_pipe(&requests);
        Ok(Self {
            child,
            link: Link { role, requests, replies: BufReader::new(replies), has_loaded: false },
        })
    }
}

impl Link {
    /// See [`rushes_analysis::speech::Transcriber::transcribe`].
    pub async fn transcribe(
        &mut self,
        pcm: &[i16],
        channels: usize,
        is_end: bool,
    ) -> Result<Heard> {
        match self.ask(&helper::sound_request(pcm, channels, is_end)).await? {
            Reply::Heard(heard) => Ok(heard),
            _ => Err(Error::internal("a model spoke out of turn")),
        }
    }

    /// Takes an upright picture, squashed to a square of [`SIDE_PX`](super::SIDE_PX).
    pub async fn encode_picture(&mut self, rgb: &[u8]) -> Result<Vec<f32>> {
        self.encode(rgb).await
    }

    pub(super) async fn encode(&mut self, request: &[u8]) -> Result<Vec<f32>> {
        match self.ask(request).await? {
            Reply::Vector(vector) => Ok(vector),
            _ => Err(Error::internal("a model spoke out of turn")),
        }
    }

    async fn ask(&mut self, request: &[u8]) -> Result<Reply> {
        if !self.has_loaded {
            self.reply().await?;
            self.has_loaded = true;
        }
        // If it has ended, the reply says so.
        let _ = self.requests.write_u32_le(request.len() as u32).await;
        let _ = self.requests.write_all(request).await;
        self.reply().await
    }

    async fn reply(&mut self) -> Result<Reply> {
        let (mut line, name) = (String::new(), self.role.kind().name());
        let _ = self.replies.read_line(&mut line).await;
        match serde_json::from_str(&line) {
            Ok(Reply::Failed(cause)) => {
                let cause = format!("the model for {name} cannot be used: {cause}");
                Err(Error::new(ErrorKind::Setup, cause, format!("Delete its file. {INSTALL}")))
            }
            Ok(reply) => Ok(reply),
            Err(_) => {
                let remedy = "Check that the machine has memory free, then try again";
                Err(Error::new(
                    ErrorKind::Unavailable,
                    format!("the model for {name} stopped"),
                    remedy,
                ))
            }
        }
    }
}
