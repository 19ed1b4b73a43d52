//! What renders and trims share: some frames of some clips, made into pieces and put together.
//!
//! FFmpeg gives pictures and samples, and never their times. Those come from the frame index, and
//! we write the movie that holds them.

mod assemble;
mod lanes;
mod own_sound;
mod piece;
mod seal;
mod spec;
mod synced_sound;

pub(super) use self::assemble::Assembly;
pub(super) use self::lanes::{Cutter, Lanes, Opened};
pub(super) use self::own_sound::Sound;
pub(super) use self::piece::{Encoding, Piece, Workshop};
pub use self::seal::is_sealed;
pub(super) use self::seal::{Occupant, Seal};
pub use self::spec::{Excerpt, Excerpts, Source};
