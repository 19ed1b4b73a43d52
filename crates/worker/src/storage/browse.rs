//! Looking through the machine's folders, to choose one or make a new one.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use rushes_media::cards::is_clip_name;
use rushes_media::is_housekeeping;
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
    /// How many more there are, past the limit or with names that are not Unicode.
    pub unlisted: usize,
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

/// Where footage is usually found: the user's folders, home first, and the drives that are mounted.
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
    let folder = tidied(folder)?;
    let owned = folder.clone();
    let listed = storage.drive_of(&folder).run(move || list(&owned)).await;
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotADirectory => {
            Error::request("it is not a folder", "Give the folder that holds it")
        }
        _ => Error::reading(error),
    };
    listed.map_err(Error::from).and_then(|it| it.map_err(explain)).map_err(|it| it.at(&folder))
}

/// Makes a folder directly inside one that is given by its absolute path, and gives its path.
pub async fn make_folder(storage: &Storage, parent: &Path, name: &str) -> Result<PathBuf> {
    check_folder_name(name)?;
    let folder = tidied(parent)?.join(name);
    let owned = folder.clone();
    let made = storage.drive_of(&folder).run(move || std::fs::create_dir(owned)).await;
    match made.map_err(|stalled| Error::from(stalled).at(&folder))? {
        Ok(()) => Ok(folder),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            Err(Error::request("it is there already", "Choose another name").at(&folder))
        }
        Err(error) => Err(Error::writing(&folder, error)),
    }
}

/// Without a trailing slash, `.` or `..`, which is taken as a shell's `cd` takes it.
fn tidied(path: &Path) -> Result<PathBuf> {
    if !path.is_absolute() {
        return Err(Error::request("it is not an absolute path", "Give the whole of it").at(path));
    }
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    Ok(tidy)
}

/// Refuses what would not be one visible folder on every system.
pub fn check_folder_name(name: &str) -> Result<()> {
    // Footage travels, so what parts a path on any system is refused on all.
    let is_forbidden = |it: char| matches!(it, '/' | '\\' | ':') || it.is_control();
    let (cause, remedy) = if name.trim().is_empty() {
        ("the folder has no name", "Give it one")
    } else if name.contains(is_forbidden) {
        ("a folder's name cannot have a slash, a colon or a control character", "Leave that out")
    } else if is_hidden(name.as_ref()) {
        ("a folder of that name would be hidden", "Choose another name")
    } else {
        return Ok(());
    };
    Err(Error::request(cause, remedy))
}

fn is_hidden(name: &OsStr) -> bool {
    is_housekeeping(name) || name.as_encoded_bytes().starts_with(b".")
}

fn list(folder: &Path) -> io::Result<Listing> {
    let mut trail: Vec<_> = folder.ancestors().filter_map(Place::of).collect();
    trail.reverse();
    let mut listing = Listing { trail, folders: Vec::new(), unlisted: 0, videos: 0 };
    for entry in std::fs::read_dir(folder)?.flatten() {
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if is_hidden(&name) {
            continue;
        }
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            match Place::of(&entry.path()).filter(|_| listing.folders.len() < MOST_FOLDERS) {
                Some(place) => listing.folders.push(place),
                None => listing.unlisted += 1,
            }
        } else {
            listing.videos += usize::from(is_clip_name(Path::new(&name)));
        }
    }
    listing.folders.sort_by_cached_key(|place| place.name.to_lowercase());
    Ok(listing)
}
