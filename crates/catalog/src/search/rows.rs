//! Reading entries from the catalog's tables.

use std::num::NonZero;
use std::ops::RangeInclusive;

use rushes_media::{Metadata, Position};
use rusqlite::{Connection, Params, Row};

use super::entry::{Entry, traits, traits_of, words_of};
use super::index::{Index, Sources};
use super::pairs::Pairs;
use super::places::{Place, Places};
use super::slate::Slate;
use crate::annotations::log_column;
use crate::columns::json_column;
use crate::error::Result;
use crate::ids::ClipId;
use crate::proxies;
use crate::states::PRESENT;
use crate::text::fold;

impl Index {
    /// Adds the clips with these numbers.
    pub(super) fn read_range(
        &mut self,
        sql: &Connection,
        sources: &Sources,
        ids: RangeInclusive<ClipId>,
    ) -> Result<()> {
        self.read_rows(sql, sources, ["NOT INDEXED", "clips.id BETWEEN ? AND ?"], ids.into_inner())
    }

    /// Adds or replaces the clips that have changed since a revision.
    pub(super) fn read_changes(
        &mut self,
        sql: &Connection,
        sources: &Sources,
        revision: i64,
    ) -> Result<()> {
        self.read_rows(sql, sources, ["INDEXED BY clips_by_revision", "revision > ?"], [revision])
    }

    /// The triggers of `stale_blocks` must watch every column that this reads.
    fn read_rows(
        &mut self,
        sql: &Connection,
        sources: &Sources,
        [access, condition]: [&str; 2],
        parameters: impl Params,
    ) -> Result<()> {
        let has_proxy = proxies::covers_clip();
        let mut select = sql.prepare_cached(&format!(
            "SELECT clips.id, source_id, path, state = {PRESENT}, error IS NOT NULL, traits, codec, camera,
                 reel, max(width, height), min(width, height), fps, duration_s, bit_depth,
                 audio_channels, log, clips.size_bytes, created, timecode, words,
                 {has_proxy},
                 scene, take, metadata, verdict, linked_volume_id,
                 CAST(strftime('%Y%m%d', checked_at_s, 'unixepoch') AS INTEGER),
                 EXISTS (SELECT 1 FROM lost_copies WHERE lost_copies.clip_id = clips.id)
             FROM clips {access} CROSS JOIN locations ON clip_id = clips.id WHERE {condition}"
        ))?;
        let mut rows = select.query(parameters)?;
        let mut current: Option<Entry> = None;
        while let Some(row) = rows.next()? {
            let id: ClipId = row.get(0)?;
            if let Some(finished) = current.take_if(|entry| entry.id != id) {
                self.finish(finished);
            }
            let entry = match &mut current {
                Some(entry) => entry,
                None => current.insert(self.entry_from(sql, row)?),
            };
            let path = row.get_ref(2)?.as_blob().map_err(rusqlite::Error::from)?;
            let (folder, name) = path.split_at(memchr::memrchr(b'/', path).map_or(0, |at| at + 1));
            let folder = self.folder_number(sources, row.get(1)?, folder);
            let name = fold(&String::from_utf8_lossy(name)).replace('\n', " ") + "\n";
            let after_names = entry.names().map(|name| name.len() + 1).sum();
            entry.text.insert_str(after_names, &name);
            let linked_volume = NonZero::new(row.get::<_, Option<_>>(25)?.unwrap_or(0));
            let place =
                Place { folder, is_present: row.get(3)?, verdict: row.get(24)?, linked_volume };
            if place.is_verified() {
                entry.verified_on =
                    entry.verified_on.max(row.get::<_, Option<_>>(26)?.unwrap_or(0));
            }
            entry.places.push(place);
        }
        current.into_iter().for_each(|entry| self.finish(entry));
        Ok(())
    }

    fn entry_from(&mut self, sql: &Connection, row: &Row<'_>) -> rusqlite::Result<Entry> {
        let text =
            |column: usize| -> rusqlite::Result<_> { Ok(row.get_ref(column)?.as_str_or_null()?) };
        let number = |column| row.get::<_, Option<f32>>(column).map(|n| n.unwrap_or(f32::NAN));
        let mut entry = Entry {
            id: row.get(0)?,
            // An earlier format folded them less far.
            text: fold(text(19)?.unwrap_or_default()),
            pairs: Pairs::default(),
            places: Places::default(),
            logged: None,
            is_unreadable: row.get(4)?,
            has_lost_copy: row.get(27)?,
            verified_on: 0,
            traits: row.get::<_, u16>(5)? | if row.get(20)? { traits::HAS_PROXY } else { 0 },
            codec: self.labels.number(text(6)?),
            camera: self.labels.number(text(7)?),
            reel: self.labels.number(text(8)?),
            long_side_px: number(9)?,
            short_side_px: number(10)?,
            fps: number(11)?,
            duration_s: number(12)?,
            bit_depth: number(13)?,
            audio_channels: number(14)?,
            rating: 0.0,
            latitude: f32::NAN,
            longitude: f32::NAN,
            size_bytes: row.get(16)?,
            created: text(17)?.map_or(f64::NAN, digits),
            timecode: text(18)?.map_or(f64::NAN, digits),
        };
        if let Some(position) = text(23)?.and_then(position_in) {
            (entry.latitude, entry.longitude) =
                (position.latitude as f32, position.longitude as f32);
            entry.traits |= traits::HAS_LOCATION;
        }
        let log = log_column(row, 15)?;
        let slate = match text(6)? {
            Some(_) => Slate::of_picture(sql, [row.get(21)?, row.get(22)?], log.as_ref())?,
            None => Slate::of_sound(sql, entry.id)?.unwrap_or_default().0,
        };
        // Only a clip with corrections pays for reading its header.
        if let Some(log) = log.as_ref().filter(|log| !log.corrections.is_empty())
            && let Some(corrected) = log.corrections.applied_to(&json_column(row, 23)?)
        {
            self.correct(&mut entry, &corrected);
        }
        if log.is_some() || slate != Slate::default() {
            entry.add_log(log.unwrap_or_default(), &slate, &mut self.labels);
        }
        Ok(entry)
    }

    /// Replaces all that a scan stored of the header's reel, timecode and date.
    fn correct(&mut self, entry: &mut Entry, corrected: &Metadata) {
        entry.text = words_of(corrected);
        entry.traits |= traits_of(corrected) | traits::CORRECTED;
        entry.reel = self.labels.number(corrected.reel.as_deref());
        entry.created = corrected.created.as_ref().map_or(f64::NAN, |it| digits(&it.clock));
        entry.timecode = corrected.timecode.map_or(f64::NAN, |it| digits(&it.to_string()));
    }

    fn finish(&mut self, mut entry: Entry) {
        // A copy lies next to the one before it in memory, which a text that grew may not.
        (entry.pairs, entry.text) = (Pairs::of(&entry.text), entry.text.as_str().into());
        self.store(entry);
    }
}

fn digits(text: &str) -> f64 {
    let digits = text.bytes().filter(u8::is_ascii_digit);
    digits.fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'))
}

/// Parsing costs more than the rest of the row, so it is spared the clips that cannot have one.
fn position_in(metadata: &str) -> Option<Position> {
    let json = Some(metadata).filter(|json| json.contains("Location"))?;
    serde_json::from_str::<Metadata>(json).ok()?.position()
}
