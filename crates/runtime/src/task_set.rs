//! Tasks that end with their owner.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::Poll;

use tokio::task::JoinSet;

use crate::lock;

type Slot<T> = Mutex<Option<Pin<Box<dyn Future<Output = T> + Send>>>>;

/// Futures that each run as a task, whatever their owner is waiting for.
///
/// Dropping it drops them there and then, so their children are killed and their files removed by
/// the time that it returns. Tokio's `JoinSet` would only ask for that to happen soon.
pub struct TaskSet<T> {
    tasks: JoinSet<T>,
    futures: Vec<Weak<Slot<T>>>,
}

impl<T> Default for TaskSet<T> {
    fn default() -> Self {
        Self { tasks: JoinSet::new(), futures: Vec::new() }
    }
}

impl<T: Send + 'static> TaskSet<T> {
    /// Starts a task.
    pub fn spawn(&mut self, future: impl Future<Output = T> + Send + 'static) {
        let slot: Arc<Slot<T>> = Arc::new(Mutex::new(Some(Box::pin(future))));
        self.futures.retain(|slot| slot.strong_count() > 0);
        self.futures.push(Arc::downgrade(&slot));
        self.tasks.spawn(poll_fn(move |context| {
            lock(&slot).as_mut().map_or(Poll::Pending, |future| future.as_mut().poll(context))
        }));
    }

    /// How many have not been [joined](Self::join_next).
    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// The output of the next to end, or `None` if there are none. Its panic is resumed here.
    pub async fn join_next(&mut self) -> Option<T> {
        match self.tasks.join_next().await? {
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            outcome => outcome.ok(),
        }
    }
}

impl<T> Drop for TaskSet<T> {
    fn drop(&mut self) {
        for slot in self.futures.iter().filter_map(Weak::upgrade) {
            *lock(&slot) = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn its_tasks_run_unpolled_and_are_gone_when_it_is() {
        let (mut tasks, owned, (sender, started)) =
            (TaskSet::<()>::default(), Arc::new(()), oneshot::channel());
        let share = owned.clone();
        tasks.spawn(async move {
            let _held = (share, sender.send(()));
            std::future::pending().await
        });
        started.await.unwrap();
        assert_eq!(Arc::strong_count(&owned), 2);
        drop(tasks);
        assert_eq!(Arc::strong_count(&owned), 1);
    }
}
