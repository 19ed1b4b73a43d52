//! Reading at any offset through one small buffer, so that neighbouring reads cost no system call.

use std::io::{Read, Seek, SeekFrom};

use crate::{Error, Result};

const WINDOW_BYTES: usize = 16 << 10;

pub(crate) trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

pub(crate) struct Window<'a> {
    input: &'a mut dyn Input,
    pub(crate) file_bytes: u64,
    start: u64,
    buffer: Vec<u8>,
}

impl<'a> Window<'a> {
    pub(crate) fn new(input: &'a mut dyn Input) -> Result<Self> {
        let file_bytes = input.seek(SeekFrom::End(0))?;
        Ok(Self { input, file_bytes, start: 0, buffer: Vec::new() })
    }

    /// Up to `len` bytes at `offset`: fewer only where the file ends.
    pub(crate) fn up_to(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        let available = self.file_bytes.saturating_sub(offset);
        let len = available.min(len as u64) as usize;
        if len == 0 {
            return Ok(&[]);
        }
        if offset < self.start || offset + len as u64 > self.start + self.buffer.len() as u64 {
            self.buffer.resize(available.min(len.max(WINDOW_BYTES) as u64) as usize, 0);
            self.start = offset;
            let filled = self.input.seek(SeekFrom::Start(offset));
            filled
                .and_then(|_| self.input.read_exact(&mut self.buffer))
                .inspect_err(|_| self.buffer.clear())?;
        }
        Ok(&self.buffer[(offset - self.start) as usize..][..len])
    }

    /// Exactly `len` bytes at `offset`.
    pub(crate) fn exactly(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        let bytes = self.up_to(offset, len)?;
        if bytes.len() < len {
            return Err(Error::Malformed { what: "the file ends inside its header", offset });
        }
        Ok(bytes)
    }
}
