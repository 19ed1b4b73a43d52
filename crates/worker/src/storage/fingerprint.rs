//! What a file is known by. Libraries store it, so the recipe never changes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::UNIX_EPOCH;

use rushes_media::{FileStamp, Fingerprint};

const END_BYTES: u64 = 64 << 10;
const BLOCK_BYTES: u64 = 4 << 10;
const BLOCKS: u64 = 4;
const SAMPLE_BYTES: u64 = 2 * END_BYTES + BLOCKS * BLOCK_BYTES;

/// BLAKE3 of both ends, four blocks between and the size. A small file is hashed whole.
pub(crate) fn of_content(mut file: &File, size_bytes: u64) -> io::Result<Fingerprint> {
    let spans = if size_bytes <= SAMPLE_BYTES {
        vec![(0, size_bytes)]
    } else {
        let step = (size_bytes - 2 * END_BYTES - BLOCK_BYTES) / (BLOCKS + 1);
        let blocks = (1..=BLOCKS).map(|block| (END_BYTES + block * step, BLOCK_BYTES));
        [(0, END_BYTES), (size_bytes - END_BYTES, END_BYTES)].into_iter().chain(blocks).collect()
    };
    let mut sample = vec![0; size_bytes.min(SAMPLE_BYTES) as usize];
    let mut filled = 0;
    for (offset, len) in spans {
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut sample[filled..][..len as usize])?;
        filled += len as usize;
    }
    Ok(finish(blake3::Hasher::new().update(&sample).update(&size_bytes.to_le_bytes())))
}

/// Blocks. One file's fingerprint.
pub fn of_file(path: &Path) -> io::Result<Fingerprint> {
    let size_bytes = stamp_of(path)?.size_bytes;
    of_content(&File::open(path)?, size_bytes)
}

/// For a take of `count` files, from those of some of them. One file keeps its own.
pub(crate) fn of_parts(parts: &[Fingerprint], count: usize) -> Fingerprint {
    let mut hasher = blake3::Hasher::new_derive_key("rushes parts");
    for part in parts {
        hasher.update(&part.0);
    }
    if count == 1 { parts[0] } else { finish(hasher.update(&(count as u64).to_le_bytes())) }
}

/// For a file that is empty or cannot be opened, and so has nothing else to be told apart by.
pub(crate) fn of_path(path: &Path) -> Fingerprint {
    finish(
        blake3::Hasher::new_derive_key("rushes path").update(path.as_os_str().as_encoded_bytes()),
    )
}

fn finish(hasher: &blake3::Hasher) -> Fingerprint {
    let mut bytes = [0; 16];
    hasher.finalize_xof().fill(&mut bytes);
    Fingerprint(bytes)
}

/// The stamp of a regular file. Anything else is refused, as opening a pipe would wait for ever.
pub fn stamp_of(path: &Path) -> io::Result<FileStamp> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let modified_ns = match metadata.modified()?.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i64,
        Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
    };
    Ok(FileStamp { size_bytes: metadata.len(), modified_ns })
}
