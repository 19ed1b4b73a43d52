//! Opening a catalog, its format version, and its connections: one writer and a few readers.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{ClipId, Error, Result};

/// Each brings a catalog from the format of its index to the next. Released ones never change.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// The format that this release writes, kept in `PRAGMA user_version`.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

const APPLICATION_ID: i64 = u32::from_be_bytes(*b"RUSH") as i64;
const BUSY_PATIENCE: Duration = Duration::from_secs(30);
const IDLE_READERS: usize = 4;

/// An open catalog.
#[derive(Debug)]
pub struct Catalog {
    path: PathBuf,
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
}

/// A write in progress.
pub(crate) struct Write<'a> {
    pub(crate) sql: Transaction<'a>,
    pub(crate) revision: i64,
}

impl Write<'_> {
    /// Tells search indexes that a clip has changed.
    pub(crate) fn touch(&self, clip: ClipId) -> Result<()> {
        let mut update = self.sql.prepare_cached("UPDATE clips SET revision = ? WHERE id = ?")?;
        update.execute((self.revision, clip))?;
        Ok(())
    }

    /// Tells search indexes to start again.
    pub(crate) fn reshape(&self) -> Result<()> {
        self.sql.execute("UPDATE state SET reshaped_at = revision", ())?;
        Ok(())
    }
}

impl Catalog {
    /// Opens the catalog file, creating it or bringing it up to date as needed.
    pub fn open(path: &Path) -> Result<Self> {
        let mut writer = connect(path)?;
        if format_of(&writer)? < FORMAT_VERSION {
            use_write_ahead_log(&writer)?;
            let upgrade = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Read again, as another process may have got there first.
            for migration in &MIGRATIONS[format_of(&upgrade)? as usize..] {
                upgrade.execute_batch(migration)?;
            }
            upgrade.pragma_update(None, "application_id", APPLICATION_ID)?;
            upgrade.pragma_update(None, "user_version", FORMAT_VERSION)?;
            upgrade.commit()?;
        }
        Ok(Self { path: path.into(), readers: Mutex::default(), writer: Mutex::new(writer) })
    }

    /// A number that rises with every write by any process.
    pub fn revision(&self) -> Result<i64> {
        self.read(|sql| Ok(sql.query_row("SELECT revision FROM state", (), |row| row.get(0))?))
    }

    /// Runs `query` against one consistent view.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = readers().pop();
        let mut reader = idle.map_or_else(|| connect(&self.path), Ok)?;
        let output = query(&*reader.transaction()?);
        let mut readers = readers();
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        output
    }

    /// Runs `change` as one transaction.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Write<'_>) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let sql = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let revision = sql
            .prepare_cached("UPDATE state SET revision = revision + 1 RETURNING revision")?
            .query_row((), |row| row.get(0))?;
        let write = Write { sql, revision };
        let output = change(&write)?;
        write.sql.commit()?;
        Ok(output)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(32);
    // With a write-ahead log, NORMAL can lose the last commits to a power cut but never corrupts,
    // and all that is written can be found again by a scan.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    Ok(connection)
}

fn format_of(connection: &Connection) -> Result<i64> {
    let (format, application, tables): (i64, i64, i64) = connection.query_row(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_user_version, pragma_application_id",
        (),
        |row| row.try_into(),
    )?;
    match format {
        found if found > FORMAT_VERSION => Err(Error::TooNew { found }),
        0 if tables == 0 => Ok(0),
        1.. if application == APPLICATION_ID => Ok(format),
        _ => Err(Error::Foreign),
    }
}

/// SQLite does not apply the busy timeout when two processes change the journal mode together.
fn use_write_ahead_log(connection: &Connection) -> Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < BUSY_PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            outcome => return Ok(outcome?),
        }
    }
}
