//! Going through folders in order of name, and matching what is in them with their manifests.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rushes_media::cards::has_extension;
use rushes_media::is_housekeeping;
use rushes_mhl::{CHAIN_FILE, HISTORY_FOLDER, Record, Records, path_text};

use super::entry::{Entry, Recorded};
use super::load::{History, add_manifest, load_history, unsound};
use crate::error::{Error, Result};
use crate::storage::listing::{Described, Kind, describe_all, is_litter, names_in};
use crate::storage::{Storage, drives};

/// What a tour comes to next. Paths are from its top.
pub enum Met {
    /// What is wanted of one folder, in order of name. Its folders are met after it.
    Entries(Vec<Entry>),
    /// A folder's history, before its entries.
    History(PathBuf, History),
    /// What the manifests of one folder name and is not there.
    Missing {
        /// In order.
        files: Vec<(PathBuf, Record)>,
        /// Whether they are legacy ones of which nothing is there, as those of other folders would be.
        is_stray: bool,
    },
    /// Something at a path could not be read.
    Fault(PathBuf, Fault, Error),
}

/// What could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A folder, so that nothing is known of what is in it.
    Folder,
    /// A history, or what one says of another.
    History,
    /// The chain of a history whose generations are there.
    Chain,
    /// A legacy manifest.
    Legacy,
}

/// The manifests of one kind in a folder that the tour is inside.
struct Level {
    folder: PathBuf,
    records: Records,
    is_history: bool,
    has_matched: bool,
}

impl Level {
    fn text_of(&self, path: &Path) -> Option<String> {
        path_text(path.strip_prefix(&self.folder).ok()?)
    }
}

/// A walk that holds one folder's entries at a time, and the manifests above that.
pub struct Tour {
    storage: Storage,
    top: PathBuf,
    wanted: BTreeSet<PathBuf>,
    reads_manifests: bool,
    /// Set if it passes over litter and follows links, as a scan does: the trees that it is in.
    scanned_trees: Option<Vec<PathBuf>>,
    /// Folders to leave out, and those that could not be read.
    unseen: HashSet<PathBuf>,
    /// The folders of histories that could not be read.
    unsound: HashSet<PathBuf>,
    pending: Vec<PathBuf>,
    levels: Vec<Level>,
    /// The last is the next.
    met: Vec<Met>,
}

impl Tour {
    /// Of all that is in a folder. Manifests above it do not count.
    pub(crate) fn of_all(storage: &Storage, top: &Path) -> Self {
        Self {
            scanned_trees: None,
            ..Self::of_some(storage, top, [PathBuf::new()].into(), Vec::new())
        }
    }

    /// Of some files and folders, by their paths from `top`, with the manifests from there down.
    /// It passes over litter that no manifest has, and follows links as a scan does.
    pub fn of_some(
        storage: &Storage,
        top: &Path,
        wanted: BTreeSet<PathBuf>,
        left_out: Vec<PathBuf>,
    ) -> Self {
        Self {
            storage: storage.clone(),
            top: top.into(),
            scanned_trees: Some(wanted.iter().map(|it| top.join(it)).collect()),
            wanted,
            reads_manifests: true,
            unseen: left_out.into_iter().collect(),
            unsound: HashSet::new(),
            pending: vec![PathBuf::new()],
            levels: Vec::new(),
            met: Vec::new(),
        }
    }

    /// For a tour that only lists.
    pub fn without_manifests(self) -> Self {
        Self { reads_manifests: false, ..self }
    }

