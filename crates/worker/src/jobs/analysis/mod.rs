//! What is said or seen in a stretch of a clip.
//!
//! A stretch is decoded whole, and then given to a model. So a job has one child at work at a time,
//! and its memory does not depend on the clip's length. What a stretch gives depends only on where
//! it starts, so a clip that is resumed comes out as one that was never stopped.

mod likeness;
mod model;
mod moments;
mod pictures;
mod run;
mod schedule;
mod spec;
mod speech;

pub use self::model::IdleModels;
pub(super) use self::run::run;
pub use self::spec::{AnalysisOutput, AnalysisSpec, Findings, Moment, Place, SpokenWord};
