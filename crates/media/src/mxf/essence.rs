//! Finding a track's first element in the generic container (SMPTE ST 379).

use super::klv::Item;
use super::partition::Partition;
use crate::Result;
use crate::limits::MAX_MXF_ITEMS_BEFORE_PICTURE;
use crate::window::Window;

/// Every header that is read comes before the first slice, well within this.
const HEAD_BYTES: usize = 8 << 10;
/// The fifth and sixth bytes of an element's key, in SMPTE's own and in Avid's.
const ELEMENT: [u8; 2] = [0x01, 0x02];

/// The start of the first element whose key ends in a track's number, or with no number, of any.
pub(super) fn first_frame<'a>(
    file: &'a mut Window<'_>,
    header: &Partition,
    track_number: Option<[u8; 4]>,
) -> Result<Option<&'a [u8]>> {
    let mut at = header.metadata.end;
    for _ in 0..MAX_MXF_ITEMS_BEFORE_PICTURE {
        let Some(item) = Item::at(file, at)? else { break };
        if item.key[4..6] == ELEMENT && track_number.is_none_or(|it| item.key.ends_with(&it)) {
            return item.head(file, HEAD_BYTES).map(Some);
        }
        at = Partition::at(file, at)?.map_or(item.value.end, |it| it.metadata.end);
    }
    Ok(None)
}
