//! Where samples lie: the `stsz`, `stsc` and `stco` tables.

use std::ops::Range;

use super::atom::Table;
use super::track::Track;
use crate::Result;
use crate::bytes::u32_at;
use crate::window::Window;

#[derive(Default)]
pub(super) struct Samples {
    pub(super) count: u64,
    /// The size of every sample, or 0 when each has a row in `sizes`.
    fixed_bytes: u32,
    sizes: Table,
    chunk_runs: Table,
    chunk_offsets: Table,
}

impl Samples {
    pub(super) fn of(file: &mut Window<'_>, track: &Track) -> Result<Self> {
        let find = |kind| track.tables.find(kind);
        let offsets = find(b"stco").map(|atom| (atom, 4)).or(find(b"co64").map(|atom| (atom, 8)));
        let (Some(sizes), Some(runs), Some((offsets, offset_bytes))) =
            (find(b"stsz"), find(b"stsc"), offsets)
        else {
            return Ok(Self::default());
        };
        let header = sizes.head(file, 12)?;
        let (fixed_bytes, count) = (u32_at(header, 4).zip(u32_at(header, 8)))
            .ok_or(sizes.malformed("the sample size box is too short"))?;
        Ok(Self {
            count: count.into(),
            fixed_bytes,
            sizes: if fixed_bytes == 0 {
                Table::new(file, sizes, 12, 4)?
            } else {
                Table::default()
            },
            chunk_runs: Table::new(file, runs, 8, 12)?,
            chunk_offsets: Table::new(file, offsets, 8, offset_bytes)?,
        })
    }

    fn bytes_of(&mut self, file: &mut Window<'_>, sample: u64) -> Result<u64> {
        Ok(self.sizes.number(file, sample)?.unwrap_or(self.fixed_bytes.into()))
    }

    /// The bytes of the first sample.
    pub(super) fn first(&mut self, file: &mut Window<'_>) -> Result<Option<Range<u64>>> {
        let Some(start) = self.chunk_offsets.number(file, 0)? else { return Ok(None) };
        Ok(Some(start..start.saturating_add(self.bytes_of(file, 0)?)))
    }

    /// A point that the file must reach: the start of the last chunk plus one of its samples.
    pub(super) fn least_file_bytes(&mut self, file: &mut Window<'_>) -> Result<u64> {
        let last_chunk = self.chunk_offsets.rows.wrapping_sub(1);
        let Some(start) = self.chunk_offsets.number(file, last_chunk)? else { return Ok(0) };
        Ok(start.saturating_add(self.bytes_of(file, self.count.wrapping_sub(1))?))
    }

    /// The bytes of every sample, in stored order. The caller has bounded `count`.
    pub(super) fn all(&mut self, file: &mut Window<'_>) -> Result<Vec<Range<u64>>> {
        let mut samples = Vec::new();
        let (mut next_run, mut per_chunk) = (0, 0);
        for chunk in 0..self.chunk_offsets.rows {
            while let Some((first_chunk, count)) = self.chunk_runs.pair(file, next_run)?
                && u64::from(first_chunk) <= chunk + 1
            {
                (next_run, per_chunk) = (next_run + 1, u64::from(count));
            }
            let mut start = self.chunk_offsets.number(file, chunk)?.unwrap_or_default();
            for _ in 0..per_chunk.min(self.count - samples.len() as u64) {
                let end = start.saturating_add(self.bytes_of(file, samples.len() as u64)?);
                samples.push(start..end);
                start = end;
            }
        }
        Ok(samples)
    }
}
