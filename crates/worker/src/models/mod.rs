//! The models on this machine, and the children that run them.

mod installed;
mod process;
mod warm;

pub use rushes_analysis::models::ModelKind;
pub use rushes_analysis::pictures::{LEAST_LIKENESS, SAME_MOMENT, SIDE_PX, least_score};
pub use rushes_analysis::speech::{Heard, HeardWord, MOST_CHANNELS, SAMPLE_RATE_HZ, WINDOW_S};

pub use self::installed::{Installed, verified_id};
pub use self::process::{Link, ModelProcess, Role};
pub use self::warm::WarmModels;
