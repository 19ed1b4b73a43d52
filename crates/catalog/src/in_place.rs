//! Reading a catalog's file without writing to its disk.
//!
//! SQLite reads a write-ahead log through an index in the `-shm` file, which also holds its locks.
//! Where it cannot make that file, the catalog is read with no locks, and so is checked for changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags};

use crate::error::{Error, Result};
use crate::file;

const VFS_WITHOUT_LOCKS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

/// The size and modification time of the file and of its log, where they hold anything.
type Stamps = [Option<(u64, Option<SystemTime>)>; 2];

#[derive(Debug)]
pub(crate) struct InPlace {
    path: PathBuf,
    /// With the stamps from before it was opened, if it takes no locks.
    connection: Option<(Connection, Option<Stamps>)>,
}

impl InPlace {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.into(), connection: None }
    }

    /// Runs `work`, whose result counts only if no other process wrote unseen meanwhile.
    pub(crate) fn read<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let is_current = |known: &Option<_>| known.is_none_or(|it| it == stamps_of(&self.path));
        // The old one is closed first, as closing any handle on a file drops the process's locks.
        let kept = self.connection.take().filter(|(_, stamps)| is_current(stamps));
        let (connection, stamps) =
            self.connection.insert(kept.map_or_else(|| connect(&self.path), Ok)?);
        let output = work(connection);
        if is_current(stamps) { output } else { Err(Error::ChangedMeanwhile) }
    }
}

fn stamps_of(path: &Path) -> Stamps {
    [path.into(), file::log_of(path)].map(|file: PathBuf| {
        let found = file.metadata().ok().filter(|it| it.len() > 0)?;
        Some((found.len(), found.modified().ok()))
    })
}

fn connect(path: &Path) -> Result<(Connection, Option<Stamps>)> {
    match file::connect(path).and_then(|it| file::format_of(&it).map(|_| it)) {
        Err(error) if error.is_unwritable() => {}
        usual => return Ok((usual?, None)),
    }
    let stamps @ [_, log] = stamps_of(path);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    // `immutable` passes over the log. Any other way needs a log, and would have to make one.
    let option = if log.is_some() { &format!("vfs={VFS_WITHOUT_LOCKS}") } else { "immutable=1" };
    let connection = Connection::open_with_flags(format!("{}?{option}", uri_of(path)), flags)?;
    // Believing itself alone, it would otherwise try to empty and delete the log.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Set before the first read, this keeps the log's index in memory.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok((connection, Some(stamps)))
}

fn uri_of(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}"));
    format!("file:{}", String::from_iter(escaped))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_write_by_another_is_seen_between_reads_and_spoils_one_that_it_falls_in() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("50% ?#é.sqlite");
        drop(file::open(&path).unwrap());
        // SQLite follows no link to its index, so this keeps it from making one.
        let index = folder.path().join("50% ?#é.sqlite-shm");
        let block = || std::os::unix::fs::symlink("nowhere", &index).unwrap();
        let grow = || {
            std::fs::remove_file(&index).unwrap();
            let add = "INSERT INTO changes (description) VALUES (hex(zeroblob(9000)))";
            file::connect(&path).unwrap().execute(add, ()).unwrap();
            block();
        };
        let count = |sql: &Connection| {
            Ok(sql.query_row("SELECT count(*) FROM changes", (), |row| row.get::<_, i64>(0))?)
        };
        block();
        let mut in_place = InPlace::new(&path);
        assert_eq!(in_place.read(count).unwrap(), 0);
        grow();
        assert_eq!(in_place.read(count).unwrap(), 1);
        let spoilt = in_place.read(|sql| count(sql).inspect(|_| grow()));
        assert!(matches!(spoilt, Err(Error::ChangedMeanwhile)), "{spoilt:?}");
        assert_eq!(in_place.read(count).unwrap(), 2);
    }
}
