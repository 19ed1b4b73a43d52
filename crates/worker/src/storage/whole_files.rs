//! Reading every byte of many files, one after another and past the cache, for their checksums.

use std::collections::VecDeque;
use std::fs::{File, FileTimes, Metadata};
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rushes_mhl::{Algorithm, Digests, Hasher};
use rushes_runtime::{Drive, Stalled, lock};

use super::listing::Stamp;
use super::uncached::{self, ALIGNMENT_BYTES};
use crate::error::{Error, ErrorKind, Result};

const BLOCK_BYTES: usize = 4 << 20;
/// Small enough to be still in the processor's cache when it is hashed.
const READ_BYTES: usize = 512 << 10;
const FILES_PER_STEP: usize = 128;
/// A pause or a cancel waits for about this long.
const STEP_TIME: Duration = Duration::from_millis(100);
/// How far the drive is asked to be ahead.
const AHEAD_BYTES: u64 = 16 << 20;
const AHEAD_FILES: usize = 32;
/// After so many in a row, it is the drive that is at fault and not its files.
const MOST_STALLS: usize = 3;

/// A file to read.
pub struct Wanted {
    /// What its caller knows it by. They rise.
    pub number: usize,
    /// Its absolute path.
    pub path: PathBuf,
    /// Those besides xxh64.
    pub algorithms: Vec<Algorithm>,
}

/// A file that has been read to its end, and stayed the same meanwhile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WholeFile {
    /// Its checksums.
    pub digests: Digests,
    /// Its size and times.
    pub stamp: Stamp,
    /// Those of them that a copy can be given.
    pub(crate) times: FileTimes,
}

/// Some of one file.
pub struct Piece {
    /// As it was [wanted](Wanted::number).
    pub number: usize,
    /// Where it is in its block, if the bytes were kept.
    pub(crate) range: Range<usize>,
    /// Set on a file's last piece.
    pub end: Option<Result<WholeFile>>,
}

/// What one step read.
pub struct Block {
    /// In order.
    pub pieces: Vec<Piece>,
    /// How much that was.
    pub read_bytes: u64,
    pub(crate) bytes: Buffer,
}

