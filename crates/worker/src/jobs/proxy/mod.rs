//! Making an edit proxy that relinks, or a daily.

mod daily;
mod encode;
mod occupant;
mod options;
mod plan;
mod run;
mod sound;
mod spec;
mod verify;

pub use self::occupant::{Occupant, occupant_at, proxy_at};
pub use self::options::{LEAST_LONGEST_PX, Preset, ProxySize};
pub use self::plan::estimated_bytes;
pub(super) use self::run::run;
pub use self::spec::{ProxyOutput, ProxySpec};
