//! An open catalog's connections: one writer and a few readers.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::error::{Error, Result};
use crate::file;
use crate::ids::ClipId;

const IDLE_READERS: usize = 4;

/// An open catalog.
#[derive(Debug)]
pub struct Catalog {
    path: PathBuf,
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Catalog {
    /// Opens the catalog file, creating it or bringing it up to date as needed.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            writer: Mutex::new(file::open(path)?),
            path: path.into(),
            readers: Mutex::default(),
            is_damaged: AtomicBool::new(false),
        })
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
        self.noting_damage(file::copy(&file::connect(&self.path)?, target))
    }

    /// Runs `query` against one consistent view.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = lock(&self.readers).pop();
        let mut reader = idle.map_or_else(|| file::connect(&self.path), Ok)?;
        let output = query(&*reader.transaction()?);
        let mut readers = lock(&self.readers);
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        self.noting_damage(output)
    }

    /// Runs a change that a scan could make again, as one transaction.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Write<'_>) -> Result<T>) -> Result<T> {
        self.revise(Durability::Redoable, change)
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
        let writer = lock(&self.writer);
        let run = || {
            let level = if durability == Durability::Flushed { "FULL" } else { "NORMAL" };
            writer.pragma_update(None, "synchronous", level)?;
            let sql = Transaction::new_unchecked(&writer, TransactionBehavior::Immediate)?;
            let output = change(&sql)?;
            sql.commit()?;
            Ok(output)
        };
        self.noting_damage(run())
    }

    fn noting_damage<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(Error::Damaged(_)) = outcome {
            self.is_damaged.store(true, Relaxed);
        }
        outcome
    }
}
