//! The lifetime of a program's tasks.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::signals::Signals;

/// The exit status of a program that was interrupted.
pub const EXIT_INTERRUPTED: u8 = 130;

static OWED: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

/// Stands for something to clear up that no task may own by then, such as a file that a
/// [`Drive`](crate::Drive) was making when its task was cancelled. [`AppTasks::shutdown`] waits
/// until it is dropped.
#[derive(Debug)]
pub struct OwedTidying {
    _token: TaskTrackerToken,
}

impl Default for OwedTidying {
    fn default() -> Self {
        Self { _token: OWED.token() }
    }
}

/// Every long-lived task of a program, under one root cancellation token.
#[derive(Clone, Debug, Default)]
pub struct AppTasks {
    tracker: TaskTracker,
    root: CancellationToken,
}

impl AppTasks {
    /// No tasks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Spawns a task and hands it a child of the root token.
    ///
    /// The task is never dropped in mid-flight: it watches the token, tidies up and returns.
    pub fn spawn_cancellable<F>(
        &self,
        task: impl FnOnce(CancellationToken) -> F,
    ) -> tokio::task::JoinHandle<F::Output>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        self.tracker.spawn(task(self.token()))
    }

    /// A token that is cancelled when shutdown begins. Cancelling it affects nothing else.
    pub fn token(&self) -> CancellationToken {
        self.root.child_token()
    }

    /// Cancels every task, then waits for them, the decode pool, every child and all [`OwedTidying`].
    ///
    /// Returns `false` if something was still running at `deadline`, as a read on a dead share is.
    pub async fn shutdown(&self, deadline: Duration) -> bool {
        self.root.cancel();
        self.tracker.close();
        OWED.close();
        let everything = async {
            self.tracker.wait().await;
            crate::pool::idle().await;
            crate::child::all_gone().await;
            OWED.wait().await;
        };
        let has_finished = tokio::time::timeout(deadline, everything).await.is_ok();
        #[cfg(unix)]
        crate::child::guard::dismiss();
        has_finished
    }

    /// Makes Ctrl-C, SIGTERM or SIGHUP cancel every task, and a second one exit at once.
    ///
    /// On Windows they are Ctrl-C, Ctrl-Break, closing the console, log-off and shutdown.
    pub fn cancel_on_signal(&self) -> io::Result<()> {
        let mut signals = Signals::listen()?;
        let root = self.root.clone();
        tokio::spawn(async move {
            signals.next().await;
            root.cancel();
            signals.next().await;
            std::process::exit(EXIT_INTERRUPTED.into());
        });
        Ok(())
    }
}
