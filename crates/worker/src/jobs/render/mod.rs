//! Rendering excerpts end to end, as one MP4 for review.

mod plan;
mod run;
mod sound;
mod spec;

pub use self::run::check_output;
pub(super) use self::run::run;
pub use self::spec::{RenderOutput, RenderSpec};
