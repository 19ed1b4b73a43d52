//! Partitions, each of which may hold metadata, index segments and essence (ST 377-1, section 7).

use std::ops::Range;

use super::klv::{Item, after, malformed};
use crate::Result;
use crate::bytes::{array_at, u32_at, u64_at};
use crate::error::within;
use crate::limits::{MAX_MXF_PARTITIONS, MAX_MXF_RUN_IN_BYTES};
use crate::window::Window;

/// A header partition pack's key, up to the byte that says whether it is closed.
const HEADER_KEY: [u8; 14] = [6, 0x0E, 0x2B, 0x34, 2, 5, 1, 1, 0x0D, 1, 2, 1, 1, 2];
const FOOTER: u8 = 4;
const CLOSED_AND_COMPLETE: u8 = 4;
const RANDOM_INDEX: [u8; 3] = [0x11, 0x01, 0x00];
const OP_ATOM: [u8; 5] = [0x0D, 0x01, 0x02, 0x01, 0x10];
const PACK_BYTES: usize = 80;

/// A partition pack.
pub(super) struct Partition {
    pub(super) start: u64,
    /// Where its copy of the header metadata lies. Index segments come next, and then essence.
    pub(super) metadata: Range<u64>,
    pub(super) index_bytes: u64,
    /// Whether its metadata was written once everything was known.
    pub(super) is_final: bool,
    pub(super) is_atom: bool,
    is_footer: bool,
    /// These two count from the header partition.
    previous: u64,
    footer: u64,
}

impl Partition {
    /// The first partition, which a run-in may precede. `None` if this is no MXF file.
    pub(super) fn header(file: &mut Window<'_>) -> Result<Option<Self>> {
        let start = if file.up_to(0, HEADER_KEY.len())? == HEADER_KEY {
            Some(0)
        } else {
            let head = file.up_to(0, MAX_MXF_RUN_IN_BYTES + HEADER_KEY.len())?;
            head.windows(HEADER_KEY.len()).position(|it| it == HEADER_KEY)
        };
        let Some(start) = start.map(|start| start as u64) else { return Ok(None) };
        Self::at(file, start)?.map(Some).ok_or(malformed("a broken partition pack", start))
    }

    pub(super) fn at(file: &mut Window<'_>, start: u64) -> Result<Option<Self>> {
        let Some(pack) = Item::at(file, start)? else { return Ok(None) };
        let Some([kind @ 2..=4, status, _]) = pack.structure() else { return Ok(None) };
        // The counts of bytes leave out the fill that follows the pack.
        let fill = Item::at(file, pack.value.end)?.filter(Item::is_fill);
        let content = fill.map_or(pack.value.end, |fill| fill.value.end);
        let fields = pack.head(file, PACK_BYTES)?;
        let read = || {
            Some(Self {
                start,
                metadata: content..content.checked_add(u64_at(fields, 32)?)?,
                index_bytes: u64_at(fields, 40)?,
                is_final: status == CLOSED_AND_COMPLETE,
                is_atom: after(&array_at(fields, 64)?, &OP_ATOM).is_some(),
                is_footer: kind == FOOTER,
                previous: u64_at(fields, 16)?,
                footer: u64_at(fields, 24)?,
            })
        };
        Ok(read())
    }

    /// Whether the file that this is the header of ends before its footer.
    pub(super) fn is_cut_short(&self, file_bytes: u64) -> bool {
        self.start.saturating_add(self.footer) >= file_bytes
    }

    /// The footer of the file that this is the header of, if it was written and is there.
    pub(super) fn footer(&self, file: &mut Window<'_>) -> Result<Option<Self>> {
        // A writer that cannot seek leaves the header without it.
        let offset = match self.footer {
            0 => random_index(file)?.last().copied(),
            offset => Some(offset),
        };
        let Some(offset) = offset else { return Ok(None) };
        Ok(Self::at(file, self.start.saturating_add(offset))?.filter(|it| it.is_footer))
    }

    /// Every partition of the file that this is the header of, in order. `None` unless all are there.
    pub(super) fn all(&self, file: &mut Window<'_>) -> Result<Option<Vec<Self>>> {
        let Some(footer) = self.footer(file)? else { return Ok(None) };
        let mut listed = random_index(file)?;
        let mut found = vec![footer];
        while let Some(last) = found.last().filter(|it| it.start != self.start) {
            // Some writers leave one of the two ways back incomplete, so the nearer is taken.
            let own = last.start - self.start;
            while listed.pop_if(|offset| *offset >= own).is_some() {}
            let linked = Some(last.previous).filter(|&previous| previous < own);
            let Some(offset) = linked.max(listed.last().copied()) else { return Ok(None) };
            let Some(partition) = Self::at(file, self.start + offset)? else { return Ok(None) };
            found.push(partition);
            within(found.len() as u64, MAX_MXF_PARTITIONS, "partitions")?;
        }
        found.reverse();
        Ok(Some(found))
    }
}

/// The offsets in the random index pack, which ends a file and ends in its own length (section 12).
fn random_index(file: &mut Window<'_>) -> Result<Vec<u64>> {
    const ENTRY_BYTES: usize = 12;
    let file_bytes = file.file_bytes;
    let length = u32_at(file.up_to(file_bytes.saturating_sub(4), 4)?, 0);
    let Some(start) = length.and_then(|it| file_bytes.checked_sub(it.into())) else {
        return Ok(Vec::new());
    };
    let Some(pack) = Item::at(file, start)?.filter(|it| it.structure() == Some(RANDOM_INDEX))
    else {
        return Ok(Vec::new());
    };
    within(pack.value_bytes() / ENTRY_BYTES as u64, MAX_MXF_PARTITIONS, "partitions")?;
    let entries = pack.head(file, usize::MAX)?.chunks_exact(ENTRY_BYTES);
    let mut offsets = Vec::from_iter(entries.filter_map(|entry| u64_at(entry, 4)));
    offsets.sort_unstable();
    Ok(offsets)
}
