//! Adding a generation to a folder's history, and to each that is nested in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rushes_mhl::{
    Action, Algorithm, CHAIN_FILE, Digest, Digests, FileEntry, FolderHash, FolderHasher,
    Generation, HISTORY_FOLDER, Hasher, Header, Link, MOST_GENERATIONS, Process, generation_name,
    path_text, write_chain,
};

use super::entry::Entry;
use super::load::History;
use super::tour::Fault;
use super::tree::Tree;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::listing::{Kind, is_litter};
use crate::storage::{Part, Storage};

const WRITE_BYTES: usize = 1 << 20;

/// What to record, and how.
pub struct HistoryOptions<'a> {
    /// The checksum of new files and of folders.
    pub algorithm: Algorithm,
    /// For each entry of the tree. A file without them is left out, and so are the checksums of the
    /// folders above it, unless it is litter, which is then ignored.
    pub digests: &'a [Option<&'a Digests>],
    /// If it is a copy, its source. A history that has grown beyond the source's, and lacks
    /// nothing, is then one that an earlier try finished, and is left as it is.
    pub source: Option<&'a Tree>,
}

/// One history, and what belongs to it.
#[derive(Default)]
struct Share {
    history: History,
    entries: Vec<usize>,
    references: Vec<(String, Digest)>,
    has_news: bool,
}

fn action_for(entry: &Entry, digests: &Digests) -> Action {
    match &entry.recorded {
        Some(it) if !it.matches(entry.stamp.size_bytes, digests) => Action::Failed,
        Some(it) if it.is_in_own_history => Action::Verified,
        _ => Action::Original,
    }
}

/// The pattern for a name that is litter.
fn litter_pattern(name: &str) -> String {
    if name.starts_with("._") { "._*".into() } else { name.replace('#', "\\#") }
}

impl Tree {
    /// Returns the path of the newest generation of `top`, of which this is the tree.
    pub async fn write_histories(
        &self,
        storage: &Storage,
        top: &Path,
        options: &HistoryOptions<'_>,
    ) -> Result<PathBuf> {
        let mut shares = self.shares(options);
        self.check_writable(top, &shares)?;
        let (hashes, at) = (self.folder_hashes(&shares, options), Timestamp::now());
        // Nested ones come first, as those above refer to them.
        while let Some((folder, mut share)) = shares.pop_last() {
            let real = PathBuf::from_iter(top.iter().chain(folder));
            let of_source =
                options.source.map(|it| it.histories.get(folder).map_or(&[][..], |it| &it.links));
            let newest = share.history.links.last();
            share.has_news |= of_source.zip(newest).is_none_or(|(known, it)| known.contains(it));
            if share.has_news {
                let writer = Writer { storage, tree: self, options, hashes: &hashes, folder, at };
                let link = writer.write_generation(&real, &share).await?;
                share.history.links.push(link);
            }
            let History { links, chained, .. } = &share.history;
            if links.len() > *chained {
                let chain = real.join(HISTORY_FOLDER).join(CHAIN_FILE);
                let mut output = Output::create(storage, &chain).await?;
                output.write(write_chain(links)).await?;
                output.part.commit(storage).await?;
            }
            let Link { name, c4 } = links.last().expect("one without any gains one").clone();
            let path = folder.join(HISTORY_FOLDER).join(name);
            let above = folder.ancestors().find(|it| shares.contains_key(it));
            match above.and_then(|it| Some((it, shares.get_mut(it)?))) {
                Some((above, parent)) => {
                    let path = path.strip_prefix(above).ok().and_then(path_text);
                    parent.references.splice(..0, path.map(|path| (path, c4)));
                    parent.has_news |= share.has_news;
                }
                None => return Ok(top.join(path)),
            }
        }
        unreachable!("the top has a share, which is the last")
    }

