//! Movie fragments: recordings that carry their index in pieces (ISO 14496-12, section 8.8).

use std::collections::BTreeMap;

use super::atom::{Atom, Table};
use super::timing::{Cadence, Run};
use crate::Result;
use crate::bytes::{u32_at, u64_at};
use crate::window::Window;

const IS_NOT_KEYFRAME: u32 = 0x1_0000;

/// The samples that fragments add to each track, by track id. Only those that lie whole in the file
/// count, as a recorder that crashes leaves a fragment unfinished.
#[derive(Clone, Default)]
pub(super) struct Fragments(BTreeMap<u32, Extension>);

#[derive(Clone)]
struct Extension {
    defaults: Sample,
    cadence: Cadence,
}

#[derive(Clone, Copy)]
struct Sample {
    ticks: u32,
    bytes: u32,
    flags: u32,
}

/// Consecutive samples of a track.
pub(super) struct FragmentRun {
    pub(super) track_id: u32,
    pub(super) run: Run,
    /// How long after its decoding each is shown.
    pub(super) delay: i64,
    pub(super) are_keyframes: bool,
}

/// Where the next sample lies, and when it is decoded.
struct Cursor {
    offset: u64,
    decoded_at: i64,
}

/// The optional words of a box, each there if its bit is set in the flags.
struct Fields<'a> {
    flags: u32,
    rest: &'a [u8],
}

impl Fields<'_> {
    fn word(&mut self, bit: u32) -> Option<u32> {
        let (word, rest) = self.rest.split_first_chunk().filter(|_| self.flags & bit != 0)?;
        self.rest = rest;
        Some(u32::from_be_bytes(*word))
    }

    /// A sample's duration, size and flags, whose bits are neighbours from `first_bit` up.
    fn sample(&mut self, first_bit: u32, defaults: Sample) -> Sample {
        Sample {
            ticks: self.word(first_bit).unwrap_or(defaults.ticks),
            bytes: self.word(first_bit << 1).unwrap_or(defaults.bytes),
            flags: self.word(first_bit << 2).unwrap_or(defaults.flags),
        }
    }
}

impl Fragments {
    /// Learns from `mvex` which tracks go on in fragments.
    pub(super) fn expect(file: &mut Window<'_>, mvex: Atom) -> Result<Self> {
        let mut tracks = BTreeMap::new();
        for trex in mvex.children(file)?.all(b"trex") {
            let bytes = trex.head(file, 24)?;
            if let [Some(id), Some(ticks), Some(bytes), Some(flags)] =
                [4, 12, 16, 20].map(|at| u32_at(bytes, at))
            {
                let defaults = Sample { ticks, bytes, flags };
                tracks.insert(id, Extension { defaults, cadence: Cadence::default() });
            }
        }
        Ok(Self(tracks))
    }

    pub(super) fn cadence_of(&self, track_id: u32) -> Cadence {
        self.0.get(&track_id).map(|track| track.cadence.clone()).unwrap_or_default()
    }

    /// The same tracks, before any fragment was added.
    pub(super) fn emptied(&self) -> Self {
        let mut empty = self.clone();
        empty.0.values_mut().for_each(|track| track.cadence = Cadence::default());
        empty
    }

