//! Folders that several machines see, each at a mount of its own.

use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use super::access::{QUICK_TIMEOUT, Storage};
use super::drives::{future_path, real_path};
use super::folders::{is_bare, is_litter};
use super::temporary::{is_part_file, part_beside};
use crate::error::{Error, ErrorKind, Result};

const MOST_NAME_CHARS: usize = 64;
/// More than one, as each goes with its job, which may be cancelled before any output is there.
const MOST_MARKS: usize = 16;

/// A folder on this machine, and the name by which every machine of a farm knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    name: String,
    folder: PathBuf,
}

impl Share {
    /// Names are the same in any letter case.
    pub fn new(name: &str, folder: &Path) -> Result<Self, &'static str> {
        let name = name.trim().to_lowercase();
        let is_plain = |it: char| it.is_alphanumeric() || " -_".contains(it);
        if !(1..=MOST_NAME_CHARS).contains(&name.chars().count()) || !name.chars().all(is_plain) {
            return Err("a share's name is up to 64 letters, digits, spaces, - and _");
        }
        // On Windows `Z:` alone is a place that moves about on that drive.
        let is_drive = matches!(Vec::from_iter(folder.components())[..], [Component::Prefix(_)]);
        let folder =
            if is_drive { folder.join(std::path::MAIN_SEPARATOR_STR) } else { folder.into() };
        let folder = std::path::absolute(folder).or(Err("give the share's folder"))?;
        Ok(Self { name, folder })
    }

    /// Its name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its absolute path on this machine.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// An error if its folder cannot be listed now. An empty one is a warning: it may be a new place
    /// for proxies, or what is left of a share that is not mounted.
    pub async fn check(&self, storage: &Storage) -> Result<Option<Error>> {
        let (drive, folder) = (storage.drive_of(&self.folder), self.folder.clone());
        let fault = |state: &str, remedy| {
            Error::new(ErrorKind::Unavailable, format!("the share {self} {state}"), remedy)
        };
        match drive.run(move || is_bare(&folder)).await? {
            Ok(is_empty) => {
                Ok(is_empty.then(|| fault("is empty", "If it should not be, mount it")))
            }
            Err(error) => {
                Err(fault(&format!("cannot be read: {error}"), "Mount it, or correct its path"))
            }
        }
    }
}

/// `NAME=PATH`.
impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, folder) =
            text.split_once('=').ok_or("write it as NAME=PATH, such as nas=/mnt/nas")?;
        // A shell leaves a ~ that follows an = as it is.
        match (Path::new(folder).strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => Self::new(name, &home.join(rest)),
            _ => Self::new(name, folder.as_ref()),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({})", self.name, self.folder.display())
    }
}

/// This machine's shares, by their real paths.
///
/// A *shared path* is a share's name and the names below it, with `/` between them on every system.
#[derive(Clone, Debug)]
pub struct Shares(Vec<Share>);

impl Shares {
    /// One that does not answer is taken as it is written.
    pub async fn resolve(storage: &Storage, shares: &[Share]) -> Self {
        let mut resolved = shares.to_vec();
        for Share { folder, .. } in &mut resolved {
            let (drive, named) = (storage.drive_of(folder), folder.clone());
            if let Ok(Ok(real)) = drive.run_within(QUICK_TIMEOUT, move || real_path(&named)).await {
                *folder = real;
            }
        }
        Self(resolved)
    }

    /// The innermost share that holds a real path, and its shared path. `None` if there is none, or
    /// if a name is not Unicode, as other systems would then spell it otherwise.
    pub fn shared(&self, path: &Path) -> Option<(&str, PathBuf)> {
        let holders =
            self.0.iter().filter_map(|it| Some((it, path.strip_prefix(&it.folder).ok()?)));
        let (share, rest) = holders.max_by_key(|(share, _)| &share.folder)?;
        let names = [Some(&*share.name)].into_iter().chain(rest.iter().map(|name| name.to_str()));
        Some((&share.name, names.collect::<Option<Vec<_>>>()?.join("/").into()))
    }

    /// Where a shared path is on this machine. It has not been [checked](Self::check_inside) for links.
    pub(crate) fn local(&self, shared: &Path) -> Result<PathBuf> {
        let mut names = shared.to_str().unwrap_or_default().split('/');
        let share = names.next().and_then(|name| self.0.iter().find(|it| it.name == name));
        match share.filter(|_| names.clone().all(|name| is_plain_name(name, cfg!(windows)))) {
            Some(share) => Ok(names.fold(share.folder.clone(), |path, name| path.join(name))),
            None => Err(outside(shared)),
        }
    }

