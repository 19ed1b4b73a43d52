//! What a file is known by. Libraries store it, so the recipe never changes.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::time::UNIX_EPOCH;

use rushes_media::{FileStamp, Fingerprint};

const END_BYTES: u64 = 64 << 10;
const BLOCK_BYTES: u64 = 4 << 10;
const BLOCKS: u64 = 4;
const SAMPLE_BYTES: u64 = 2 * END_BYTES + BLOCKS * BLOCK_BYTES;
const PAGE_BYTES: usize = 4 << 10;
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

thread_local! {
    /// The last sample's memory. New memory would have to be cleared for each file.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A file whose spans have been read. Most headers lie in them, so reading it again is mostly free.
pub(crate) struct Sampled<'a> {
    file: &'a File,
    size_bytes: u64,
    /// The spans, each by its offset in the file and its place in `bytes`.
    spans: Vec<(u64, Range<usize>)>,
    bytes: Vec<u8>,
    position: u64,
}

impl<'a> Sampled<'a> {
    pub(crate) fn new(file: &'a File, size_bytes: u64) -> io::Result<Self> {
        Self::up_to(file, size_bytes, size_bytes)
    }

    /// As if all from `end` on were zero.
    fn up_to(file: &'a File, size_bytes: u64, end: u64) -> io::Result<Self> {
        let mut bytes = SPARE.take();
        bytes.resize(SAMPLE_BYTES as usize + PAGE_BYTES, 0);
        // On AMD's Zen 3 the system copies several times slower to just past a page's start, which
        // is where a large allocation begins.
        let mut start = bytes.as_ptr().addr().wrapping_neg() % PAGE_BYTES;
        let mut sampled = Self { file, size_bytes, spans: Vec::new(), bytes, position: 0 };
        for (offset, len) in spans(size_bytes) {
            let place = start..start + len as usize;
            start = place.end;
            let filled = len.min(end.saturating_sub(offset)) as usize;
            let (read, zeros) = sampled.bytes[place.clone()].split_at_mut(filled);
            At { file, offset }.read_exact(read)?;
            zeros.fill(0);
            sampled.spans.push((offset, place));
        }
        Ok(sampled)
    }

    /// BLAKE3 of the spans and the size.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let sample = &self.bytes[self.spans[0].1.start..self.spans[self.spans.len() - 1].1.end];
        finish(blake3::Hasher::new().update(sample).update(&self.size_bytes.to_le_bytes()))
    }

    /// Where the zeros that end it start, as far as the spans show, or else its size: a copy may be
    /// given its full size first.
    pub(crate) fn filled_bytes(&self) -> u64 {
        let end_of = |(offset, place): &(u64, Range<usize>)| {
            let last = self.bytes[place.clone()].iter().rposition(|&byte| byte != 0)?;
            Some(offset + last as u64 + 1)
        };
        let filled_bytes = self.spans.iter().filter_map(end_of).max().unwrap_or(0);
        let is_full = self.size_bytes - filled_bytes < LEAST_UNFILLED_BYTES;
        if is_full { self.size_bytes } else { filled_bytes }
    }
}

impl Read for Sampled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest_of = |(offset, place): &(u64, Range<usize>)| {
            let inside = usize::try_from(self.position.checked_sub(*offset)?).ok()?;
            self.bytes[place.clone()].get(inside..).filter(|rest| !rest.is_empty())
        };
        let count = match self.spans.iter().find_map(rest_of) {
            Some(mut rest) => rest.read(buffer)?,
            None => At { file: self.file, offset: self.position }.read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Sampled<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.size_bytes.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Drop for Sampled<'_> {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.bytes));
    }
}

/// Reads from an offset with one system call, where a seek would make it two.
struct At<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for At<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

/// Blocks. The fingerprint that a file had when it was this long, and filled this far.
pub fn of_beginning(path: &Path, size_bytes: u64, filled_bytes: u64) -> io::Result<Fingerprint> {
    Ok(Sampled::up_to(&File::open(path)?, size_bytes, filled_bytes)?.fingerprint())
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

    fn file_of(size: usize) -> (tempfile::NamedTempFile, Vec<u8>) {
        let (file, mut bytes) = (tempfile::NamedTempFile::new().unwrap(), vec![0; size]);
        blake3::Hasher::new().finalize_xof().fill(&mut bytes);
        std::fs::write(&file, &bytes).unwrap();
        (file, bytes)
    }

    #[test]
    fn the_recipe_is_the_one_that_libraries_store() {
        // The large one comes first, so that the others are sampled into its memory.
        let blocks = [238_502, 411_468, 584_434, 757_400].map(|start| start..start + 4096);
        let large = [0..65_536, 934_464..1_000_000].into_iter().chain(blocks).collect();
        let whole = |size| (size, Vec::from_iter(Some(0..size)));
        for (size, spans) in [(1_000_000, large), whole(147_456), whole(5000), whole(0)] {
            let (file, bytes) = file_of(size);
            let mut sample =
                Vec::from_iter(spans.into_iter().flat_map(|span| &bytes[span]).copied());
            sample.extend((size as u64).to_le_bytes());
            assert_eq!(of_file(file.path()).unwrap().0, blake3::hash(&sample).as_bytes()[..16]);
        }
    }

    #[test]
    fn a_sampled_file_reads_as_the_file_does_in_its_spans_and_across_them() {
        for size in [5000, 300_000] {
            let (file, bytes) = file_of(size);
            let mut sampled = Sampled::new(file.as_file(), size as u64).unwrap();
            for start in (0..size).step_by(4093) {
                let mut read = Vec::new();
                sampled.seek(SeekFrom::End(start as i64 - size as i64)).unwrap();
                sampled.by_ref().take(10_000).read_to_end(&mut read).unwrap();
                assert!(read == bytes[start..size.min(start + 10_000)], "from {start} of {size}");
                assert_eq!(sampled.stream_position().unwrap(), (start + read.len()) as u64);
            }
        }
    }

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
                let file = File::open(&part).unwrap();
                let sampled = Sampled::new(&file, size_bytes).unwrap();
                let (then, filled) = (sampled.fingerprint(), sampled.filled_bytes());
                assert_ne!(then, of_file(&whole).unwrap());
                assert_eq!(of_beginning(&whole, size_bytes, filled).unwrap(), then, "{copied}");
            }
        }
    }
}