    /// Counts the samples of the fragment whose box starts at `moof_offset`, and visits them.
    /// Returns whether the file holds them all.
    pub(super) fn add(
        &mut self,
        file: &mut Window<'_>,
        (moof_offset, moof): (u64, Atom),
        visit: &mut dyn FnMut(FragmentRun),
    ) -> Result<bool> {
        const STARTS_AT_MOOF: u32 = 0x2_0000;
        let (mut data_end, mut is_whole) = (moof_offset, true);
        for traf in moof.children(file)?.all(b"traf") {
            let children = traf.children(file)?;
            let header =
                children.require(file, b"tfhd", "a fragment has no header")?.head(file, 32)?;
            let Some((flags, track_id)) = u32_at(header, 0).zip(u32_at(header, 4)) else {
                continue;
            };
            let Some(track) = self.0.get_mut(&track_id) else { continue };
            let mut fields = Fields { flags, rest: &header[8..] };
            let base = match fields.word(1).zip(fields.word(1)) {
                Some((high, low)) => (u64::from(high) << 32) | u64::from(low),
                None if flags & STARTS_AT_MOOF != 0 => moof_offset,
                None => data_end,
            };
            let _description = fields.word(2);
            let defaults = fields.sample(8, track.defaults);
            let stated_time =
                match children.find(b"tfdt").map(|it| it.head(file, 12)).transpose()? {
                    Some(tfdt @ [1, ..]) => u64_at(tfdt, 4),
                    tfdt => tfdt.and_then(|tfdt| u32_at(tfdt, 4)).map(u64::from),
                };
            let decoded_at = stated_time.unwrap_or(track.cadence.ticks).cast_signed();
            let mut cursor = Cursor { offset: base, decoded_at };
            for trun in children.all(b"trun") {
                read_run(file, trun, (base, defaults), &mut cursor, |run, delay, sample| {
                    track.cadence.add(run.count, run.ticks);
                    let are_keyframes = sample.flags & IS_NOT_KEYFRAME == 0;
                    visit(FragmentRun { track_id, run, delay, are_keyframes });
                })?;
            }
            data_end = cursor.offset;
            is_whole &= data_end <= file.file_bytes;
        }
        Ok(is_whole)
    }
}

fn read_run(
    file: &mut Window<'_>,
    trun: Atom,
    (base, defaults): (u64, Sample),
    cursor: &mut Cursor,
    mut visit: impl FnMut(Run, i64, Sample),
) -> Result<()> {
    const SAMPLE_FIELDS: u32 = 0xF00;
    let (file_bytes, header) = (file.file_bytes, trun.head(file, 16)?);
    let (flags, count) = (u32_at(header, 0).zip(u32_at(header, 4)))
        .ok_or(trun.malformed("a fragment's run is too short"))?;
    let mut fields = Fields { flags, rest: &header[8..] };
    if let Some(offset) = fields.word(1) {
        cursor.offset = base.saturating_add_signed(offset.cast_signed().into());
    }
    let first = Sample { flags: fields.word(4).unwrap_or(defaults.flags), ..defaults };

    let mut add = |count: u64, sample: Sample, delay: i64| {
        let room = file_bytes.checked_sub(cursor.offset);
        let whole = room.map_or(0, |room| room.checked_div(sample.bytes.into()).unwrap_or(count));
        if count.min(whole) > 0 {
            // Far from overflow, whatever a file claims.
            let shown_at = cursor.decoded_at.clamp(0, 1 << 60) + delay;
            visit(Run { count: count.min(whole), ticks: sample.ticks, shown_at }, delay, sample);
        }
        cursor.offset = cursor.offset.saturating_add(count * u64::from(sample.bytes));
        cursor.decoded_at =
            cursor.decoded_at.saturating_add_unsigned(count * u64::from(sample.ticks));
    };
    if flags & SAMPLE_FIELDS == 0 {
        add(count.min(1).into(), first, 0);
        add(count.saturating_sub(1).into(), defaults, 0);
        return Ok(());
    }
    let bytes_of = |mask: u32| 4 * (flags & mask).count_ones() as usize;
    let mut table =
        Table::with_rows(file, trun, 8 + bytes_of(0x5), bytes_of(SAMPLE_FIELDS), count.into())?;
    for index in 0..table.rows {
        let mut row = Fields { flags, rest: table.row(file, index)?.unwrap_or_default() };
        let sample = row.sample(0x100, if index == 0 { first } else { defaults });
        add(1, sample, row.word(0x800).unwrap_or(0).cast_signed().into());
    }
    Ok(())
}
