//! One process's link between a library and its farm.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rushes_farm::{Abilities, Connection, Key, Route, Sender, random_id};
use rushes_runtime::{flush_file, lock, spawn_local_io};
use rushes_worker::jobs::vendor_abilities;
use rushes_worker::storage::Shares;
use tokio::sync::OnceCell;

use super::roster::Roster;
use crate::error::{Error, Result};
use crate::files::Engine;
use crate::library::Library;

/// It is no part of a backup, which must not take this library's reports for its own.
const ID_FILE: &str = "farm-id";
const MOST_NOTES: usize = 5;
const NOTE_SHOWN_FOR: Duration = Duration::from_secs(60);

pub(crate) struct Farm {
    pub(super) library: Library,
    /// What the farm knows the library by.
    id: String,
    pub(super) shares: Shares,
    pub(super) roster: Mutex<Roster>,
    /// Whether the last job that was sent failed to arrive.
    pub(super) is_refused: AtomicBool,
    sender: OnceCell<Sender>,
    first_try: OnceCell<()>,
    own_vendor_abilities: OnceCell<Abilities>,
    /// Why jobs have not gone as asked of late.
    notes: Mutex<Vec<(Instant, String)>>,
}

impl Engine {
    /// An error, with its remedy, if the settings name a farm that cannot be used.
    pub async fn connect_to_farm(&self) -> Result<()> {
        match self.settings.farm {
            Some(_) => self.farm_connection().await.map(drop),
            None => Ok(()),
        }
    }

    pub(super) async fn farm_connection(&self) -> Result<&Connection> {
        let open = async {
            let unnamed =
                || Error::request("no farm is named", "Give its address").with_flag("--farm");
            let address = self.settings.farm.as_ref().ok_or_else(unnamed)?;
            let key = match &self.settings.farm_key {
                Some(file) => {
                    let bytes = self.worker.storage().read(file, Key::MOST_BYTES).await?;
                    Some(Key::parse(file.clone(), &bytes)?)
                }
                None => None,
            };
            Ok(Box::pin(Connection::open(address, key)).await?)
        };
        self.farm_connection.get_or_try_init(|| open).await
    }
}

impl Farm {
    /// `None` if the settings name no farm. It does not connect.
    pub(crate) async fn of(library: &Library) -> Result<Option<Arc<Self>>> {
        if library.settings().farm.is_none() {
            return Ok(None);
        }
        let file = library.folder.join(ID_FILE);
        let id = spawn_local_io(move || id_in(&file).map_err(|error| Error::writing(&file, error)));
        Ok(Some(Arc::new(Self {
            id: id.await?,
            shares: Shares::resolve(library.storage(), &library.settings().shares).await,
            library: library.clone(),
            roster: Mutex::default(),
            is_refused: AtomicBool::new(false),
            sender: OnceCell::new(),
            first_try: OnceCell::new(),
            own_vendor_abilities: OnceCell::new(),
            notes: Mutex::default(),
        })))
    }

    pub(super) async fn connect(&self) -> Result<&Sender> {
        let connect = async {
            let connection = self.library.engine().farm_connection().await?;
            Ok(Sender::new(connection.clone(), self.id.clone()))
        };
        self.sender.get_or_try_init(|| connect).await
    }

    /// `None` if the server has never answered. Only the first call waits for it.
    pub(super) async fn sender(&self) -> Option<&Sender> {
        self.first_try.get_or_init(async || drop(self.connect().await)).await;
        self.sender.get()
    }

    /// Whether a worker that is there now could take a route's jobs.
    pub(super) async fn has_worker_for(&self, route: &Route) -> bool {
        Roster::settle(&self.roster).await;
        lock(&self.roster).has_worker_for(route)
    }

    /// Whether this machine or any worker has some maker's software.
    pub(super) async fn has_anywhere(&self, software: &str) -> bool {
        let own = self.own_vendor_abilities.get_or_init(|| vendor_abilities(self.library.worker()));
        own.await.contains(software)
            || self
                .has_worker_for(&Route { needs: [software.into()].into(), ..Route::default() })
                .await
    }

    /// Has it logged and shown for a while, once however often it is said.
    pub(super) fn note(&self, note: String) {
        let mut notes = lock(&self.notes);
        match notes.iter_mut().find(|(_, known)| *known == note) {
            Some((when, _)) => *when = Instant::now(),
            None => {
                self.library.log(|| tracing::warn!("{note}"));
                notes.push((Instant::now(), note));
            }
        }
        if notes.len() > MOST_NOTES {
            notes.remove(0);
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = lock(&self.notes);
        notes.retain(|(when, _)| when.elapsed() < NOTE_SHOWN_FOR);
        notes.iter().map(|(_, note)| note.clone()).collect()
    }
}

/// Blocks. Makes one if the file has none.
fn id_in(path: &Path) -> io::Result<String> {
    let mut file = fs::File::options().read(true).append(true).create(true).open(path)?;
    file.lock()?;
    let (stored, new) = (io::read_to_string(&file).unwrap_or_default(), random_id());
    match stored.lines().rfind(|it| it.len() == new.len() && u64::from_str_radix(it, 16).is_ok()) {
        Some(id) => Ok(id.into()),
        None => writeln!(file, "\n{new}").and_then(|()| flush_file(&file)).map(|()| new),
    }
}
