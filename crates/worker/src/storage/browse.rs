//! Looking through the machine's folders, to choose one without typing its path.

use std::io;
use std::path::{Path, PathBuf};

use rushes_media::{has_video_extension, is_housekeeping};
use serde::Serialize;

use super::access::Storage;
use crate::error::{Error, Result};

const MOST_FOLDERS: usize = 5000;

/// A folder that can be chosen.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Place {
    /// What to call it.
    pub name: String,
    /// Its absolute path.
    pub path: String,
}

/// What is in a folder on a drive.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Listing {
    /// Each folder from the top down to this one.
    pub trail: Vec<Place>,
    /// The folders in it that are not hidden, by name.
    pub folders: Vec<Place>,
    /// The video files directly in it.
    pub videos: usize,
}

impl Place {
    /// `None` if the path is not Unicode, and so could not come back as text.
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name().unwrap_or(path.as_os_str());
        Some(Self { name: name.to_str()?.into(), path: path.to_str()?.into() })
    }
}

/// Where footage is usually found: the user's folders, and the drives that are mounted.
pub async fn places(storage: &Storage) -> Result<Vec<Place>> {
    let home = std::env::home_dir().unwrap_or_else(|| "/".into());
    let drive = storage.drive_of(&home);
    let find = move || {
        let mut paths = vec![home.clone()];
        paths.extend(
            ["Desktop", "Movies", "Videos"]
                .map(|name| home.join(name))
                .into_iter()
                .filter(|it| it.is_dir()),
        );
        let user = home.file_name().unwrap_or_default();
        let mount_parents = [
            Path::new("/media").join(user),
            Path::new("/run/media").join(user),
            "/Volumes".into(),
            "/mnt".into(),
        ];
        // Only names are read, as asking a dead share anything would hang.
        paths.extend(
            mount_parents
                .iter()
                .flat_map(std::fs::read_dir)
                .flatten()
                .flatten()
                .map(|entry| entry.path()),
        );
        let letters = ('A'..='Z')
            .filter(|_| cfg!(windows))
            .map(|letter| PathBuf::from(format!("{letter}:\\")));
        paths.extend(letters.chain(cfg!(unix).then(|| "/".into())).filter(|root| root.exists()));
        paths.dedup();
        paths.iter().filter_map(|path| Place::of(path)).collect()
    };
    Ok(drive.run(find).await?)
}

/// Lists a folder, given by its absolute path.
pub async fn browse(storage: &Storage, folder: &Path) -> Result<Listing> {
    if !folder.is_absolute() {
        return Err(Error::request("it is not an absolute path", "Give the whole of it").at(folder));
    }
    let owned = folder.to_owned();
    let listed = storage.drive_of(folder).run(move || list(&owned)).await?;
    listed.map_err(|error| Error::reading(error).at(folder))
}

fn list(folder: &Path) -> io::Result<Listing> {
    let mut trail: Vec<_> = folder.ancestors().filter_map(Place::of).collect();
    trail.reverse();
    let mut listing = Listing { trail, folders: Vec::new(), videos: 0 };
    for entry in std::fs::read_dir(folder)?.flatten() {
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if is_housekeeping(&name) || name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            listing
                .folders
                .extend(Place::of(&entry.path()).filter(|_| listing.folders.len() < MOST_FOLDERS));
        } else {
            listing.videos += usize::from(has_video_extension(Path::new(&name)));
        }
    }
    listing.folders.sort_by_cached_key(|place| place.name.to_lowercase());
    Ok(listing)
}
