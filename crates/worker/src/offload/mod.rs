//! Copying a folder to several places, and proving each copy.
//!
//! ```text
//! source -> read and hash -+-> channel(4) -> write, hidden -> flush, read back, name -> manifest
//!                          +-> the same for each other destination
//! ```
//!
//! A file gets its name only when it has been read back from its drive, so what has a name is whole.

mod checker;
mod destination;
mod ending;
mod journal;
mod outcome;
mod plan;
mod run;
mod source;
mod spec;
mod writer;

pub use self::outcome::{CopyOutcome, Offloaded, Problems, VerifiedCopy};
pub use self::run::run;
pub use self::spec::{DestinationSpec, Expected, MOST_DESTINATIONS, OffloadSpec};
