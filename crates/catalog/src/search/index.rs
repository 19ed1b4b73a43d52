//! The index: loaded once, then kept up to date from the clips' revisions.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, Row};

use super::entry::{Entry, Folder, Labels, traits};
use super::pairs::Pairs;
use super::places::{Place, Places};
use crate::annotations::log_column;
use crate::connection::Catalog;
use crate::error::Result;
use crate::ids::{ClipId, SourceId};
use crate::sources;
use crate::sources::Source;
use crate::states::PRESENT;
use crate::text::{fold, natural_order};

type Sources = HashMap<SourceId, Source>;

/// What search needs to know of every clip: about 250 bytes each. It starts empty.
#[derive(Debug, Default)]
pub struct Index {
    revision: i64,
    /// In order of id.
    pub(super) entries: Vec<Entry>,
    pub(super) labels: Labels,
    pub(super) folders: Vec<Folder>,
    folder_numbers: HashMap<(SourceId, Vec<u8>), u32>,
}

impl Index {
    /// The catalog revision that it reflects.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// Catches up with whatever any process has written since the last call.
    pub fn refresh(&mut self, catalog: &Catalog) -> Result<()> {
        catalog.read(|sql| {
            let mut select = sql.prepare_cached("SELECT revision, reshaped_at FROM state")?;
            let (revision, reshaped_at): (i64, i64) = select.query_row((), |row| row.try_into())?;
            if revision == self.revision {
                return Ok(());
            }
            if reshaped_at > self.revision {
                *self = Self::default();
            }
            let sources = HashMap::from_iter(sources::all(sql)?.into_iter().map(|it| (it.id, it)));
            let known_folders = self.folders.len();
            self.load_changes(sql, &sources)?;
            for folder in &mut self.folders {
                folder.source_online = sources.get(&folder.source).is_some_and(|it| it.online);
            }
            if self.folders.len() > known_folders {
                self.rank_folders();
            }
            self.revision = revision;
            Ok(())
        })
    }

    fn load_changes(&mut self, sql: &Connection, sources: &Sources) -> Result<()> {
        // A first load reads the table in order; later ones go straight to what changed.
        let access =
            if self.revision == 0 { "NOT INDEXED" } else { "INDEXED BY clips_by_revision" };
        let mut select = sql.prepare_cached(&format!(
            "SELECT clips.id, source_id, path, state = {PRESENT}, error IS NOT NULL, traits, codec, camera,
                 reel, max(width, height), min(width, height), fps, duration_s, bit_depth,
                 audio_channels, log, clips.size_bytes, created, timecode, words,
                 EXISTS (SELECT 1 FROM proxies WHERE clip_id = clips.id AND shows = fingerprint AND +proxies.state = {PRESENT}),
                 scene, take
             FROM clips {access} CROSS JOIN locations ON clip_id = clips.id WHERE revision > ?"
        ))?;
        let mut rows = select.query([self.revision])?;
        let mut current: Option<Entry> = None;
        while let Some(row) = rows.next()? {
            let id: ClipId = row.get(0)?;
            if let Some(finished) = current.take_if(|entry| entry.id != id) {
                self.store(finished);
            }
            let entry = match &mut current {
                Some(entry) => entry,
                None => current.insert(self.entry_from(row)?),
            };
            let path = row.get_ref(2)?.as_blob().map_err(rusqlite::Error::from)?;
            let (folder, name) = path.split_at(memchr::memrchr(b'/', path).map_or(0, |at| at + 1));
            let folder = self.folder_number(sources, row.get(1)?, folder);
            let name = fold(&String::from_utf8_lossy(name)).replace('\n', " ") + "\n";
            let after_names = entry.names().map(|name| name.len() + 1).sum();
            entry.text.insert_str(after_names, &name);
            entry.places.push(Place { folder, is_present: row.get(3)? });
        }
        current.into_iter().for_each(|entry| self.store(entry));
        Ok(())
    }

    fn entry_from(&mut self, row: &Row<'_>) -> rusqlite::Result<Entry> {
        let text =
            |column: usize| -> rusqlite::Result<_> { Ok(row.get_ref(column)?.as_str_or_null()?) };
        let number = |column| row.get::<_, Option<f32>>(column).map(|n| n.unwrap_or(f32::NAN));
        let digits = |text: &str| {
            let digits = text.bytes().filter(u8::is_ascii_digit);
            digits.fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'))
        };
        let mut entry = Entry {
            id: row.get(0)?,
            text: row.get(19)?,
            pairs: Pairs::default(),
            places: Places::default(),
            logged: None,
            is_unreadable: row.get(4)?,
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
            size_bytes: row.get(16)?,
            created: text(17)?.map_or(f64::NAN, digits),
            timecode: text(18)?.map_or(f64::NAN, digits),
        };
        let (log, slate) = (log_column(row, 15)?, [text(21)?, text(22)?]);
        if log.is_some() || slate != [None; 2] {
            entry.add_log(log.unwrap_or_default(), slate, &mut self.labels);
        }
        Ok(entry)
    }

    fn store(&mut self, mut entry: Entry) {
        // A copy lies next to the one before it in memory, which a text that grew may not.
        (entry.pairs, entry.text) = (Pairs::of(&entry.text), entry.text.as_str().into());
        if self.entries.last().is_none_or(|last| last.id < entry.id) {
            return self.entries.push(entry);
        }
        match self.entries.binary_search_by_key(&entry.id, |known| known.id) {
            Ok(at) => self.entries[at] = entry,
            Err(at) => self.entries.insert(at, entry),
        }
    }

    fn folder_number(&mut self, sources: &Sources, source: SourceId, relative: &[u8]) -> u32 {
        *self.folder_numbers.entry((source, relative.into())).or_insert_with(|| {
            let root = sources.get(&source).map_or(Path::new(""), |known| &known.root);
            self.folders.push(Folder::new(source, root, relative));
            self.folders.len() as u32 - 1
        })
    }

    fn rank_folders(&mut self) {
        let mut folders: Vec<&mut Folder> = self.folders.iter_mut().collect();
        folders.sort_by(|a, b| natural_order(&a.words, &b.words).then_with(|| a.path.cmp(&b.path)));
        folders.into_iter().zip(0..).for_each(|(folder, rank)| folder.rank = rank);
    }
}
