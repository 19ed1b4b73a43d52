//! Blackmagic RAW through the user's own copy of Blackmagic's library, in a helper process.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rushes_media::Video;
use rushes_raw::{Picture, PixelFormat};
use rushes_runtime::{Child, Priority, lock, spawn_local_io};
use rushes_vendor::helper::{self, Reply};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{Feed, RawDecoder, Supply, divisor_for};
use crate::error::Result;
use crate::footage::Playback;
use crate::picture::{Size, Still};
use crate::take::Take;
use crate::{Engine, Error, ErrorKind};

pub(crate) const INSTALL_BRAW: &str =
    "Install Blackmagic RAW or DaVinci Resolve, or set RUSHES_BRAW_LIBRARY to its library";
const STILL_THREADS: usize = 2;

/// A library that has been seen to load.
#[derive(Clone)]
pub(crate) struct BrawLibrary {
    pub(crate) path: PathBuf,
    pub(crate) interface: String,
    /// The program that can load it.
    helper: PathBuf,
    patience: Duration,
}

impl Engine {
    /// `None` if there is none, and an error if it cannot be used. It is tried once.
    pub(crate) async fn braw_library(&self) -> &Option<Result<BrawLibrary>> {
        let find = || async {
            let (helper, named) =
                (self.settings.helper.clone()?, self.settings.braw_library.clone());
            let path =
                spawn_local_io(move || rushes_vendor::find_braw_library(named.as_deref())).await?;
            let library = BrawLibrary {
                path,
                interface: String::new(),
                helper,
                patience: self.settings.stall_timeout,
            };
            let tried = library.start(None, 1, Priority::Interactive).await;
            Some(tried.map(|(_, interface)| BrawLibrary {
                interface,
                patience: 3 * library.patience,
                ..library
            }))
        };
        self.found.braw_library.get_or_init(find).await
    }
}

impl BrawLibrary {
    pub(super) fn decoder(&self, take: &Take, video: &Video) -> impl RawDecoder + use<> {
        BrawClip {
            library: self.clone(),
            path: take.lead(),
            video: video.clone(),
            idle: Mutex::default(),
        }
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        let (path, remedy) = (
            self.path.display(),
            "Try the clip in Blackmagic RAW Player, or install another version",
        );
        Error::new(
            ErrorKind::Unsupported,
            format!("the Blackmagic RAW library ({path}) failed: {cause}. {remedy}"),
        )
    }

    async fn start(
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

    async fn picture(&self, helper: &mut Helper, index: u64, divisor: u32) -> Result<Picture> {
        match self.ask(helper, &format!("{index} {divisor}\n")).await? {
            (Reply::Picture { width, .. }, rgb) => Ok(Picture::from_rgb(width as usize, rgb)),
            _ => Err(self.failure("it gave no picture")),
        }
    }
}

struct Helper {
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

struct BrawClip {
    library: BrawLibrary,
    path: PathBuf,
    video: Video,
    /// Kept between stills, as starting the library costs more than a frame. One that fails, or
    /// whose answer is not waited for, is not put back.
    idle: Mutex<Option<Helper>>,
}

impl RawDecoder for BrawClip {
    fn still(&self, index: u64, size: Size, priority: Priority) -> BoxFuture<'_, Result<Still>> {
        let take = async move {
            let idle = lock(&self.idle).take();
            let threads = if priority == Priority::Interactive { STILL_THREADS } else { 1 };
            let mut helper = match idle {
                Some(helper) => helper,
                None => self.library.start(Some(&self.path), threads, priority).await?.0,
            };
            let picture =
                self.library.picture(&mut helper, index, divisor_for(&self.video, size)).await?;
            *lock(&self.idle) = Some(helper);
            Ok(Still::of(&picture))
        };
        take.boxed()
    }

    fn supply<'a>(&'a self, size: Size, wanted: Playback<'a>) -> BoxFuture<'a, Result<Supply<'a>>> {
        let (library, divisor) = (&self.library, divisor_for(&self.video, size));
        let start = async move {
            let mut helper =
                library.start(Some(&self.path), wanted.threads, wanted.priority).await?.0;
            // Only a picture says what size the library gives.
            let mut picture = library.picture(&mut helper, wanted.first, divisor).await?;
            let size = picture.size();
            let produce = move |pictures: mpsc::Sender<Picture>| async move {
                let mut rest = wanted.first + 1..self.video.frames.unwrap_or(0);
                while pictures.send(picture).await.is_ok()
                    && let Some(index) = rest.next()
                {
                    picture = library.picture(&mut helper, index, divisor).await?;
                    if picture.size() != size {
                        return Err(library.failure(format_args!(
                            "frame {index} differs in size from the first"
                        )));
                    }
                }
                Ok(())
            };
            Ok(Supply::Pictures(Feed::new(size, PixelFormat::Rgb24, |pictures| {
                produce(pictures).boxed()
            })))
        };
        start.boxed()
    }
}
