//! The Tokio runtime, sized for glue work.

use std::any::Any;
use std::time::Duration;
use std::{io, panic};

/// Async work is orchestration only, so it needs few threads whatever the machine's size.
const WORKERS: usize = 2;
/// Blocking threads for [`spawn_local_io`].
const LOCAL_IO_THREADS: usize = 6;
/// On Windows each pipe to a child holds a blocking thread while it is waited on.
const PIPE_THREADS_PER_CHILD: usize = if cfg!(windows) { 3 } else { 0 };
/// How long the last tasks get to drop what they own, such as working files, before we exit.
const TIDYING: Duration = Duration::from_millis(250);

/// Runs a program's `main` future. `max_children` is the most children it will run at once.
///
/// Returns when `main` does, without waiting for threads that are stuck in a read.
pub fn block_on<T>(max_children: usize, main: impl Future<Output = T>) -> io::Result<T> {
    let runtime = build(max_children, PIPE_THREADS_PER_CHILD)?;
    let output = runtime.block_on(main);
    runtime.shutdown_timeout(TIDYING);
    Ok(output)
}

fn build(max_children: usize, threads_per_child: usize) -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(WORKERS)
        .max_blocking_threads(LOCAL_IO_THREADS + max_children * threads_per_child)
        .thread_name("rushes-async")
        .enable_all()
        .build()
}

/// Runs a short wait on a local disk, such as a database query. A panic in `work` is resumed here.
///
/// Anything that can hang belongs on a [`Drive`](crate::Drive) instead.
pub async fn spawn_local_io<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let output = run_blocking(Box::new(move || Box::new(work()))).await;
    *output.downcast().expect("it is what the work gave")
}

type AnyOutput = Box<dyn Any + Send>;

/// It is not generic, as Tokio's task would otherwise be compiled for each of hundreds of callers.
async fn run_blocking(work: Box<dyn FnOnce() -> AnyOutput + Send>) -> AnyOutput {
    match tokio::task::spawn_blocking(work).await {
        Ok(output) => output,
        Err(error) if error.is_panic() => panic::resume_unwind(error.into_panic()),
        // Only a runtime that is shutting down cancels, and it is about to drop this task too.
        Err(_) => std::future::pending().await,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn blocked_child_pipes_leave_threads_for_other_work() {
        let (children, pipes_per_child) = (9, 3);
        let runtime = build(children, pipes_per_child).unwrap();
        let open_pipes: Vec<_> = (0..children * pipes_per_child)
            .map(|_| {
                let (write_end, read_end) = mpsc::sync_channel::<()>(0);
                runtime.spawn_blocking(move || read_end.recv());
                write_end
            })
            .collect();
        let answer = runtime.block_on(async {
            tokio::time::timeout(Duration::from_secs(20), spawn_local_io(|| 7)).await
        });
        drop(open_pipes);
        assert_eq!(answer, Ok(7));
    }
}
