//! Movie fragments: recordings that carry their index in pieces (ISO 14496-12, section 8.8).

use std::collections::BTreeMap;

use super::atom::{Atom, Table};
use super::timing::Cadence;
use crate::Result;
use crate::bytes::u32_at;
use crate::window::Window;

/// The samples that fragments add to each track, by track id.
#[derive(Default)]
pub(super) struct Fragments(BTreeMap<u32, Extension>);

struct Extension {
    default_ticks: u32,
    cadence: Cadence,
}

impl Fragments {
    /// Learns from `mvex` which tracks go on in fragments.
    pub(super) fn expect(file: &mut Window<'_>, mvex: Atom) -> Result<Self> {
        let mut tracks = BTreeMap::new();
        for trex in mvex.children(file)?.all(b"trex") {
            let bytes = trex.head(file, 16)?;
            if let Some((id, default_ticks)) = u32_at(bytes, 4).zip(u32_at(bytes, 12)) {
                tracks.insert(id, Extension { default_ticks, cadence: Cadence::default() });
            }
        }
        Ok(Self(tracks))
    }

    pub(super) fn cadence_of(&self, track_id: u32) -> Cadence {
        self.0.get(&track_id).map(|track| track.cadence.clone()).unwrap_or_default()
    }

    pub(super) fn add(&mut self, file: &mut Window<'_>, moof: Atom) -> Result<()> {
        for traf in moof.children(file)?.all(b"traf") {
            let children = traf.children(file)?;
            let header =
                children.require(file, b"tfhd", "a fragment has no header")?.head(file, 24)?;
            let Some(track) = u32_at(header, 4).and_then(|id| self.0.get_mut(&id)) else {
                continue;
            };
            let flags = u32_at(header, 0).unwrap_or_default() as usize;
            let ticks_at = 8 + 8 * (flags & 1) + 2 * (flags & 2);
            let own_default = u32_at(header, ticks_at).filter(|_| flags & 8 != 0);
            for trun in children.all(b"trun") {
                let default_ticks = own_default.unwrap_or(track.default_ticks);
                add_run(file, trun, default_ticks, &mut track.cadence)?;
            }
        }
        Ok(())
    }
}

fn add_run(file: &mut Window<'_>, trun: Atom, default: u32, cadence: &mut Cadence) -> Result<()> {
    const HAS_DURATIONS: u32 = 0x100;
    let header = trun.head(file, 8)?;
    let (flags, count) = (u32_at(header, 0).zip(u32_at(header, 4)))
        .ok_or(trun.malformed("a fragment's run is too short"))?;
    if flags & HAS_DURATIONS == 0 {
        cadence.add(count.into(), default);
        return Ok(());
    }
    let words = |mask: u32| 4 * (flags & mask).count_ones() as usize;
    let mut table = Table::with_rows(file, trun, 8 + words(0x5), words(0xF00), count.into())?;
    for index in 0..table.rows {
        cadence.add(1, table.row(file, index)?.and_then(|row| u32_at(row, 0)).unwrap_or_default());
    }
    Ok(())
}
