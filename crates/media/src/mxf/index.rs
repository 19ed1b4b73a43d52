//! Index table segments, which have an entry for each edit unit (ST 377-1, section 11).

use super::klv::Item;
use super::partition::Partition;
use super::sets::properties;
use super::streams::{INDEX_STREAM_ID, Stream};
use crate::Result;
use crate::bytes::{u32_at, u64_at};
use crate::error::within;
use crate::limits::{MAX_FRAMES, MAX_MXF_METADATA_BYTES, MAX_MXF_PARTITIONS};
use crate::window::Window;

const SEGMENT: [u8; 3] = [0x10, 0x01, 0x00];
const EDIT_UNIT_BYTES: u16 = 0x3F05;
const ENTRIES: u16 = 0x3F0A;
const START_POSITION: u16 = 0x3F0C;
const DURATION: u16 = 0x3F0D;
/// Two offsets, flags and a place in the essence. Slices may add to it.
const LEAST_ENTRY_BYTES: usize = 11;
/// An index may be there in full in the header, the body and the footer.
const MOST_COPIES: u64 = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// How many places later the picture that is shown in this place is stored.
    pub(super) temporal_offset: i8,
    /// These describe the picture that is stored in this place.
    pub(super) flags: u8,
}

pub(super) enum Index {
    /// This many edit units of one size, each of which stands alone.
    Constant(u64),
    Entries(Vec<Entry>),
}

#[derive(Default)]
struct Segment {
    stream_id: u32,
    start: u64,
    duration: u64,
    edit_unit_bytes: u32,
    entries: Vec<Entry>,
}

impl Segment {
    fn read(item: &Item, file: &mut Window<'_>) -> Result<Self> {
        within(item.value_bytes(), MAX_MXF_METADATA_BYTES, "bytes in an index segment")?;
        let mut segment = Self::default();
        for (tag, value) in properties(&item.key, item.head(file, usize::MAX)?) {
            match tag {
                INDEX_STREAM_ID => segment.stream_id = u32_at(value, 0).unwrap_or(0),
                EDIT_UNIT_BYTES => segment.edit_unit_bytes = u32_at(value, 0).unwrap_or(0),
                START_POSITION => segment.start = u64_at(value, 0).unwrap_or(0),
                DURATION => segment.duration = u64_at(value, 0).unwrap_or(0),
                ENTRIES => segment.entries = entries_in(value).unwrap_or_default(),
                _ => {}
            }
        }
        // Avid adds an entry for the end of the last frame.
        if segment.duration > 0 {
            segment.entries.truncate(segment.duration.min(MAX_FRAMES + 1) as usize);
        }
        Ok(segment)
    }
}

fn entries_in(array: &[u8]) -> Option<Vec<Entry>> {
    let each = usize::try_from(u32_at(array, 4)?).ok().filter(|&it| it >= LEAST_ENTRY_BYTES)?;
    let entry = |bytes: &[u8]| Entry { temporal_offset: bytes[0].cast_signed(), flags: bytes[2] };
    Some(array[8..].chunks_exact(each).map(entry).collect())
}

/// A stream's index, or `None` unless it covers every edit unit.
pub(super) fn read(
    file: &mut Window<'_>,
    header: &Partition,
    stream: &Stream<'_>,
) -> Result<Option<Index>> {
    let stream_id = stream.container.and_then(|it| it.u32(INDEX_STREAM_ID)).filter(|&id| id != 0);
    let Some(mut segments) = segments(file, header)? else { return Ok(None) };
    segments.retain(|it| stream_id.is_none_or(|id| id == it.stream_id));
    if segments.is_empty() || segments.iter().any(|it| it.stream_id != segments[0].stream_id) {
        return Ok(None);
    }
    let index = match segments.iter().all(|it| it.edit_unit_bytes > 0) {
        true => constant(&segments, stream, file.file_bytes),
        false => joined(segments, stream),
    };
    within(index.as_ref().map_or(0, Index::units), MAX_FRAMES, "frames")?;
    Ok(index)
}

impl Index {
    pub(super) fn units(&self) -> u64 {
        match self {
            Self::Constant(units) => *units,
            Self::Entries(entries) => entries.len() as u64,
        }
    }
}

fn segments(file: &mut Window<'_>, header: &Partition) -> Result<Option<Vec<Segment>>> {
    let Some(partitions) = header.all(file)? else { return Ok(None) };
    let ends = partitions.iter().skip(1).map(|next| next.start).chain([file.file_bytes]);
    let (mut segments, mut items, mut entries) = (Vec::new(), 0, 0);
    for (partition, end) in partitions.iter().zip(ends).filter(|it| it.0.index_bytes > 0) {
        let mut at = partition.metadata.end;
        while let Some(item) = Item::at(file, at)?.filter(|it| it.value.end <= end) {
            if item.structure() == Some(SEGMENT) {
                let segment = Segment::read(&item, file)?;
                entries += segment.entries.len() as u64;
                segments.push(segment);
            } else if !item.is_fill() {
                break;
            }
            (at, items) = (item.value.end, items + 1);
            within(items, MOST_COPIES * MAX_MXF_PARTITIONS, "index segments")?;
            within(entries, MOST_COPIES * MAX_FRAMES, "index entries")?;
        }
    }
    Ok(Some(segments))
}

/// Such a segment may leave its duration at 0, which means all that there is.
fn constant(segments: &[Segment], stream: &Stream<'_>, file_bytes: u64) -> Option<Index> {
    let last = segments.iter().max_by_key(|it| (it.start, it.duration))?;
    let indexed = last.start.checked_add(last.duration).filter(|_| last.duration > 0);
    let units = stream.stored_units().or(indexed.max(stream.played_units()))?;
    let least_bytes = segments.iter().map(|it| it.edit_unit_bytes).min()?;
    (units.checked_mul(least_bytes.into())? <= file_bytes).then_some(Index::Constant(units))
}

fn joined(mut segments: Vec<Segment>, stream: &Stream<'_>) -> Option<Index> {
    // Stable, so that of two copies of a segment the later is the one that stays.
    segments.sort_by_key(|it| it.start);
    let mut entries = Vec::new();
    for segment in segments {
        let start = usize::try_from(segment.start).ok().filter(|&it| it <= entries.len())?;
        let end = entries.len().min(start + segment.entries.len());
        entries.splice(start..end, segment.entries);
    }
    let needed = stream.stored_units().or(stream.played_units()).unwrap_or(1);
    (entries.len() as u64 >= needed).then_some(Index::Entries(entries))
}
