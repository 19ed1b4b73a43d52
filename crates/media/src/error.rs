/// Why a header could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The drive failed, which says nothing about the file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file ends before its index, as one does that was not copied or recorded to the end.
    #[error("the file ends before its index (the `moov` box)")]
    NoIndex,
    /// The file breaks its format's rules.
    #[error("the header is damaged: {what} at byte {offset}")]
    Malformed {
        /// What was wrong.
        what: &'static str,
        /// Where, from the start of the file.
        offset: u64,
    },
    /// The file claims more than one of the [`limits`](crate::limits) allows.
    #[error("the header claims more than {limit} {what}")]
    OverLimit {
        /// What was counted.
        what: &'static str,
        /// The most allowed.
        limit: u64,
    },
    /// The file is named as a DNG, and is not one.
    #[error("it is not a DNG file")]
    NotDng,
}

/// Refuses a count that is over its limit.
pub(crate) fn within(count: u64, limit: u64, what: &'static str) -> Result<(), Error> {
    if count > limit { Err(Error::OverLimit { what, limit }) } else { Ok(()) }
}
