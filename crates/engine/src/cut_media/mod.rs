//! Media from cuts: one movie of them all, or a trimmed file for each.

mod gather;
mod job;
mod order;
mod request;
mod timeline;

pub(crate) use self::job::MediaHandler;
pub use self::job::MediaOutcome;
pub(crate) use self::order::queue_media;
pub use self::request::{MediaRequest, RenderRequest, TrimRequest};
