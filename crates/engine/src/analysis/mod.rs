//! Analysing what is said and seen in clips: what is asked for, and its jobs.

mod automatic;
mod job;
mod request;
mod stretches;

pub(crate) use self::automatic::queue_automatic_analyses;
pub(crate) use self::job::AnalysisHandler;
pub use self::job::AnalysisOutcome;
pub(crate) use self::request::queue_analyses;
pub use self::request::{AddedAnalyses, AnalysisRequest};
pub use self::stretches::Analysed;
