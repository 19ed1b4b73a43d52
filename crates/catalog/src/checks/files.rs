//! What is known of each file that has been read whole.

use std::path::{Path, PathBuf};

use rushes_media::FileStamp;
use rusqlite::{OptionalExtension, Row};

use crate::connection::Catalog;
use crate::connection::Durability::Redoable;
use crate::error::Result;
use crate::ids::SourceId;
use crate::paths;
use crate::verdict::Verdict;

/// A round's number. Later ones have higher numbers.
pub type Round = i64;

/// What is kept of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckedFile {
    /// What the last check showed.
    pub verdict: Verdict,
    /// The file when it was last sound.
    pub stamp: FileStamp,
    /// When anything about it had last changed then.
    pub changed_ns: i64,
    /// Its checksum then. `None` if it never was.
    pub xxh64: Option<u64>,
    /// Whether that has matched a manifest, or the source of an offload.
    pub is_proven: bool,
    /// When it was last checked, from 1970.
    pub checked_at_s: i64,
    /// The round that first recorded it.
    pub first_round: Round,
    /// The one that last read it.
    pub read_round: Round,
}

impl CheckedFile {
    /// For one that a round has just read. It is not proven.
    pub fn new(
        verdict: Verdict,
        stamp: FileStamp,
        changed_ns: i64,
        xxh64: Option<u64>,
        round: Round,
    ) -> Self {
        let checked_at_s = jiff::Timestamp::now().as_second();
        Self {
            verdict,
            stamp,
            changed_ns,
            xxh64,
            is_proven: false,
            checked_at_s,
            first_round: round,
            read_round: round,
        }
    }

    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            verdict: row.get(0)?,
            stamp: FileStamp {
                size_bytes: row.get::<_, i64>(1)?.cast_unsigned(),
                modified_ns: row.get(2)?,
            },
            changed_ns: row.get(3)?,
            xxh64: row.get::<_, Option<_>>(4)?.map(i64::cast_unsigned),
            is_proven: row.get(5)?,
            checked_at_s: row.get(6)?,
            first_round: row.get(7)?,
            read_round: row.get(8)?,
        })
    }
}

/// For [`CheckedFile::from_row`].
pub(super) const COLUMNS: &str = "verdict, size_bytes, modified_ns, changed_ns, xxh64, is_proven,
    checked_at_s, first_round, read_round";

/// A file that was sound when it was last checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GoodCopy {
    /// Its source.
    pub source: SourceId,
    /// Its path in that.
    pub path: PathBuf,
    /// What is kept of it.
    pub file: CheckedFile,
}

impl Catalog {
    /// Starts a round.
    pub fn new_round(&self) -> Result<Round> {
        const NEXT: &str =
            "UPDATE state SET check_rounds = check_rounds + 1 RETURNING check_rounds";
        self.transact(Redoable, |sql| Ok(sql.query_row(NEXT, (), |row| row.get(0))?))
    }

    /// What is kept of some files, each by its source and its path in that.
    pub fn checked_files<'a>(
        &self,
        files: impl IntoIterator<Item = (SourceId, &'a Path)>,
    ) -> Result<Vec<Option<CheckedFile>>> {
        self.read(|sql| {
            let select =
                format!("SELECT {COLUMNS} FROM checked_files WHERE source_id = ? AND path = ?");
            let mut select = sql.prepare_cached(&select)?;
            let one = |(source, path)| {
                select.query_row((source, paths::to_bytes(path)), CheckedFile::from_row).optional()
            };
            Ok(files.into_iter().map(one).collect::<Result<_, _>>()?)
        })
    }

    /// At most `limit` of the files at or under a path in a source that a round has not met, in
    /// order of path, from after one on.
    pub fn unmet_files(
        &self,
        (source, under): (SourceId, &Path),
        round: Round,
        after: Option<&Path>,
        limit: u32,
    ) -> Result<Vec<(PathBuf, CheckedFile)>> {
        let (inside, after) =
            (paths::descendants(under), after.map(paths::to_bytes).unwrap_or_default());
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT {COLUMNS}, path FROM checked_files
                 WHERE source_id = ?1 AND path >= max(?2, ?5) AND path < ?4 AND (path = ?2 OR path >= ?3)
                     AND path != ?5 AND met_round < ?6
                 ORDER BY path LIMIT ?7"
            ))?;
            let key = (source, paths::to_bytes(under), inside.start, inside.end, after, round, limit);
            let rows = select.query_map(key, |row| Ok((paths::from_bytes(row.get(9)?), CheckedFile::from_row(row)?)))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The names of the files that are kept directly in a folder of a source, but for those accepted as gone.
    pub fn checked_names(&self, source: SourceId, folder: &Path) -> Result<Vec<PathBuf>> {
        let inside = paths::descendants(folder);
        self.read(|sql| {
            let mut select = sql.prepare_cached(
                "SELECT substr(path, length(?2) + 1) AS name FROM checked_files
                 WHERE source_id = ?1 AND path >= ?2 AND path < ?3 AND NOT instr(name, x'2F')
                     AND (xxh64 NOT NULL OR verdict != ?4)",
            )?;
            let key = (source, inside.start, inside.end, Verdict::Accepted);
            Ok(select
                .query_map(key, |row| row.get(0).map(paths::from_bytes))?
                .collect::<Result<_, _>>()?)
        })
    }

    /// Some of the files with a checksum that were sound, the newest first.
    pub fn good_copies(&self, xxh64: u64) -> Result<Vec<GoodCopy>> {
        const MOST: u32 = 32;
        self.read(|sql| {
            let mut select = sql.prepare_cached(&format!(
                "SELECT {COLUMNS}, source_id, path FROM checked_files WHERE xxh64 = ? AND verdict <= ?
                 ORDER BY first_round DESC LIMIT {MOST}"
            ))?;
            let rows = select.query_map((xxh64.cast_signed(), Verdict::Accepted), |row| {
                let path = paths::from_bytes(row.get(10)?);
                Ok(GoodCopy { source: row.get(9)?, path, file: CheckedFile::from_row(row)? })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }
}