    fn check_writable(&self, top: &Path, shares: &BTreeMap<&Path, Share>) -> Result<()> {
        if let Some((.., error)) = self.faults.iter().find(|it| it.1 == Fault::History) {
            return Err(error.clone());
        }
        // It could lead anywhere, and that of a copy back to the card.
        let is_linked_history = |it: &&Entry| {
            it.kind == Kind::Link
                && it.path.ends_with(HISTORY_FOLDER)
                && it.path.parent().is_some_and(|folder| shares.contains_key(folder))
        };
        if let Some(link) = self.entries.iter().find(is_linked_history) {
            let cause = "it is a link, and no manifest is written through one";
            let remedy = "Put the folder that it leads to in its place";
            return Err(Error::request(cause, remedy).at(&top.join(&link.path)));
        }
        let is_full =
            |it: &History| it.links.len().max(it.last_number as usize) >= MOST_GENERATIONS;
        if let Some((folder, _)) = shares.iter().find(|it| is_full(&it.1.history)) {
            let cause = format!("it has reached {MOST_GENERATIONS} generations");
            let error = Error::request(cause, "Move it away to start another history");
            return Err(error.at(&top.join(folder).join(HISTORY_FOLDER)));
        }
        Ok(())
    }

    /// Gives each entry to its nearest history. One in a folder that is left out has no share.
    fn shares(&self, options: &HistoryOptions<'_>) -> BTreeMap<&Path, Share> {
        let share = |history: &History| Share { history: history.clone(), ..Share::default() };
        let mut shares =
            BTreeMap::from_iter(self.histories.iter().map(|(at, it)| (&**at, share(it))));
        shares.entry(Path::new("")).or_default();
        let (files, is_known) = (self.files(), |at: usize| options.digests[at].is_some());
        let litter_of = |entry: &Entry| {
            let name = entry.path.iter().find(|name| is_litter(name.as_ref()))?;
            Some(litter_pattern(name.to_str()?))
        };
        let ignored = BTreeSet::from_iter(
            files.filter(|it| !is_known(it.0)).filter_map(|it| litter_of(it.1)),
        );
        for share in shares.values_mut() {
            // Past the limit, such files only cost their folders' checksums.
            ignored.iter().for_each(|pattern| drop(share.history.ignore.add(pattern)));
        }
        for (at, entry) in self.entries.iter().enumerate() {
            let is_ours =
                entry.path.iter().any(|name| name == HISTORY_FOLDER || name == ".DS_Store");
            if entry.is_exempt
                || is_ours
                || litter_of(entry).is_some_and(|it| ignored.contains(&it))
            {
                shares.remove(&*entry.path);
                continue;
            }
            let nearest = entry.path.ancestors().skip(1).find(|it| shares.contains_key(it));
            let Some(share) = nearest.and_then(|it| shares.get_mut(it)) else { continue };
            share.entries.push(at);
            let is_news = |digests| {
                path_text(&entry.path).is_some() && action_for(entry, digests) != Action::Verified
            };
            share.has_news |= options.digests[at].is_some_and(is_news);
        }
        shares
    }

    /// Those of the folders of which all is known.
    fn folder_hashes(
        &self,
        shares: &BTreeMap<&Path, Share>,
        options: &HistoryOptions<'_>,
    ) -> HashMap<&Path, FolderHash> {
        let mut listed = Vec::from_iter(shares.values().flat_map(|it| &it.entries).copied());
        listed.sort_unstable();
        let unread = self.faults.iter().filter(|it| it.1 == Fault::Folder).map(|it| (&*it.0, None));
        let (mut open, mut hashes) =
            (HashMap::<_, Option<FolderHasher>>::from_iter(unread), HashMap::new());
        let finish = |open: &mut HashMap<_, Option<FolderHasher>>, folder| {
            open.remove(folder)
                .unwrap_or(Some(FolderHasher::default()))
                .map(|it| it.finish(options.algorithm))
        };
        for at in listed.into_iter().rev() {
            let Entry { path, kind, .. } = &self.entries[at];
            let hash = match kind {
                Kind::Folder => finish(&mut open, &**path)
                    .inspect(|it| drop(hashes.insert(&**path, it.clone()))),
                _ => options.digests[at]
                    .and_then(|it| it.get(options.algorithm))
                    .map(FolderHash::of_file),
            };
            let parent =
                open.entry(path.parent().unwrap_or(path)).or_insert(Some(FolderHasher::default()));
            let name = path.file_name().and_then(|name| path_text(name.as_ref()));
            match (parent.as_mut(), name.zip(hash)) {
                (Some(hasher), Some((name, hash))) => hasher.add(&name, hash),
                _ => *parent = None,
            }
        }
        hashes.extend(finish(&mut open, Path::new("")).map(|hash| (Path::new(""), hash)));
        hashes
    }
}

