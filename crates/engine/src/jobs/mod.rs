//! What every kind of job has in common.

mod failing;
mod handler;

pub(crate) use self::failing::{ending_after_failure, may_pass};
pub(crate) use self::handler::{
    ActiveJob, BUILD, JobHandler, START_AGAIN, Verdict, failure, options_of, wrong_output,
};
