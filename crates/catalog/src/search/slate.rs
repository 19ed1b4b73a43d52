//! What a search knows of a clip from its own slate, and from the clip that it is paired with.

use rusqlite::{Connection, OptionalExtension};

use crate::annotations::{Certainty, Log, SyncMethod, log_column};
use crate::ids::ClipId;

#[derive(Default, PartialEq)]
pub(super) struct Slate {
    pub(super) scene: Option<String>,
    pub(super) take: Option<String>,
    /// A recordist's note.
    pub(super) note: Option<String>,
    pub(super) is_circled: bool,
    /// The values of `synced:` that find it.
    pub(super) sync: Vec<&'static str>,
}

/// The values of `synced:`, of which every clip in a pair has the first.
pub(super) const SYNC_VALUES: [&str; 7] =
    ["yes", "timecode", "waveform", "hand", "confirmed", "unchecked", "doubtful"];

impl Slate {
    /// That of a clip with no picture, with its log.
    pub(super) fn of_sound(
        sql: &Connection,
        sound: ClipId,
    ) -> rusqlite::Result<Option<(Self, Log)>> {
        let mut select = sql.prepare_cached(
            "SELECT scene, take, iif(metadata ->> 'recording' NOT NULL, metadata ->> '$.details.Comment', NULL),
                 metadata ->> '$.recording.is_circled' IS 1, log, EXISTS (SELECT 1 FROM clips WHERE sound_id = ?1)
             FROM clips WHERE id = ?1",
        )?;
        let slate = select.query_row([sound], |row| {
            let sync = Vec::from_iter(row.get::<_, bool>(5)?.then_some("yes"));
            let (scene, take, note) = (row.get(0)?, row.get(1)?, row.get(2)?);
            let slate = Self { scene, take, note, is_circled: row.get(3)?, sync };
            Ok((slate, log_column(row, 4)?.unwrap_or_default()))
        });
        slate.optional()
    }

    /// A picture's, with what it takes from any sound that it is synced to.
    pub(super) fn of_picture(
        sql: &Connection,
        [scene, take]: [Option<String>; 2],
        log: Option<&Log>,
    ) -> rusqlite::Result<Self> {
        let own = Self { scene, take, ..Self::default() };
        let Some(pair) = log.and_then(Log::stored_pair) else { return Ok(own) };
        let Some((sound, its_log)) = Self::of_sound(sql, pair.clip)? else { return Ok(own) };
        let logged = |name| its_log.field(name).map(String::from);
        let by = match pair.by {
            SyncMethod::Timecode => "timecode",
            SyncMethod::Waveform => "waveform",
            SyncMethod::Hand => "hand",
        };
        let certainty = match pair.certainty {
            Certainty::Confirmed => "confirmed",
            Certainty::Unchecked => "unchecked",
            Certainty::Doubtful => "doubtful",
        };
        Ok(Self {
            scene: own.scene.or(logged("Scene")).or(sound.scene),
            take: own.take.or(logged("Take")).or(sound.take),
            note: None,
            is_circled: sound.is_circled,
            sync: vec!["yes", by, certainty],
        })
    }
}