/// Writes the generation of one history.
struct Writer<'a> {
    storage: &'a Storage,
    tree: &'a Tree,
    options: &'a HistoryOptions<'a>,
    hashes: &'a HashMap<&'a Path, FolderHash>,
    folder: &'a Path,
    at: Timestamp,
}

impl Writer<'_> {
    async fn write_generation(&self, real: &Path, share: &Share) -> Result<Link> {
        let folder_name = real.file_name().and_then(|it| path_text(it.as_ref()));
        let name = generation_name(
            share.history.last_number + 1,
            folder_name.as_deref().unwrap_or("folder"),
            self.at,
        );
        let path = real.join(HISTORY_FOLDER).join(&name);
        let mut output = Output::create(self.storage, &path).await?;
        let mut generation = Generation::new(&Header {
            at: self.at,
            host: &sysinfo::System::host_name().unwrap_or_default(),
            process: if self.options.source.is_some() {
                Process::Transfer
            } else {
                Process::InPlace
            },
            root_hash: self.hashes.get(self.folder),
            ignore: &share.history.ignore,
        });
        for &at in &share.entries {
            self.add(&mut generation, &self.tree.entries[at], self.options.digests[at]);
            if let Some(text) = generation.take_text(WRITE_BYTES) {
                output.write(text).await?;
            }
        }
        output.write(generation.finish(&share.references)).await?;
        let Output { part, hasher, .. } = output;
        if !part.publish(self.storage, None).await? {
            let cause = "another program has just added to this history";
            return Err(Error::new(ErrorKind::Taken, cause, "Try again").at(&path));
        }
        Ok(Link { name, c4: hasher.finish().get(Algorithm::C4).expect("it was asked for") })
    }

    fn add(&self, generation: &mut Generation, entry: &Entry, digests: Option<&Digests>) {
        let Some(path) = entry.path.strip_prefix(self.folder).ok().and_then(path_text) else {
            return;
        };
        let own = entry.recorded.as_ref().filter(|it| it.is_in_own_history);
        let previous_path = own.and_then(|it| it.spelling.as_deref());
        if let Some(hash) = self.hashes.get(&*entry.path) {
            generation.add_folder(&path, previous_path, entry.stamp.modified_ns, hash);
        }
        let Some(digests) = digests else { return };
        let action = action_for(entry, digests);
        // A new kind of checksum must come with proof of the old one, and none of a damaged file.
        let old = own.and_then(|_| entry.algorithm());
        let new =
            Some(self.options.algorithm).filter(|_| old.is_none() || action != Action::Failed);
        generation.add_file(&FileEntry {
            path: &path,
            previous_path,
            size_bytes: entry.stamp.size_bytes,
            modified_ns: entry.stamp.modified_ns,
            action,
            digests: &Vec::from_iter(old.into_iter().chain(new).filter_map(|it| digests.get(it))),
        });
    }
}

/// A hidden file that is being filled.
struct Output<'a> {
    storage: &'a Storage,
    part: Part,
    hasher: Hasher,
}

impl<'a> Output<'a> {
    async fn create(storage: &'a Storage, path: &Path) -> Result<Self> {
        Ok(Self {
            storage,
            part: Part::file(storage, path).await?,
            hasher: Hasher::new(&[Algorithm::C4]),
        })
    }

    async fn write(&mut self, text: String) -> Result<()> {
        self.hasher.update(text.as_bytes());
        let (path, target) = (self.part.path().to_owned(), self.part.target());
        let append = move || File::options().append(true).open(path)?.write_all(text.as_bytes());
        self.storage
            .drive_of(target)
            .run(append)
            .await?
            .map_err(|error| Error::writing(target, error))
    }
}
