//! The models: where they are published, and the files that we make of them.

mod prepare;
mod published;

pub use prepare::prepare;
pub use published::{ModelKind, PublishedFile, Repository};
