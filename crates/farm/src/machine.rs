//! What a worker asks of the program that does its jobs.

use crate::error::Error;
use crate::job::Job;
use crate::messages::{Outcome, Progress};
use crate::queues::Abilities;

/// What does the jobs.
pub trait Machine: Send + Sync + 'static {
    /// What it keeps of each job that it has.
    type Task: Send + Sync;

    /// What it has now. It is asked every few seconds.
    fn abilities(&self) -> impl Future<Output = Abilities> + Send;

    /// Whether another job could start at once beside these.
    fn has_room(&self, tasks: &[&Self::Task]) -> bool;

    /// Takes note of a job that is one of `jobs_at_once`, counting those that it is likely to get.
    fn accept(&self, job: &Job, jobs_at_once: usize) -> Self::Task;

    /// Gives the output, or why this machine cannot. It is dropped if the job is no longer wanted.
    fn run(
        &self,
        job: &Job,
        task: &Self::Task,
    ) -> impl Future<Output = Result<serde_json::Value, String>> + Send;

    /// How far it has got.
    fn progress(&self, task: &Self::Task) -> Progress;

    /// Hears something that a person may want to know. It must return at once.
    fn tell(&self, news: News<'_, Self::Task>);
}

/// What has happened to a worker.
pub enum News<'a, Task> {
    /// It has reported a job.
    Ended(&'a Task, &'a Outcome),
    /// It has dropped one that was cancelled, or that another has done.
    Dropped(&'a Task),
    /// It is stopping, and has put one back in its queue.
    HandedBack(&'a Task),
    /// It cannot use its server.
    Cut(&'a Error),
    /// It can again.
    Restored,
}