    /// Whether it has looked, or will look, for what has a path.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.wanted.contains(it))
            && !path.ancestors().any(|it| self.unseen.contains(it))
    }

    /// `None` at the end.
    pub async fn next(&mut self) -> Option<Met> {
        while self.met.is_empty() {
            let next = self.pending.last();
            let is_over = |it: &mut Level| next.is_none_or(|next| !next.starts_with(&it.folder));
            if let Some(level) = self.levels.pop_if(is_over) {
                self.leave(level);
                continue;
            }
            let folder = self.pending.pop()?;
            if let Err(error) = self.visit(&folder).await {
                let error = error.at(&self.absolute(&folder));
                self.met.push(Met::Fault(folder.clone(), Fault::Folder, error));
                self.unseen.insert(folder);
            }
            self.met.reverse();
        }
        self.met.pop()
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        // Joining an empty path would add a slash.
        self.top.iter().chain(path).collect()
    }

    fn leave(&mut self, Level { folder, records, is_history, has_matched }: Level) {
        let untaken = records.into_untaken().into_iter().map(|(path, it)| (folder.join(path), it));
        let is_told = |path: &Path| path.ancestors().any(|it| self.unsound.contains(it));
        let files = Vec::from_iter(untaken.filter(|(path, _)| self.covers(path) && !is_told(path)));
        if !files.is_empty() {
            self.met.push(Met::Missing { files, is_stray: !is_history && !has_matched });
        }
    }

    async fn visit(&mut self, folder: &Path) -> Result<()> {
        let (real, is_wanted) = (self.absolute(folder), self.covers(folder));
        let drive = self.storage.drive_of(&real);
        // One on the way to what is wanted need not let us list it.
        let mut names = names_in(&drive, &real)
            .await
            .or_else(|it| if is_wanted { Err(it) } else { Ok(Vec::new()) })?;
        if self.reads_manifests && !folder.iter().any(|name| name == HISTORY_FOLDER) {
            let is_of_manifests = |it: &&OsString| *it == HISTORY_FOLDER || is_legacy_manifest(it);
            let some = names.iter().filter(is_of_manifests).cloned().collect();
            self.load_manifests(folder, &describe_all(&drive, &real, some).await?, is_wanted).await;
        }
        if !is_wanted {
            let inside =
                self.wanted.range(folder.to_owned()..).map_while(|it| it.strip_prefix(folder).ok());
            names = inside.filter_map(|it| Some(it.iter().next()?.into())).collect();
            names.dedup();
        }
        let described = describe_all(&drive, &real, names).await?.into_iter();
        let mut entries =
            Vec::from_iter(described.map(|(name, Described { kind, is_linked_file, stamp })| {
                Entry {
                    is_linked_file,
                    path: folder.join(name).into(),
                    kind,
                    stamp,
                    recorded: None,
                    is_covered: !self.levels.is_empty(),
                    is_exempt: false,
                }
            }));
        self.match_records(&mut entries);
        entries.retain(|it| !self.unseen.contains(&*it.path));
        if self.scanned_trees.is_some() && is_wanted {
            entries.retain(|it| {
                !is_litter(it.path.file_name().unwrap_or_default().as_ref()) || self.is_named(it)
            });
        }
        for entry in entries.iter().rev() {
            if entry.kind == Kind::Folder
                || (entry.kind == Kind::Link && self.follows(entry, is_wanted).await?)
            {
                self.pending.push(entry.path.to_path_buf());
            }
        }
        entries.retain(|it| is_wanted || self.covers(&it.path));
        self.met.push(Met::Entries(entries));
        Ok(())
    }

    /// Whether a manifest names it, or anything in it.
    fn is_named(&self, entry: &Entry) -> bool {
        let has_any =
            |it: &Level| it.text_of(&entry.path).is_some_and(|path| it.records.has_any_in(&path));
        entry.recorded.is_some() || self.levels.iter().any(has_any)
    }

    /// What lies behind a link that leads nowhere may be on a drive that is away.
    async fn follows(&mut self, link: &Entry, is_wanted: bool) -> Result<bool> {
        let path = self.absolute(&link.path);
        let Some(trees) = &mut self.scanned_trees else { return Ok(false) };
        let drive = self.storage.drive_of(&path);
        let real =
            drive.run(move || drives::real_path(&path).ok().filter(|it| it.is_dir())).await?;
        let is_apart =
            |real: &PathBuf| !trees.iter().any(|it| real.starts_with(it) || it.starts_with(real));
        let real = real.filter(|real| !is_wanted || is_apart(real));
        match &real {
            Some(real) => trees.extend(is_wanted.then(|| real.clone())),
            None => drop(self.unseen.insert(link.path.to_path_buf())),
        }
        Ok(real.is_some())
    }

    async fn load_manifests(
        &mut self,
        folder: &Path,
        names: &[(OsString, Described)],
        is_wanted: bool,
    ) {
        let (real, mut records) = (self.absolute(folder), Records::default());
        let level = |records, is_history| Level {
            folder: folder.into(),
            records,
            is_history,
            has_matched: false,
        };
        let is_legacy = |(name, it): &&(OsString, Described)| {
            is_legacy_manifest(name) && matches!(it.kind, Kind::File | Kind::Link)
        };
        for (name, _) in names.iter().filter(is_legacy) {
            // One in a folder above may have nothing to do with what is wanted.
            if let Err(error) = add_manifest(&self.storage, &real.join(name), &mut records).await
                && is_wanted
            {
                self.met.push(Met::Fault(folder.join(name), Fault::Legacy, error));
            }
        }
        if records.count() > 0 {
            self.levels.push(level(records, false));
        }
        if !names.iter().any(|(name, it)| name == HISTORY_FOLDER && it.kind != Kind::File) {
            return;
        }
        let own = folder.join(HISTORY_FOLDER);
        match load_history(&self.storage, &real).await {
            Ok(None) => {}
            Ok(Some((history, records))) => {
                self.check_history(&own, &history);
                self.met.push(Met::History(folder.into(), history));
                self.levels.push(level(records, true));
            }
            Err(error) => {
                self.met.push(Met::Fault(own.clone(), Fault::History, error));
                self.unsound.insert(own);
            }
        }
    }

    /// Compares a history with its chain, and with what those above it say of it.
    fn check_history(&mut self, own: &Path, history: &History) {
        let real = self.absolute(own);
        if history.chained == 0 {
            let error = unsound("it is missing, or names no generation", &real.join(CHAIN_FILE));
            self.met.push(Met::Fault(own.into(), Fault::Chain, error));
        }
        for level in &mut self.levels {
            for link in &history.links {
                let reference = level.text_of(&own.join(&link.name));
                if reference
                    .and_then(|it| level.records.take_reference(&it))
                    .is_some_and(|c4| c4 != link.c4)
                {
                    let error =
                        unsound("it is not as the history above it says", &real.join(&link.name));
                    self.met.push(Met::Fault(own.into(), Fault::History, error));
                }
            }
        }
    }

    /// Names that are spelt as a record has them come first, as two may differ only in that.
    fn match_records(&mut self, entries: &mut [Entry]) {
        let own_history = self.levels.iter().rposition(|it| it.is_history);
        for (at, level) in self.levels.iter_mut().enumerate().rev() {
            let mut unmatched = Vec::new();
            let mut note = |entry: &mut Entry, record: Record, spelling: Option<_>| {
                level.has_matched = true;
                // The next generation has to answer to its own history, even if a legacy manifest is nearer.
                let is_in_own_history = Some(at) == own_history;
                let is_better = entry.recorded.as_ref().is_none_or(|it| it.digest().is_none())
                    || (is_in_own_history && record.digest.is_some());
                let is_respelt = is_in_own_history && spelling.is_some();
                if is_better && (entry.kind == Kind::File || is_respelt) {
                    entry.recorded = Some(Recorded { record, spelling, is_in_own_history }.into());
                }
            };
            // A file that has become something else is missing.
            let fits = |entry: &Entry, it: &Record| it.is_folder || entry.kind == Kind::File;
            for entry in entries.iter_mut() {
                let Some(path) = entry.path.strip_prefix(&level.folder).ok().and_then(path_text)
                else {
                    continue;
                };
                let is_folder = entry.kind == Kind::Folder;
                entry.is_exempt |= level.records.ignore.matches(&path, is_folder);
                match level.records.take_if(&path, |it| fits(entry, it)) {
                    Some(record) => note(entry, record, None),
                    None => unmatched.push((entry, path)),
                }
            }
            for (entry, path) in unmatched {
                if let Some((spelling, record)) =
                    level.records.take_alike(&path, |it| fits(entry, it))
                {
                    note(entry, record, Some(spelling));
                }
            }
        }
        for entry in entries.iter_mut().filter(|it| it.is_exempt) {
            entry.recorded = None;
        }
    }
}

/// Whether a file of this name is read as a legacy manifest.
pub fn is_legacy_manifest(name: &OsStr) -> bool {
    has_extension(name.as_ref(), &["mhl"]) && !is_housekeeping(name)
}
