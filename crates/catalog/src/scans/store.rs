//! A clip's own row.

use rushes_media::{Content, Fingerprint};
use rusqlite::{Connection, params};

use super::reading::Reading;
use crate::columns::{HAS_FINGERPRINT, content_bytes, content_column};
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;
use crate::search::{traits_of, words_of};
use crate::states::{THUMBNAIL_IMPOSSIBLE, THUMBNAIL_PENDING};

/// Why a clip is to be compared, byte for byte. The numbers are stored, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// It may be a copy of another clip with its fingerprint.
    NewCopy = 1,
    /// It was such a copy until its file was written again, perhaps with no change.
    Rewritten = 2,
    /// Its copies were taken for one while a drive was away, or by an earlier release.
    UnprovenCopies = 3,
}

/// The clips with a fingerprint, the oldest first.
pub(super) fn with_fingerprint(
    sql: &Connection,
    fingerprint: Fingerprint,
) -> Result<Vec<(ClipId, Content)>> {
    let mut select =
        sql.prepare_cached(&format!("SELECT id, fingerprint FROM clips WHERE {HAS_FINGERPRINT}"))?;
    let rows =
        select.query_map([fingerprint.0], |row| Ok((row.get(0)?, content_column(row, 1)?)))?;
    let mut clips: Vec<_> = rows.collect::<Result<_, _>>()?;
    clips.sort_by_key(|&(id, _)| id);
    Ok(clips)
}

/// Content whose version is the time at which it was written, or the next that no twin has.
pub(super) fn new_version(
    fingerprint: Fingerprint,
    written_ns: i64,
    twins: &[(ClipId, Content)],
) -> Content {
    let mut content = Content { fingerprint, version: Some(written_ns) };
    while twins.iter().any(|(_, taken)| *taken == content) {
        content.version = content.version.map(|version| version.wrapping_add(1));
    }
    content
}

pub(super) fn set_doubt(sql: &Connection, clip: ClipId, doubt: Option<Doubt>) -> Result<()> {
    let mut update = sql.prepare_cached("UPDATE clips SET doubt = ? WHERE id = ?")?;
    Ok(update.execute((doubt.map(|it| it as u8), clip)).map(drop)?)
}

/// Inserts a clip, or updates clip `id`. A thumbnail, and the finding that no picture decodes,
/// last as long as content and description stay the same.
pub(super) fn store_clip(
    write: &Write<'_>,
    id: Option<ClipId>,
    content: Content,
    reading: &Reading,
) -> Result<ClipId> {
    // What a newer reader adds about timecodes or subtitles must not cost a library its thumbnails.
    const IS_ALIKE: &str = "fingerprint = ?2 AND error IS ?5
        AND json_remove(metadata, '$.timecode_origin', '$.part_timecodes', '$.subtitle_tracks')
            = json_remove(?19, '$.timecode_origin', '$.part_timecodes', '$.subtitle_tracks')";
    let finding = &reading.finding;
    let mut upsert = write.sql.prepare_cached(
        &format!("INSERT INTO clips (id, fingerprint, revision, size_bytes, error, codec, width, height, fps,
             duration_s, bit_depth, audio_channels, created, timecode, camera, reel, traits, words, metadata,
             lead, scene, take, filled_bytes, proxy_of)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19,
             ?20, ?21, ?22, ?23, ?24)
         ON CONFLICT (id) DO UPDATE SET
             fingerprint = ?2, revision = ?3, size_bytes = ?4, error = ?5, codec = ?6, width = ?7,
             height = ?8, fps = ?9, duration_s = ?10, bit_depth = ?11, audio_channels = ?12, created = ?13,
             timecode = ?14, camera = ?15, reel = ?16, traits = ?17, words = ?18, metadata = ?19,
             lead = ?20, scene = ?21, take = ?22, filled_bytes = ?23, proxy_of = ?24,
             checksum = iif(fingerprint = ?2, checksum, NULL), doubt = iif(fingerprint = ?2, doubt, NULL),
             thumbnail = iif({IS_ALIKE}, thumbnail, {THUMBNAIL_PENDING}), was_queued = was_queued AND {IS_ALIKE},
             analysis_round = iif({IS_ALIKE}, analysis_round, NULL)
         WHERE fingerprint != ?2 OR metadata != ?19 OR (error IS NOT ?5 AND (?5 IS NOT NULL OR thumbnail != {THUMBNAIL_IMPOSSIBLE}))"),
    )?;
    let (metadata, video) = (&finding.metadata, finding.metadata.video.as_ref());
    let json = serde_json::to_string(metadata)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    upsert.execute(params![
        id,
        content_bytes(content),
        write.revision,
        finding.stamp.size_bytes.cast_signed(),
        finding.error,
        video.map(|video| &video.codec),
        video.map(|video| video.width),
        video.map(|video| video.height),
        video.and_then(|video| video.rate).map(|rate| rate.fps()),
        metadata.duration_s,
        video.and_then(|video| video.bit_depth),
        metadata.audio_channels(),
        metadata.created.as_ref().map(|created| &created.clock),
        metadata.timecode.map(|timecode| timecode.to_string()),
        metadata.camera,
        metadata.reel,
        traits_of(metadata),
        words_of(metadata),
        json,
        Some(finding.lead.0).filter(|_| finding.lead != finding.fingerprint),
        metadata.details.get("Scene"),
        metadata.details.get("Take"),
        Some(reading.filled_bytes.cast_signed())
            .filter(|_| reading.filled_bytes < finding.stamp.size_bytes),
        reading.as_proxy.as_ref().map(|(_, file)| file.mark.content.fingerprint.0),
    ])?;
    Ok(id.unwrap_or_else(|| write.sql.last_insert_rowid()))
}
