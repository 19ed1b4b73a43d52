//! Jobs as values: a [`JobSpec`] goes in and a [`JobOutput`] comes out, and both can be serialised.
//!
//! Each kind has a folder. `docs/developers/architecture.md` says how to add one.

pub mod analysis;
mod encoding;
mod excerpts;
mod input;
mod needs;
mod portable;
pub mod proxy;
pub mod render;
mod spec;
pub mod sync;
pub mod thumbnails;
pub mod trim;

pub use self::encoding::{BurnInText, CarriedSound};
pub use self::excerpts::{Excerpt, Excerpts, Source, is_sealed};
pub use self::input::{Input, SoundInput};
pub use self::needs::{
    model_abilities, output_share_ability, share_ability, tool_abilities, vendor_abilities,
};
pub use self::spec::{JobOutput, JobSpec, Work};
