//! The catalog's file: creating, opening, upgrading, checking and copying it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rushes_runtime::flush_file;
use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Error, Result};
use crate::formats::{CURRENT, FORMAT_VERSION, MIGRATIONS};

const BUSY_PATIENCE: Duration = Duration::from_secs(30);
const APPLICATION_ID: i64 = u32::from_be_bytes(*b"RUSH") as i64;
/// Checking a larger catalog would be felt in every command.
const CHECKED_AT_OPENING_BYTES: u64 = 16 << 20;
/// More than the log's index needs at first.
const PROBE_BYTES: usize = 64 << 10;

pub(crate) fn open(path: &Path) -> Result<Connection> {
    if !fs::exists(path)? {
        create(path)?;
    }
    // SQLite would take an empty file for a new database, and discard its log.
    if path.metadata()?.len() == 0 {
        return Err(Error::Damaged("the file is empty".into()));
    }
    let mut connection = connect(path)?;
    if checked_format(&connection, path)? < FORMAT_VERSION {
        upgrade(&mut connection)?;
    }
    Ok(connection)
}

/// Its format, after a check if it is small or due for an upgrade.
pub(crate) fn checked_format(connection: &Connection, path: &Path) -> Result<i64> {
    let format = format_of(connection)?;
    if format < FORMAT_VERSION || path.metadata()?.len() <= CHECKED_AT_OPENING_BYTES {
        check(connection)?;
    }
    Ok(format)
}

/// SQLite says "disk I/O error" or "unable to open" of a full or read-only disk. A write of our own
/// beside the catalog gets the system's reason.
pub(crate) fn with_cause(error: Error, path: &Path) -> Error {
    if !error.is_unwritable() || error.is_disk_full() {
        return error;
    }
    let probe = path.with_added_extension("probe");
    let cause = fs::write(&probe, vec![1; PROBE_BYTES]).err().map(Error::from);
    let _ = fs::remove_file(probe);
    cause.filter(Error::is_unwritable).unwrap_or(error)
}

/// The path of its write-ahead log.
pub(crate) fn log_of(path: &Path) -> PathBuf {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // On macOS only `fullfsync` reaches past the disk's own cache. Where it fails, as on a
    // share, SQLite falls back to `fsync` by itself.
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

/// It appears whole, so that an empty file can only mean damage.
fn create(path: &Path) -> Result<()> {
    let gate = File::create(path.with_added_extension("lock"))?;
    gate.lock()?;
    if fs::exists(path)? {
        return Ok(());
    }
    if fs::metadata(log_of(path)).is_ok_and(|log| log.len() > 0) {
        return Err(Error::Damaged("the file is gone, and only its log is left".into()));
    }
    let (blank, draft) = (Connection::open_in_memory()?, path.with_added_extension("new"));
    blank.execute_batch(CURRENT)?;
    mark_as_current(&blank)?;
    // A killed process may have left one.
    File::create(&draft)?;
    copy(&blank, &draft)?;
    Ok(fs::rename(draft, path)?)
}

pub(crate) fn upgrade(connection: &mut Connection) -> Result<()> {
    let upgrade = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again, as another process may have got there first.
    for migration in &MIGRATIONS[format_of(&upgrade)? as usize..] {
        upgrade.execute_batch(migration)?;
    }
    mark_as_current(&upgrade)?;
    Ok(upgrade.commit()?)
}

fn mark_as_current(connection: &Connection) -> Result<()> {
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", FORMAT_VERSION)?)
}

pub(crate) fn format_of(connection: &Connection) -> Result<i64> {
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

pub(crate) fn check(connection: &Connection) -> Result<()> {
    match connection.query_row("PRAGMA quick_check(1)", (), |row| row.get::<_, String>(0))? {
        verdict if verdict == "ok" => Ok(()),
        fault => Err(Error::Damaged(fault.lines().last().unwrap_or_default().into())),
    }
}

/// Copies page by page under one read, which writers need not wait for.
pub(crate) fn copy(source: &Connection, target: &Path) -> Result<()> {
    let mut copy = connect(target)?;
    // Nobody uses it until it has been flushed, once, at the end.
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    copy_pages(source, &mut copy)?;
    check(&copy)?;
    copy.pragma_update(None, "journal_mode", "WAL")?;
    copy.close().map_err(|(_, error)| error)?;
    Ok(flush_file(&File::options().write(true).open(target)?)?)
}

pub(crate) fn copy_pages(source: &Connection, target: &mut Connection) -> Result<()> {
    let backup = rusqlite::backup::Backup::new(source, target)?;
    while backup.step(-1)? != rusqlite::backup::StepResult::Done {}
    Ok(())
}
