//! Reading a movie that has just been made, to compare it with what it was to be.

use std::fs::File;

use rushes_media::{Error, Metadata, mov};

/// Blocks.
pub(crate) fn read_header(movie: &File) -> Result<Metadata, Error> {
    Ok(mov::read(movie)?.ok_or(Error::NoIndex)?.metadata)
}
