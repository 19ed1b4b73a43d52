//! Going through a file block by block, which is the only way to count a `RED2` file's frames.

use std::io::{Read, Seek};
use std::ops::Range;

use crate::Result;
use crate::bytes::u32_at;
use crate::error::within;
use crate::limits::MAX_FRAMES;
use crate::window::Window;

/// Each is a seek, so this many take a hard disk a few seconds.
const BLOCKS_AT_ONCE: usize = 256;
const RED2_ALIGNMENT: u64 = 4096;

/// A walk through one segment, which can be left and taken up again.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Walk {
    /// Where each frame's block starts.
    pub frames: Vec<u64>,
    /// A `RED1` file's PCM samples.
    pub sound: Vec<Range<u64>>,
    /// Whether the blocks ended where the file does.
    pub is_whole: bool,
    offset: u64,
    blocks: u64,
}

impl Walk {
    /// Goes on a little, and returns whether there is more to do.
    pub fn advance(&mut self, mut input: impl Read + Seek) -> Result<bool> {
        let file = &mut Window::new(&mut input)?;
        let header = file.up_to(0, 67)?;
        let alignment = if header.get(4..8) == Some(b"RED2") { RED2_ALIGNMENT } else { 1 };
        let (channels, file_bytes) =
            (header.get(66).map_or(1, |&it| u64::from(it)), file.file_bytes);
        for _ in 0..BLOCKS_AT_ONCE {
            self.is_whole = self.offset >= file_bytes;
            let block = file.up_to(self.offset, 20)?;
            let size = u32_at(block, 0).map_or(0, u64::from);
            if size < 8 || self.offset + size > file_bytes {
                return Ok(false);
            }
            match block.get(4..8) {
                Some(b"REDV" | b"RDI\x01") => self.frames.push(self.offset),
                Some(b"REDA") if size >= 32 => {
                    // The count is taken to be for each channel, unless the chunk has no room for that.
                    let each = 4 * u32_at(block, 16).map_or(0, u64::from);
                    let bytes =
                        [each * channels, each].into_iter().find(|&bytes| 32 + bytes <= size);
                    self.sound
                        .extend(bytes.map(|bytes| self.offset + 32..self.offset + 32 + bytes));
                }
                _ => {}
            }
            self.blocks += 1;
            within(self.blocks, MAX_FRAMES, "blocks")?;
            self.offset = (self.offset + size).next_multiple_of(alignment);
        }
        Ok(true)
    }
}
