//! Running a call, with every pipe drained and every wait given a deadline.

use std::fmt::Display;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rushes_runtime::{Budget, Child, Priority};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{OnceCell, mpsc};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::call::{Call, Tool};
use super::hardware::Hardware;
use super::seek::reported_stamp_us;
use crate::config::WorkerConfig;
use crate::control::Suspension;
use crate::error::{Error, ErrorKind, Result};

/// What FFmpeg takes before it has opened anything.
pub(crate) const FFMPEG_BASE_BYTES: u64 = 80 << 20;
const TUNABLES: &str = "GLIBC_TUNABLES";
const KEPT_STDERR_BYTES: usize = 8 << 10;
/// More than there are pictures in FFmpeg's queues and a pipe, however small they are.
const STAMPS_WAITING: usize = 1 << 19;

/// This machine's FFmpeg and ffprobe.
pub(crate) struct Ffmpeg {
    config: Arc<WorkerConfig>,
    pub(super) budget: Budget,
    pub(super) capabilities: Capabilities,
}

/// What they have been seen to do, each when it was first needed.
#[derive(Default)]
pub(super) struct Capabilities {
    /// One for each [`Tool`].
    pub(super) tools_work: [OnceCell<()>; 2],
    pub(super) crops_by_container: OnceCell<bool>,
    pub(super) has_libvpx: OnceCell<bool>,
    pub(super) draws_text: OnceCell<()>,
    pub(super) decodes_htj2k: OnceCell<bool>,
    pub(super) hardware_encoder: OnceCell<Option<Hardware>>,
}

/// A running call. Dropping it kills it.
pub(crate) struct Process {
    pub(crate) child: Child,
    tool: Tool,
    suspension: Suspension,
    stderr_tail: JoinHandle<Vec<u8>>,
    stamps_us: mpsc::Receiver<i64>,
}

/// How a call ended.
#[derive(Debug)]
pub(crate) struct Exit {
    pub(super) tool: Tool,
    pub(crate) status: ExitStatus,
    /// The end of what it wrote to standard error.
    pub(super) stderr_tail: String,
}

impl Process {
    /// The timestamp of the next picture that a [seek](super::Seek::filter) lets through, or `None`
    /// if the call ends first.
    pub(crate) async fn next_stamp_us(&mut self) -> Option<i64> {
        self.stamps_us.recv().await
    }

    /// Keeps no more of them.
    pub(crate) fn ignore_stamps(&mut self) {
        self.stamps_us.close();
    }

    pub(crate) async fn finish(mut self) -> Result<Exit> {
        // It may have been stopped between closing its output and exiting.
        self.child.set_paused(false);
        let status = self.child.wait().await.map_err(Error::reading)?;
        let stderr_tail =
            String::from_utf8_lossy(&self.stderr_tail.await.unwrap_or_default()).into();
        Ok(Exit { tool: self.tool, status, stderr_tail })
    }
}

impl Ffmpeg {
    pub(crate) fn new(config: Arc<WorkerConfig>, budget: Budget) -> Self {
        Self { config, budget, capabilities: Capabilities::default() }
    }

    pub(super) fn unusable(&self, tool: Tool, cause: impl Display) -> Error {
        let (name, variable) = match tool {
            Tool::Ffmpeg => ("FFmpeg", "RUSHES_FFMPEG"),
            Tool::Ffprobe => ("ffprobe", "RUSHES_FFPROBE"),
        };
        Error::new(
            ErrorKind::Setup,
            format_args!("{name} ({}) cannot be used: {cause}", self.program(tool).display()),
            format!("Install a full build of FFmpeg 5.1 or later, or set {variable} to one"),
        )
    }

    pub(crate) fn stuck(&self, tool: Tool) -> Error {
        let (program, seconds) = (self.program(tool).display(), self.patience(tool).as_secs_f64());
        Error::stalled(format_args!("{program} made no progress for {seconds} s"))
    }

