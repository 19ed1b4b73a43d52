//! Why the farm could not be used.

use std::fmt::Display;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault of the server or of the way to it, never of a job. It holds no password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}. {remedy}")]
pub struct Error {
    /// What went wrong, as a clause with no full stop.
    pub cause: String,
    /// What to do about it, as a sentence with no full stop.
    pub remedy: &'static str,
}

impl Error {
    pub(crate) fn new(cause: impl Display, remedy: &'static str) -> Self {
        Self { cause: cause.to_string(), remedy }
    }

    pub(crate) fn away() -> Self {
        let remedy = "Check nats-server, the network, and that the key is still the same. Work goes on when it is back";
        Self::new("the farm's server does not answer", remedy)
    }

    /// A request that failed.
    pub(crate) fn of_server(error: impl Display) -> Self {
        let remedy = "Check that nats-server is running with JetStream, and that its disk has room";
        Self::new(format_args!("the farm's server failed ({error})"), remedy)
    }
}
