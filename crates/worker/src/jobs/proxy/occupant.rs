//! Telling our proxies from other files.

use std::fs::File;
use std::io;
use std::path::Path;

use rushes_media::mov;

use super::spec::Marker;

/// What is at a path that a proxy might take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Occupant {
    /// No file.
    Nothing,
    /// That very proxy, whole.
    ThisProxy,
    /// This clip's proxy, made in another way.
    OtherVariant,
    /// A broken movie, or some proxy of ours: perhaps this clip's, from before it had all its parts.
    PossiblyOurs,
    /// Somebody else's.
    OtherFile,
}

/// Blocks.
pub fn occupant_at(path: &Path, marker: &Marker) -> Occupant {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Occupant::OtherFile,
        // If the folder cannot be used at all, creating the file will say why.
        Err(_) => return Occupant::Nothing,
    }
    match File::open(path).map_err(io::Error::into).and_then(mov::read) {
        Ok(Some(header)) => match header.metadata.details.get("Comment") {
            Some(comment) if *comment == marker.comment && !header.metadata.cut_short => {
                Occupant::ThisProxy
            }
            Some(comment) if comment.contains(&marker.fingerprint.to_string()) => {
                Occupant::OtherVariant
            }
            Some(comment) if comment.starts_with("Rushes ") => Occupant::PossiblyOurs,
            _ => Occupant::OtherFile,
        },
        Err(rushes_media::Error::Io(_)) => Occupant::OtherFile,
        Ok(None) | Err(_) => Occupant::PossiblyOurs,
    }
}