    pub(crate) fn program(&self, tool: Tool) -> &Path {
        match tool {
            Tool::Ffmpeg => &self.config.ffmpeg,
            Tool::Ffprobe => &self.config.ffprobe,
        }
    }

    /// How long a tool may go without progress. FFmpeg decodes at the lowest priority, so on a
    /// busy machine it needs longer than a read does.
    pub(crate) fn patience(&self, tool: Tool) -> Duration {
        self.config.stall_timeout * if tool == Tool::Ffmpeg { 3 } else { 1 }
    }

    /// The caller holds a claim on the budget for as long as the process runs.
    pub(crate) async fn start(
        &self,
        call: &Call,
        priority: Priority,
    ) -> Result<(Process, ChildStdin, ChildStdout)> {
        let program = self.program(call.tool);
        let absolute =
            std::path::absolute(program).ok().filter(|_| program.components().count() > 1);
        let mut command = Command::new(absolute.as_deref().unwrap_or(program));
        if let Some(folder) = &call.folder {
            command.current_dir(folder);
        }
        command.args(&call.arguments).env_remove("FFREPORT").env("AV_LOG_FORCE_NOCOLOR", "1");
        // Large pages save FFmpeg a tenth of its time on a single frame. Only glibc looks at this.
        command.envs(
            std::env::var_os(TUNABLES).is_none().then_some((TUNABLES, "glibc.malloc.hugetlb=1")),
        );
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawned = Child::spawn(command, priority).await;
        let mut child = spawned.map_err(|error| self.unusable(call.tool, error))?;
        let (Some(stdin), Some(stdout), Some(stderr)) = child.take_pipes() else {
            unreachable!("all three pipes were asked for");
        };
        let (stamps, stamps_us) = mpsc::channel(STAMPS_WAITING);
        let stderr_tail = tokio::spawn(read_messages(stderr, stamps));
        let (tool, suspension) = (call.tool, call.suspension.clone());
        Ok((Process { child, tool, suspension, stderr_tail, stamps_us }, stdin, stdout))
    }

    /// Waits for some of a call's output. Time for which it is suspended is no stall.
    pub(crate) async fn wait_for<T>(
        &self,
        Process { child, tool, suspension, .. }: &Process,
        read: impl Future<Output = T>,
    ) -> Result<T> {
        suspension
            .wait_for(child, self.patience(*tool), read)
            .await
            .ok_or_else(|| self.stuck(*tool))
    }

    /// Waits for a call that has closed its output to end.
    pub(crate) async fn finish(&self, process: Process) -> Result<Exit> {
        let tool = process.tool;
        timeout(self.patience(tool), process.finish()).await.map_err(|_| self.stuck(tool))?
    }

    /// Runs a short call and returns at most `limit_bytes` of its output.
    pub(crate) async fn capture(
        &self,
        call: &Call,
        limit_bytes: usize,
        priority: Priority,
    ) -> Result<(Vec<u8>, Exit)> {
        let (process, _, stdout) = self.start(call, priority).await?;
        let mut output = Vec::new();
        let read = async { stdout.take(limit_bytes as u64).read_to_end(&mut output).await };
        self.wait_for(&process, read).await?.map_err(Error::reading)?;
        Ok((output, self.finish(process).await?))
    }
}

/// Passes on the timestamps among them, and returns the end of the rest.
async fn read_messages(stderr: ChildStderr, stamps_us: mpsc::Sender<i64>) -> Vec<u8> {
    let (mut stderr, mut tail, mut line) = (BufReader::new(stderr), Vec::new(), Vec::new());
    loop {
        let mut some = (&mut stderr).take(KEPT_STDERR_BYTES as u64);
        if !some.read_until(b'\n', &mut line).await.is_ok_and(|bytes| bytes > 0) {
            return tail;
        }
        match reported_stamp_us(&line) {
            Some(stamp_us) => _ = stamps_us.try_send(stamp_us),
            None => tail.extend(&line),
        }
        line.clear();
        tail.drain(..tail.len().saturating_sub(KEPT_STDERR_BYTES));
    }
}