    /// Blocks. If a folder is the top of an empty share, how many partial files it has.
    fn marks_in_empty_top(&self, folder: &Path) -> Option<usize> {
        self.0.iter().find(|share| share.folder == folder)?;
        let names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let mut marks = names.map(|name| (is_part_file(name.as_ref()), is_litter(&name)));
        marks.try_fold(0, |count, (is_mark, is_litter)| {
            (is_mark || is_litter).then_some(count + usize::from(is_mark))
        })
    }

    /// Blocks. Whether an output's folder is there, and is not the bare disk beneath an absent share.
    pub(crate) fn is_ready(&self, folder: &Path) -> bool {
        folder.is_dir() && self.marks_in_empty_top(folder) != Some(0)
    }

    /// Blocks. Makes an output's folder ready for another machine, which makes none. The top of an
    /// empty share is marked by an empty partial file with the job's [tag](super::remove_tagged_parts).
    pub fn make_folder_for(&self, output: &Path, tag: &str) -> Result<()> {
        let folder = output.parent().unwrap_or(output);
        let made =
            fs::create_dir_all(folder).and_then(|()| match self.marks_in_empty_top(folder) {
                Some(..MOST_MARKS) => fs::write(part_beside(output, Some(tag)), []),
                _ => Ok(()),
            });
        made.map_err(|error| Error::writing(output, error))
    }

    /// Blocks. An error if a link takes a path out of them all.
    pub(crate) fn check_inside(&self, path: &Path) -> Result<()> {
        let real = future_path(path);
        let is_inside = self.0.iter().any(|share| real.starts_with(&share.folder));
        is_inside.then_some(()).ok_or_else(|| outside(path))
    }
}

fn outside(path: &Path) -> Error {
    let cause = format!("{} is no file within its shares, so it was refused", path.display());
    Error::without_remedy(ErrorKind::Request, cause)
}

/// Whether it can only be the name of something in a folder.
fn is_plain_name(name: &str, is_windows: bool) -> bool {
    let is_device = || {
        let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
        let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
            || number.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
    };
    // Windows drops the dots and spaces that end a name, so that `.. ` would go up.
    let is_special = || name.contains(['\\', ':']) || name.ends_with(['.', ' ']) || is_device();
    !(matches!(name, "" | "." | "..") || name.contains('\0') || is_windows && is_special())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shares(all: &[&str]) -> Shares {
        Shares(all.iter().map(|it| it.parse().unwrap()).collect())
    }

    #[test]
    fn windows_takes_no_name_that_it_would_read_as_more() {
        for name in [r"..\x", "C:", "a:stream", ".. ", "nul", "Com1.mov", "LPT²", "aux .mov", "a."]
        {
            assert!(!is_plain_name(name, true) && is_plain_name(name, false), "{name}");
        }
        for name in ["A001_C001.mov", "console.mov", "com10.mov", "Día 1", ".hidden"] {
            assert!(is_plain_name(name, true), "{name}");
        }
    }

    #[test]
    fn a_path_is_named_by_its_innermost_share() {
        let all = shares(&["NAS=/mnt/nas", "day=/mnt/nas/day 1/"]);
        let shared = |path: &str| all.shared(&std::path::absolute(path).unwrap()).map(|it| it.1);
        assert_eq!(shared("/mnt/nas/day 1/a.mov"), Some("day/a.mov".into()));
        assert_eq!(shared("/mnt/nas/day 10/a.mov"), Some("nas/day 10/a.mov".into()));
        assert_eq!(shared("/mnt/nas2/a.mov"), None);
    }

    proptest! {
        #[test]
        fn a_shared_path_stays_within_its_share_and_maps_back(
            rest in r"(/(\.\.|\.|a|é b|\\|:|\x00|nas|){1,2}){0,5}",
            share in "nas|other|/|",
        ) {
            let (all, shared) = (shares(&["nas=/mnt/nas"]), PathBuf::from(format!("{share}{rest}")));
            if let Ok(local) = all.local(&shared) {
                let below = local.strip_prefix(&all.0[0].folder).unwrap();
                prop_assert!(below.components().all(|it| matches!(it, Component::Normal(_))));
                prop_assert_eq!(all.shared(&local).unwrap().1.into_os_string(), shared);
            }
        }
    }
}
