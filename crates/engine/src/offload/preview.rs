//! What an offload would do, for a person who is still choosing.

use futures_util::future::join_all;
use rushes_worker::manifests::Tree;
use rushes_worker::storage::is_bare;
use serde::Serialize;

use super::order::{Order, Spot};
use super::request::OffloadRequest;
use super::separation::{Separation, devices_of};
use crate::checks::text;
use crate::error::Result;
use crate::library::Library;

/// What an offload would do.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct OffloadPreview {
    /// The name of the copies' folders.
    pub name: String,
    /// How many the source has.
    pub files: usize,
    /// Their sizes, added up.
    pub size_bytes: u64,
    /// How many separate drives it would be on, other than its own.
    pub drives: usize,
    /// How many make it safe to format.
    pub required_drives: usize,
    /// Why the copies count for less than they seem to, as clauses.
    pub warnings: Vec<String>,
    /// One for each destination.
    pub copies: Vec<CopyPreview>,
}

/// One of its destinations.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct CopyPreview {
    /// Where the copy would be.
    pub folder: String,
    /// Whether that has something in it already.
    pub exists: bool,
    /// The room on its drive, if that says.
    pub free_bytes: Option<u64>,
    /// Why it cannot be written now.
    pub absence: Option<String>,
}

async fn preview_of(library: &Library, spot: &Spot) -> CopyPreview {
    let (storage, path) = (library.storage(), spot.folder.clone());
    let absence = spot.absence(library).await.map(|it| it.reason().into());
    let exists =
        storage.drive_of(&spot.folder).run(move || is_bare(&path).is_ok_and(|it| !it)).await
            == Ok(true);
    let free_bytes = storage.free_bytes(&spot.folder).await.filter(|_| absence.is_none());
    CopyPreview { folder: text(&spot.folder), exists, free_bytes, absence }
}

impl Library {
    /// It writes nothing, and the request may have no destination yet.
    pub async fn preview_offload(&self, request: OffloadRequest) -> Result<OffloadPreview> {
        let order = Order::new(self, request).await?;
        let tree = Tree::read_names(self.storage(), &order.source.folder).await?;
        let copies = join_all(order.copies.iter().map(|it| preview_of(self, it))).await;
        let devices = join_all(order.copies.iter().map(|it| devices_of(self, &it.folder))).await;
        let present = devices.iter().enumerate().filter(|(at, _)| copies[*at].absence.is_none());
        let separation = Separation::of(&devices_of(self, &order.source.folder).await, present);
        let mut warnings = separation.reasons(|at| copies[at].folder.clone());
        let part = || format!("that is only a part of {}", order.source.mount_point().display());
        warnings.extend(order.is_part_of_card.then(part));
        Ok(OffloadPreview {
            name: order.name().into(),
            files: tree.files().count(),
            size_bytes: tree.size_bytes(),
            drives: separation.drives.len(),
            required_drives: order.required_drives,
            warnings,
            copies,
        })
    }
}
