//! An open catalog's connections: one writer and a few readers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use rushes_runtime::lock;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::error::{Error, Result};
use crate::file;
use crate::ids::ClipId;
use crate::unwritable::Unwritable;

const IDLE_READERS: usize = 4;

/// Brings what is derived from the tables up to date, just before each commit to the file.
pub(crate) type Upkeep = fn(&Connection) -> Result<()>;

/// An open catalog.
#[derive(Debug)]
pub struct Catalog {
    path: PathBuf,
    readers: Mutex<Vec<Connection>>,
    /// `None` if it was `unwritable` from the start.
    writer: Option<(Mutex<Connection>, Upkeep)>,
    is_for_reading: bool,
    /// Takes the place of the connections once one that is for reading has met such a disk.
    unwritable: OnceLock<Unwritable>,
    /// Once damage has been seen, nothing more is written.
    is_damaged: AtomicBool,
}

/// A write in progress.
pub(crate) struct Write<'a> {
    pub(crate) sql: &'a Connection,
    pub(crate) revision: i64,
}

/// What a power cut may do to a commit. Neither can corrupt the catalog.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    /// Take it back, as it can be worked out again.
    Redoable,
    /// Nothing, as a person has been told that it is saved.
    Flushed,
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
    pub(crate) fn writable(path: &Path, writer: Connection, upkeep: Upkeep) -> Self {
        Self { writer: Some((Mutex::new(writer), upkeep)), ..Self::new(path) }
    }

    pub(crate) fn unwritable(path: &Path, unwritable: Unwritable) -> Self {
        Self { unwritable: unwritable.into(), ..Self::new(path) }
    }

    pub(crate) fn for_reading(self) -> Self {
        Self { is_for_reading: true, ..self }
    }

    fn new(path: &Path) -> Self {
        Self {
            writer: None,
            path: path.into(),
            readers: Mutex::default(),
            is_for_reading: false,
            unwritable: OnceLock::new(),
            is_damaged: AtomicBool::new(false),
        }
    }

    /// A number that rises whenever any process changes clips or sources.
    pub fn revision(&self) -> Result<i64> {
        self.read(|sql| Ok(sql.query_row("SELECT revision FROM state", (), |row| row.get(0))?))
    }

    /// Reads all of it, and fails if any part is damaged.
    pub fn check(&self) -> Result<()> {
        self.read(file::check)
    }

    /// Writes a checked copy, as it is at one moment, to a path that nothing has yet.
    pub fn copy_to(&self, target: &Path) -> Result<()> {
        self.noting_damage(match self.unwritable.get() {
            Some(unwritable) => unwritable.copy_to(target),
            None => file::copy(&file::connect(&self.path)?, target),
        })
    }

    /// Runs `query` against one consistent view.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if let Some(unwritable) = self.unwritable.get() {
            return self.noting_damage(unwritable.read(query));
        }
        let idle = lock(&self.readers).pop();
        let mut reader = idle.map_or_else(|| file::connect(&self.path), Ok)?;
        let output = query(&*reader.transaction()?);
        let mut readers = lock(&self.readers);
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        self.noting_damage(output)
    }

    /// Runs a change that a scan could make again, as one transaction. If the catalog is for reading
    /// and its disk refuses the change, it is run again on a private copy.
    pub(crate) fn write<T>(&self, change: impl Fn(&Write<'_>) -> Result<T>) -> Result<T> {
        match self.revise(Durability::Redoable, &change) {
            Err(cause) if self.is_for_reading && cause.is_unwritable() => {
                let _ = self.unwritable.set(Unwritable::open(&self.path, cause)?);
                self.revise(Durability::Redoable, change)
            }
            outcome => outcome,
        }
    }

    /// Runs a change that a person made, as one transaction.
    pub(crate) fn save<T>(&self, change: impl FnOnce(&Write<'_>) -> Result<T>) -> Result<T> {
        self.revise(Durability::Flushed, change)
    }

    fn revise<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Write<'_>) -> Result<T>,
    ) -> Result<T> {
        self.transact(durability, |sql| {
            let revision = sql
                .prepare_cached("UPDATE state SET revision = revision + 1 RETURNING revision")?
                .query_row((), |row| row.get(0))?;
            change(&Write { sql, revision })
        })
    }

    /// Runs a transaction that leaves the revision as it is.
    pub(crate) fn transact<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        if self.is_damaged.load(Relaxed) {
            return Err(Error::Damaged("part of it could not be read".into()));
        }
        let (writer, upkeep) = match (self.unwritable.get(), &self.writer) {
            (Some(it), _) if durability == Durability::Flushed => return Err(it.refusal()),
            (Some(it), _) => return self.noting_damage(it.write(change)),
            (None, writer) => writer.as_ref().expect("it is writable or unwritable"),
        };
        let writer = lock(writer);
        let run = || {
            let level = if durability == Durability::Flushed { "FULL" } else { "NORMAL" };
            writer.pragma_update(None, "synchronous", level)?;
            let sql = Transaction::new_unchecked(&writer, TransactionBehavior::Immediate)?;
            let output = change(&sql)?;
            upkeep(&sql)?;
            sql.commit()?;
            Ok(output)
        };
        self.noting_damage(run().map_err(|error| file::with_cause(error, &self.path)))
    }

    /// Runs a transaction that only saves time later, so it may fail, and needs no private copy.
    pub(crate) fn try_to(&self, change: impl FnOnce(&Connection) -> Result<()>) {
        if self.unwritable.get().is_none() {
            let _ = self.transact(Durability::Redoable, change);
        }
    }

    fn noting_damage<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(Error::Damaged(_)) = outcome {
            self.is_damaged.store(true, Relaxed);
        }
        outcome
    }
}
