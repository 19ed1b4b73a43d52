//! What a folder's manifests, taken together, say of its files.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use crate::digest::{Algorithm, Digest};
use crate::draft::Draft;
use crate::ignore::Ignore;
use crate::path::plain_form;
use crate::{Malformed, Result, xml};

/// How many paths the manifests of one folder may name.
pub const MOST_RECORDS: usize = 5_000_000;

/// What a file or a folder was when it was first recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// A folder has nothing else.
    pub is_folder: bool,
    /// Some tools leave it out.
    pub size_bytes: Option<u64>,
    /// A legacy manifest may give the size alone.
    pub digest: Option<Digest>,
}

/// The records of one folder, by their paths inside it. None of those leads outside.
#[derive(Debug, Default)]
pub struct Records {
    by_path: BTreeMap<Box<str>, Record>,
    /// The paths that are not in their plain form, by that form.
    by_plain_form: HashMap<String, Box<str>>,
    /// The generations of nested histories that these refer to, by their plain forms and paths.
    references: BTreeMap<(String, String), Digest>,
    /// What they leave out.
    pub ignore: Ignore,
}

/// An entry that waits for the end of its manifest, as all the renames of one happen at once.
struct Waiting {
    path: String,
    previous_path: Option<String>,
    record: Record,
    has_failed: bool,
}

impl Records {
    /// Adds a manifest of either format. What earlier ones said of a file stands.
    pub fn read(&mut self, input: impl Read) -> Result<()> {
        let (mut draft, mut waiting) = (Draft::default(), Vec::new());
        let outcome = xml::read(input, "hashlist", |element| {
            match element.names[1..] {
                ["processinfo", "ignore", "pattern"] => self.ignore.add(element.text)?,
                ["hashes", "hash" | "directoryhash", name]
                | ["references", "hashlistreference", name]
                | ["hash", name] => draft.take(name, &element)?,
                ["hashes", name @ ("hash" | "directoryhash")] | [name @ "hash"] => {
                    waiting.extend(self.add(std::mem::take(&mut draft), name != "hash")?);
                }
                ["references", "hashlistreference"] => {
                    let Draft { path, digest, .. } = std::mem::take(&mut draft);
                    let key = path.filter(|it| !it.is_empty()).map(|it| (plain_form(&it), it));
                    let c4 = digest.filter(|it| it.algorithm() == Algorithm::C4);
                    self.references.extend(key.zip(c4));
                }
                _ => {}
            }
            self.check_count(waiting.len())
        });
        self.rename(waiting);
        outcome.and_then(|()| self.check_count(0))
    }

    /// Gives it back if it has to wait.
    fn add(&mut self, draft: Draft, is_folder: bool) -> Result<Option<Waiting>> {
        let Draft { path, previous_path, size_bytes, digest, has_failed, .. } = draft;
        let Some(path) = path.filter(|it| is_folder || !it.is_empty()) else {
            return Err(Malformed("an entry in it names no file".into()));
        };
        if draft.is_garbled && digest.is_none() {
            return Err(Malformed(format!("its checksum of {path} is garbled")));
        } else if path.is_empty() {
            return Ok(None);
        }
        let record = match is_folder {
            true => Record { is_folder, ..Record::default() },
            false => Record { is_folder, size_bytes, digest },
        };
        if let Some(folder) = previous_path.as_ref().filter(|_| is_folder) {
            self.forget_references_in(folder);
        }
        // A new file under a known name may be the successor of one that is renamed further on.
        if previous_path.is_some() || (draft.is_original && self.by_path.contains_key(&*path)) {
            return Ok(Some(Waiting { path, previous_path, record, has_failed }));
        }
        // A failed check recorded the damage, and not the file.
        if !has_failed {
            self.insert(path, record);
        }
        Ok(None)
    }

    fn rename(&mut self, entries: Vec<Waiting>) {
        // An empty folder has the checksum of an empty file, so a tool may take one for the other.
        let earlier = Vec::from_iter(entries.iter().map(|entry| {
            let is_alike = |it: &Record| it.is_folder == entry.record.is_folder;
            self.take_if(entry.previous_path.as_ref()?, is_alike)
        }));
        for (Waiting { path, record, has_failed, .. }, earlier) in entries.into_iter().zip(earlier)
        {
            if let Some(earlier) = earlier {
                self.by_path.remove(&*path);
                self.insert(path, earlier);
            } else if !has_failed {
                self.insert(path, record);
            }
        }
    }

