//! A catalog on a full or read-only disk, for a process that has come to read it.
//!
//! It is read where it lies until it needs an upgrade or a change that can be worked out again.
//! Those go to a private copy, which is read from then on and goes with the process.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use rushes_runtime::lock;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::error::{Error, Result};
use crate::file;
use crate::formats::FORMAT_VERSION;
use crate::in_place::InPlace;

/// A copy stays in memory up to this size. SQLite keeps the rest in a temporary file with no name.
const COPY_CACHE_KIB: i64 = 64 << 10;

#[derive(Debug)]
pub(crate) struct Unwritable {
    /// Not an `io::Error`, which would keep a catalog from being unwind safe.
    cause: (io::ErrorKind, String),
    is_old: bool,
    original: Mutex<InPlace>,
    private_copy: Mutex<Option<Connection>>,
}

impl Unwritable {
    /// `cause` is how opening it as usual, or writing to it, has failed.
    pub(crate) fn open(path: &Path, cause: Error) -> Result<Self> {
        let mut original = InPlace::new(path);
        let format = original.read(|sql| file::checked_format(sql, path))?;
        let cause = match cause {
            Error::Io(cause) => cause,
            other if other.is_disk_full() => io::ErrorKind::StorageFull.into(),
            other => io::Error::other(other.problem()),
        };
        let (is_old, original) = (format < FORMAT_VERSION, Mutex::new(original));
        let cause = (cause.kind(), cause.to_string());
        Ok(Self { cause, is_old, original, private_copy: Mutex::default() })
    }

    /// The error for a change that has to last.
    pub(crate) fn refusal(&self) -> Error {
        let (kind, message) = self.cause.clone();
        io::Error::new(kind, message).into()
    }

    /// Copies the catalog as its disk has it, in whichever format.
    pub(crate) fn copy_to(&self, target: &Path) -> Result<()> {
        lock(&self.original).read(|sql| file::copy(sql, target))
    }

    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if self.is_old || lock(&self.private_copy).is_some() {
            return self.with_copy(|copy| in_transaction(copy, query));
        }
        lock(&self.original).read(|sql| in_transaction(sql, query))
    }

    /// Makes a change that only this process will see.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_copy(|copy| in_transaction(copy, change))
    }

    fn with_copy<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let outcome = match &mut *lock(&self.private_copy) {
            Some(copy) => work(copy),
            none => self.make_copy().and_then(|copy| work(none.insert(copy))),
        };
        outcome.map_err(|it| if it.is_unwritable() { Error::NoCopy(it.problem()) } else { it })
    }

    fn make_copy(&self) -> Result<Connection> {
        // An empty name is SQLite's way to ask for a temporary database.
        let mut copy = file::connect(Path::new(""))?;
        copy.pragma_update(None, "cache_size", -COPY_CACHE_KIB)?;
        // A copy that fails here is dropped, so it need not be able to roll back.
        copy.pragma_update(None, "journal_mode", "OFF")?;
        lock(&self.original).read(|sql| file::copy_pages(sql, &mut copy))?;
        if self.is_old {
            file::upgrade(&mut copy)?;
        }
        copy.pragma_update(None, "journal_mode", "MEMORY")?;
        Ok(copy)
    }
}

fn in_transaction<T>(sql: &Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let sql = Transaction::new_unchecked(sql, TransactionBehavior::Deferred)?;
    let output = work(&sql)?;
    sql.commit()?;
    Ok(output)
}
