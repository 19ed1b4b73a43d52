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
/// Fewer zeros than this at the end of a file are its own, and no sign of a copy in progress.
const LEAST_UNFILLED_BYTES: u64 = 512;

/// Both ends and four blocks between, each by its offset and length. A small file is taken whole.
fn spans(size_bytes: u64) -> Vec<(u64, u64)> {
    if size_bytes <= SAMPLE_BYTES {
        vec![(0, size_bytes)]
    } else {
        let step = (size_bytes - 2 * END_BYTES - BLOCK_BYTES) / (BLOCKS + 1);
        let blocks = (1..=BLOCKS).map(|block| (END_BYTES + block * step, BLOCK_BYTES));
        [(0, END_BYTES), (size_bytes - END_BYTES, END_BYTES)].into_iter().chain(blocks).collect()
    }
}

/// BLAKE3 of the spans and the size, as if all from `end` on were zero. Also gives where the zeros
/// that end it start, as far as the spans show, or else its size.
fn sample(mut file: &File, size_bytes: u64, end: u64) -> io::Result<(Fingerprint, u64)> {
    let mut sample = vec![0; size_bytes.min(SAMPLE_BYTES) as usize];
    let (mut rest, mut filled_bytes) = (&mut sample[..], 0);
    for (offset, len) in spans(size_bytes) {
        let span = rest.split_off_mut(..len as usize).unwrap_or_default();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut span[..len.min(end.saturating_sub(offset)) as usize])?;
        let last = span.iter().rposition(|&byte| byte != 0);
        filled_bytes = last.map_or(0, |at| offset + at as u64 + 1).max(filled_bytes);
    }
    let is_full = size_bytes - filled_bytes < LEAST_UNFILLED_BYTES;
    let hash = finish(blake3::Hasher::new().update(&sample).update(&size_bytes.to_le_bytes()));
    Ok((hash, if is_full { size_bytes } else { filled_bytes }))
}

/// A file's fingerprint, and how much of it is filled: a copy may be given its full size first.
pub(crate) fn of_content(file: &File, size_bytes: u64) -> io::Result<(Fingerprint, u64)> {
    sample(file, size_bytes, size_bytes)
}

/// Blocks. The fingerprint that a file had when it was this long, and filled this far.
pub fn of_beginning(path: &Path, size_bytes: u64, filled_bytes: u64) -> io::Result<Fingerprint> {
    Ok(sample(&File::open(path)?, size_bytes, filled_bytes)?.0)
}

/// Blocks. One file's fingerprint.
pub fn of_file(path: &Path) -> io::Result<Fingerprint> {
    let size_bytes = stamp_of(path)?.size_bytes;
    of_beginning(path, size_bytes, size_bytes)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finished_copy_gives_the_fingerprint_of_each_earlier_state() {
        let folder = tempfile::tempdir().unwrap();
        let (whole, part) = (folder.path().join("whole"), folder.path().join("part"));
        for size in [20_000, 500_000] {
            let bytes = Vec::from_iter((0..size).map(|at| (at % 251) as u8));
            std::fs::write(&whole, &bytes).unwrap();
            for (copied, is_allocated) in (1..20).map(|it| (size * it / 20, it % 2 == 0)) {
                let mut so_far = bytes[..copied].to_vec();
                so_far.resize(if is_allocated { size } else { copied }, 0);
                std::fs::write(&part, &so_far).unwrap();
                let size_bytes = so_far.len() as u64;
                let (then, filled) = of_content(&File::open(&part).unwrap(), size_bytes).unwrap();
                assert_ne!(then, of_file(&whole).unwrap());
                assert_eq!(of_beginning(&whole, size_bytes, filled).unwrap(), then, "{copied}");
            }
        }
    }
}