    /// The generation that renames a folder refers to the histories in it by their new paths.
    fn forget_references_in(&mut self, folder: &str) {
        // The character after the slash is the zero.
        let [start, end] = ["/", "0"].map(|it| (plain_form(folder) + it, String::new()));
        self.references.extract_if(start..end, |_, _| true).for_each(drop);
    }

    /// One that is there stays, unless it has no checksum and nothing against this one.
    fn insert(&mut self, path: String, record: Record) {
        if !path.is_ascii() || path.contains('\\') {
            let plain = Some(plain_form(&path)).filter(|it| *it != path);
            self.by_plain_form.extend(plain.map(|it| (it, path.as_str().into())));
        }
        let known = self.by_path.entry(path.into()).or_insert_with(|| record.clone());
        if known.digest.is_none() && known.size_bytes.is_none_or(|it| Some(it) == record.size_bytes)
        {
            *known = record;
        }
    }

    fn check_count(&self, waiting: usize) -> Result<()> {
        let paths = self.by_path.len().max(self.by_plain_form.len()).max(waiting);
        let refusal = || Malformed(format!("it names more than {MOST_RECORDS} files"));
        (paths + self.references.len() <= MOST_RECORDS).then_some(()).ok_or_else(refusal)
    }

    /// How many have not been taken.
    pub fn count(&self) -> usize {
        self.by_path.len()
    }

    /// Whether any that has not been taken lies in a folder.
    pub fn has_any_in(&self, folder: &str) -> bool {
        let inside = Box::<str>::from(format!("{folder}/"));
        self.by_path.range(inside.clone()..).next().is_some_and(|it| it.0.starts_with(&*inside))
    }

    /// Removes the record of a path that has been found, if it passes a test.
    pub fn take_if(&mut self, path: &str, test: impl Fn(&Record) -> bool) -> Option<Record> {
        self.by_path.get(path).is_some_and(test).then(|| self.by_path.remove(path))?
    }

    /// The same for one that differs only in how its accents or separators are stored, and gives
    /// that spelling.
    pub fn take_alike(
        &mut self,
        path: &str,
        test: impl Fn(&Record) -> bool,
    ) -> Option<(Box<str>, Record)> {
        let plain = plain_form(path);
        let other = self.by_plain_form.get(&plain).cloned();
        let mut spellings = [plain.into()].into_iter().chain(other);
        spellings.find_map(|it| self.take_if(&it, &test).map(|record| (it, record)))
    }

    /// Removes the reference to a generation of a nested history, however it is spelt, and gives its
    /// checksum.
    pub fn take_reference(&mut self, path: &str) -> Option<Digest> {
        let key = (plain_form(path), path.to_owned());
        self.references.remove(&key).or_else(|| {
            let alike = (key.0.clone(), String::new())..(key.0 + "\0", String::new());
            Some(self.references.extract_if(alike, |_, _| true).next()?.1)
        })
    }

    /// What has not been taken and is not ignored. A folder is named only if nothing in it is.
    pub fn into_untaken(self) -> Vec<(String, Record)> {
        let matters = |path: &str, record: &Record| {
            !(self.ignore.matches(path, record.is_folder)
                || (record.is_folder && self.has_any_in(path)))
        };
        let files = self
            .by_path
            .iter()
            .filter(|(path, it)| matters(path, it))
            .map(|(path, it)| (path.to_string(), it.clone()));
        let mut untaken = Vec::from_iter(files);
        let record = |c4| Record { digest: Some(c4), ..Record::default() };
        // A generation lies two names below the folder that its history is of.
        let is_ignored = |path: &str| {
            path.rsplitn(3, '/').nth(2).is_some_and(|it| self.ignore.matches(it, true))
        };
        let references = self.references.into_iter().filter(|((_, path), _)| !is_ignored(path));
        untaken.extend(references.map(|((_, path), c4)| (path, record(c4))));
        untaken
    }
}
