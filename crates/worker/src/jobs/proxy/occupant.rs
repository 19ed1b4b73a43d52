//! Telling our proxies from other files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rushes_media::{FileStamp, ProxyFile, ProxyMark, mov};

use crate::storage::fingerprint::stamp_of;

/// Enough to hold the length of a movie's data, which few movies share.
const HEAD_BYTES: u64 = 256;

/// What is at a path that a proxy has, or might take.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a few are held at a time, and most are proxies")]
pub enum Occupant {
    /// No file.
    Nothing,
    /// A whole proxy of ours, of any clip.
    Proxy(ProxyFile),
    /// Some other file, with its first bytes.
    File(FileStamp, Vec<u8>),
    /// Something that is no file, or that cannot be read now.
    Unknown,
}

/// Blocks. A file with the stamp of one that is `known` is taken to be that, and not opened.
pub fn occupant_at(path: &Path, known: &[ProxyFile]) -> Occupant {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => read(path, known).unwrap_or(Occupant::Unknown),
        // If the folder cannot be used at all, creating the file will say why.
        Err(error)
            if matches!(
                error.kind(),
                NotFound | NotADirectory | InvalidFilename | PermissionDenied
            ) =>
        {
            Occupant::Nothing
        }
        _ => Occupant::Unknown,
    }
}

/// Blocks. The file at a path, if it is a whole proxy of ours.
pub fn proxy_at(path: &Path) -> Option<ProxyFile> {
    let Occupant::Proxy(file) = occupant_at(path, &[]) else { return None };
    Some(file)
}

fn read(path: &Path, known: &[ProxyFile]) -> io::Result<Occupant> {
    let stamp = stamp_of(path)?;
    if let Some(file) = known.iter().find(|it| it.stamp == stamp && !it.head.is_empty()) {
        return Ok(Occupant::Proxy(file.clone()));
    }
    let (file, mut head) = (File::open(path)?, Vec::new());
    (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
    let metadata = match mov::read(&file) {
        Err(rushes_media::Error::Io(error)) => return Err(error),
        header => header.ok().flatten().map(|it| it.metadata).unwrap_or_default(),
    };
    Ok(match ProxyMark::of(&metadata) {
        Some(mark) => {
            let frames = metadata.video.and_then(|video| video.frames);
            Occupant::Proxy(ProxyFile::new(mark, stamp, frames, head))
        }
        None => Occupant::File(stamp, head),
    })
}