/// Memory that is used again, as the system takes longer to provide it than to fill it.
pub(crate) struct Buffer {
    memory: Vec<u8>,
    spares: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Buffer {
    fn aligned(&self) -> Range<usize> {
        let start = self.memory.as_ptr().addr().wrapping_neg() % ALIGNMENT_BYTES;
        start..start + self.memory.len() - ALIGNMENT_BYTES
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory[self.aligned()]
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        lock(&self.spares).push(std::mem::take(&mut self.memory));
    }
}

/// Reads files in the order given. One that fails or hangs costs only itself.
pub struct WholeFiles<I> {
    drive: Drive,
    wanted: I,
    keeps_bytes: bool,
    /// Taken from `wanted`, and not yet ended.
    unfinished: VecDeque<Arc<Wanted>>,
    /// Whether some of the first of those has been handed out.
    is_in_file: bool,
    cursor: Cursor,
    stalls: usize,
    spares: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl<I: Iterator<Item = Wanted>> WholeFiles<I> {
    /// For their checksums alone.
    pub fn new(drive: Drive, wanted: I) -> Self {
        let (unfinished, cursor, spares) = Default::default();
        let (keeps_bytes, is_in_file, stalls) = (false, false, 0);
        Self { drive, wanted, keeps_bytes, unfinished, is_in_file, cursor, stalls, spares }
    }

    /// For their bytes too.
    pub(crate) fn keeping_bytes(self) -> Self {
        Self { keeps_bytes: true, ..self }
    }

    /// `None` after the last. An error is the drive's.
    pub async fn next(&mut self) -> Result<Option<Block>> {
        let room = (FILES_PER_STEP + AHEAD_FILES).saturating_sub(self.unfinished.len());
        for wanted in self.wanted.by_ref().take(room).map(Arc::new) {
            self.unfinished.push_back(wanted.clone());
            self.cursor.unopened.push_back(wanted);
        }
        if self.unfinished.is_empty() {
            return Ok(None);
        }
        let (mut cursor, buffer, keeps_bytes) =
            (std::mem::take(&mut self.cursor), self.buffer(), self.keeps_bytes);
        let touched = cursor.touched.clone();
        let step = self.drive.run(move || (cursor.step(buffer, keeps_bytes), cursor)).await;
        let block = match step {
            Ok((block, cursor)) => {
                let ended = block.pieces.iter().filter(|piece| piece.end.is_some()).count();
                self.unfinished.drain(..ended);
                (self.cursor, self.stalls) = (cursor, 0);
                block
            }
            Err(stalled @ Stalled::Read(_)) if self.stalls + 1 < MOST_STALLS => {
                self.give_up_on(touched.load(Relaxed), stalled)
            }
            Err(stalled) => return Err(stalled.into()),
        };
        self.is_in_file = block.pieces.last().is_some_and(|piece| piece.end.is_none());
        Ok(Some(block))
    }

    fn buffer(&self) -> Buffer {
        let size_bytes = ALIGNMENT_BYTES + if self.keeps_bytes { BLOCK_BYTES } else { READ_BYTES };
        let memory = lock(&self.spares).pop().unwrap_or_else(|| vec![0; size_bytes]);
        Buffer { memory, spares: self.spares.clone() }
    }

    /// Fails the file that hung, and any that was half read, and starts the others again.
    fn give_up_on(&mut self, number: usize, stalled: Stalled) -> Block {
        let half_read = self.unfinished.front().filter(|_| self.is_in_file).map(|it| it.number);
        let is_lost = |it: &Arc<Wanted>| it.number == number || Some(it.number) == half_read;
        let failed = |it: &Arc<Wanted>| Piece {
            number: it.number,
            range: 0..0,
            end: Some(Err(Error::from(stalled).at(&it.path))),
        };
        let pieces = self.unfinished.iter().filter(|it| is_lost(it)).map(failed).collect();
        self.unfinished.retain(|it| !is_lost(it));
        self.cursor.unopened = self.unfinished.clone();
        self.stalls += 1;
        Block { pieces, read_bytes: 0, bytes: self.buffer() }
    }
}

/// The part that goes to an I/O thread, and is lost if that hangs.
#[derive(Default)]
struct Cursor {
    unopened: VecDeque<Arc<Wanted>>,
    opened: VecDeque<(Arc<Wanted>, Result<Reading>)>,
    /// The number of the file that is being waited for.
    touched: Arc<AtomicUsize>,
}

impl Cursor {
    fn step(&mut self, mut bytes: Buffer, keeps_bytes: bool) -> Block {
        let (started, aligned) = (Instant::now(), bytes.aligned());
        let (memory, mut pieces) = (&mut bytes.memory[aligned], Vec::<Piece>::new());
        let (mut free, mut read_bytes) = (0, 0);
        loop {
            self.look_ahead(started);
            let Some((wanted, reading)) = self.opened.front_mut() else { break };
            self.touched.store(wanted.number, Relaxed);
            let room = free..memory.len().min(free + READ_BYTES);
            let outcome = reading.as_mut().map_err(|it| it.clone());
            let outcome = outcome.and_then(|it| Ok((it.read(&mut memory[room])?, it.has_ended())));
            let (count, has_ended) = *outcome.as_ref().unwrap_or(&(0, true));
            let piece = match pieces.last_mut().filter(|it| it.end.is_none()) {
                Some(piece) => piece,
                None => {
                    pieces.push_mut(Piece { number: wanted.number, range: free..free, end: None })
                }
            };
            read_bytes += count as u64;
            if keeps_bytes {
                piece.range.end += count;
                free = piece.range.end;
            }
            if let Some((wanted, reading)) = self.opened.pop_front_if(|_| has_ended) {
                let end = outcome.and(reading).and_then(Reading::finish);
                piece.end = Some(end.map_err(|error| error.at(&wanted.path)));
                free = free.next_multiple_of(ALIGNMENT_BYTES);
            }
            if free == memory.len()
                || pieces.len() == FILES_PER_STEP
                || started.elapsed() > STEP_TIME
            {
                break;
            }
        }
        Block { pieces, read_bytes, bytes }
    }

