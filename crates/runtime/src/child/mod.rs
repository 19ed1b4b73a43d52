//! Child processes that run at low priority and die with us.

#[cfg(unix)]
pub(crate) mod guard;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

use crate::Priority;
use crate::pool::Headroom;

#[cfg(unix)]
pub(crate) use os::ignores_hangup;
pub(crate) use os::lower_thread_priority;

const REAP_CHECK: Duration = Duration::from_millis(2);

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Linux sends the parent-death signal when the spawning *thread* exits, and Tokio retires its
/// threads, so every child is started from this one, which lasts as long as the process.
static SPAWNER: LazyLock<mpsc::Sender<Box<dyn FnOnce() + Send>>> = LazyLock::new(|| {
    let (sender, mut requests) = mpsc::channel::<Box<dyn FnOnce() + Send>>(16);
    // Should this fail, the channel closes and each spawn reports it.
    let _ = std::thread::Builder::new().name("rushes-spawn".into()).spawn(move || {
        while let Some(request) = requests.blocking_recv() {
            request();
        }
    });
    sender
});

/// Lowers this process's priority. Call it before starting threads, which inherit it.
pub fn lower_process_priority() {
    os::lower_process_priority();
}

/// Asks for a larger buffer in a pipe that will carry frames, so that both ends wake less often.
pub fn widen_pipe(stdin: &ChildStdin) {
    os::widen_pipe(stdin);
}

/// The same for what a child writes.
pub fn widen_output_pipe(stdout: &ChildStdout) {
    os::widen_pipe(stdout);
}

/// How many children have been started and are not yet gone.
pub fn running_children() -> usize {
    RUNNING.load(Relaxed)
}

/// Resolves when every child is gone. One stuck in a read from a dead share may never be.
pub(crate) async fn all_gone() {
    while running_children() > 0 {
        tokio::time::sleep(REAP_CHECK).await;
    }
}

fn start(command: Command) -> io::Result<tokio::process::Child> {
    tokio::process::Command::from(command).kill_on_drop(true).spawn()
}

/// A running program, killed with all that it started when this value is dropped.
///
/// [`AppTasks::shutdown`](crate::AppTasks::shutdown) waits until it is gone. They are also
/// killed when this process dies, even by SIGKILL or `TerminateProcess`.
#[derive(Debug)]
pub struct Child {
    /// `None` only while it is dropped.
    process: Option<tokio::process::Child>,
    /// `None` once the child has been waited for.
    family: Option<os::Family>,
    runtime: tokio::runtime::Handle,
    headroom: Option<Headroom>,
}

impl Child {
    /// Starts `command` at low priority: nice 10 if interactive, 19 if not. On Windows both are
    /// below normal.
    pub async fn spawn(command: Command, priority: Priority) -> io::Result<Self> {
        let runtime = tokio::runtime::Handle::current();
        let (sender, spawned) = oneshot::channel();
        let request = Box::new(move || {
            let _entered = runtime.enter();
            let _ = sender.send(os::Family::spawn(command, priority).map(|(process, family)| {
                RUNNING.fetch_add(1, Relaxed);
                let headroom = (priority == Priority::Interactive).then(Headroom::take);
                Self {
                    process: Some(process),
                    family: Some(family),
                    runtime: runtime.clone(),
                    headroom,
                }
            }));
        });
        let no_thread = || io::Error::other("the thread that starts programs is not running");
        SPAWNER.send(request).await.map_err(|_| no_thread())?;
        spawned.await.map_err(|_| no_thread())?
    }

    /// The process id, until the child has been waited for.
    pub fn id(&self) -> Option<u32> {
        self.process.as_ref()?.id()
    }

    /// Takes the pipes that the command asked for.
    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        let process = self.process();
        (process.stdin.take(), process.stdout.take(), process.stderr.take())
    }

    /// Stops the child where it is, or lets it go on. A paused child can still be killed.
    pub fn set_paused(&self, paused: bool) {
        self.family.as_ref().inspect(|family| family.set_paused(paused));
    }

    /// For an interactive child that mostly rests, so that background work keeps all its cores.
    pub fn leave_no_core_clear(&mut self) {
        self.headroom = None;
    }

    /// Waits for the child to end by itself.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process().wait().await?;
        self.family = None;
        Ok(status)
    }

    fn process(&mut self) -> &mut tokio::process::Child {
        self.process.as_mut().expect("the process is taken only on drop")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let Some((family, mut process)) = self.family.take().zip(self.process.take()) else {
            RUNNING.fetch_sub(1, Relaxed);
            return;
        };
        family.kill();
        self.runtime.spawn(async move {
            // On Windows this can fail for a process that is already dying.
            let _ = process.start_kill();
            let _ = process.wait().await;
            RUNNING.fetch_sub(1, Relaxed);
        });
    }
}
