//! Finding where the cameras' own sound lies in a recorder's takes.

mod spec;

pub use self::spec::{Guess, Hearing, Match, SyncOutput, SyncPicture, SyncSpec};
