//! Verifying: reading every byte, and comparing it with manifests and with what the library has kept.
//!
//! ```text
//! scan -> list in order of name -> read, one file after another -> judge -> record -> what is missing
//! ```

mod good_copies;
mod job;
mod judge;
mod missing;
mod pass;
mod reading;
mod request;
mod run;
mod schedule;
mod summary;
mod tally;
mod targets;

pub(crate) use self::job::VerifyHandler;
pub use self::request::VerifyRequest;
pub(crate) use self::request::queue_verify;
pub(crate) use self::schedule::queue_due_verifications;