    /// Keeps the drive at work while we hash, and gives it several small files to fetch at once.
    fn look_ahead(&mut self, started: Instant) {
        let mut room_bytes = AHEAD_BYTES;
        for at in 0..AHEAD_FILES {
            if at == self.opened.len() {
                let has_time = at == 0 || started.elapsed() < STEP_TIME;
                let Some(wanted) = self.unopened.pop_front_if(|_| has_time) else { return };
                self.touched.store(wanted.number, Relaxed);
                let reading = Reading::open(&wanted).map_err(Error::reading);
                self.opened.push_back((wanted, reading));
            }
            if let (_, Ok(reading)) = &mut self.opened[at] {
                room_bytes -= reading.ask_ahead(room_bytes);
            }
            if room_bytes == 0 {
                return;
            }
        }
    }
}

struct Reading {
    file: File,
    before: Metadata,
    hasher: Hasher,
    read_bytes: u64,
    asked_bytes: u64,
}

impl Reading {
    fn open(wanted: &Wanted) -> io::Result<Self> {
        let (file, hasher) = (uncached::open(&wanted.path)?, Hasher::new(&wanted.algorithms));
        Ok(Self { before: file.metadata()?, file, hasher, read_bytes: 0, asked_bytes: 0 })
    }

    fn has_ended(&self) -> bool {
        self.read_bytes >= self.before.len()
    }

    /// Returns how much of the room it takes.
    fn ask_ahead(&mut self, room_bytes: u64) -> u64 {
        let end = self.before.len().min(self.read_bytes + room_bytes);
        while self.asked_bytes < end {
            let next = self.asked_bytes + READ_BYTES as u64;
            uncached::read_ahead(&self.file, self.asked_bytes..next);
            self.asked_bytes = next;
        }
        end.saturating_sub(self.read_bytes)
    }

    fn read(&mut self, into: &mut [u8]) -> Result<usize> {
        if self.has_ended() {
            return Ok(0);
        }
        let count = loop {
            match self.file.read(into) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) => return Err(changed_meanwhile()),
                Ok(count) => break count,
                Err(error) => {
                    let mut error = Error::reading(error);
                    // It could be opened, so the fault is in its own bytes.
                    error.kind = ErrorKind::Damaged;
                    return Err(error);
                }
            }
        };
        self.hasher.update(&into[..count]);
        let (before, step) = (self.read_bytes, BLOCK_BYTES as u64);
        self.read_bytes += count as u64;
        if before / step < self.read_bytes / step {
            uncached::release(&self.file, before / step * step..self.read_bytes);
        }
        Ok(count)
    }

    fn finish(self) -> Result<WholeFile> {
        uncached::release(&self.file, 0..0);
        let stamp = Stamp::of(&self.file.metadata().map_err(Error::reading)?);
        if stamp != Stamp::of(&self.before) || stamp.size_bytes != self.read_bytes {
            return Err(changed_meanwhile());
        }
        let times = FileTimes::new().set_modified(stamp.modified());
        #[cfg(any(windows, target_os = "macos"))]
        let times = {
            #[cfg(target_os = "macos")]
            use std::os::macos::fs::FileTimesExt;
            #[cfg(windows)]
            use std::os::windows::fs::FileTimesExt;
            self.before.created().map_or(times, |created| times.set_created(created))
        };
        Ok(WholeFile { digests: self.hasher.finish(), stamp, times })
    }
}

/// For a file that was being written, or a drive that gives less than it says it has.
pub(crate) fn changed_meanwhile() -> Error {
    let remedy = "Wait until nothing is writing to it, then try again";
    Error::new(ErrorKind::Unavailable, "it changed while it was being read", remedy)
}
