//! What a folder's manifests, taken together, say of its files.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use unicode_normalization::UnicodeNormalization;

use crate::digest::{Algorithm, Digest};
use crate::ignore::Ignore;
use crate::xml::{self, Element};
use crate::{Malformed, Result, path};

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
    /// The paths that are not ASCII, by their composed form.
    by_composed_path: HashMap<String, Box<str>>,
    /// The generations of nested histories that these refer to.
    references: BTreeMap<String, Digest>,
    /// What they leave out.
    pub ignore: Ignore,
}

/// An entry, as far as it has been read.
#[derive(Default)]
struct Draft {
    path: Option<String>,
    previous_path: Option<String>,
    record: Record,
    has_failed: bool,
    /// Whether it has a checksum that is no such thing.
    is_garbled: bool,
}

impl Draft {
    fn set_size(&mut self, text: &str) -> Result<()> {
        let size = text.trim().parse().map_err(|_| Malformed(format!("{text:.40} is not a size")));
        size.map(|it| self.record.size_bytes = Some(it))
    }

    /// Takes one of an entry's own elements, in either format.
    fn take(&mut self, name: &str, element: &Element<'_>) -> Result<()> {
        match name {
            "path" => {
                self.path = Some(path::checked(element.text)?);
                element.size.map_or(Ok(()), |size| self.set_size(size))?;
            }
            // Tools on Windows write its separator.
            "file" => self.path = Some(path::checked(&element.text.replace('\\', "/"))?),
            "previouspath" => self.previous_path = Some(path::checked(element.text)?),
            "size" => self.set_size(element.text)?,
            _ => match Digest::parse_legacy(name, element.text.trim()) {
                None => {}
                Some(_) if element.action == Some("failed") => self.has_failed = true,
                Some(None) => self.is_garbled |= !element.text.trim().is_empty(),
                Some(digest) => {
                    self.record.digest = self.record.digest.take().into_iter().chain(digest).min();
                }
            },
        }
        Ok(())
    }
}

impl Records {
    /// Adds a manifest of either format. What earlier ones said of a file stands.
    pub fn read(&mut self, input: impl Read) -> Result<()> {
        let mut draft = Draft::default();
        xml::read(input, "hashlist", |element| match element.names[1..] {
            ["processinfo", "ignore", "pattern"] => self.ignore.add(element.text),
            ["hashes", "hash" | "directoryhash", name]
            | ["references", "hashlistreference", name]
            | ["hash", name] => draft.take(name, &element),
            ["hashes", "hash"] | ["hash"] => self.add(std::mem::take(&mut draft)),
            ["hashes", "directoryhash"] => {
                draft.record = Record { is_folder: true, ..Record::default() };
                self.add(std::mem::take(&mut draft))
            }
            ["references", "hashlistreference"] => {
                let Draft { path, record, .. } = std::mem::take(&mut draft);
                let c4 = record.digest.filter(|it| it.algorithm() == Algorithm::C4);
                self.references.extend(path.zip(c4));
                self.check_count()
            }
            _ => Ok(()),
        })
    }

    fn add(&mut self, draft: Draft) -> Result<()> {
        let Draft { path, previous_path, record, has_failed, is_garbled } = draft;
        let Some(path) = path.filter(|it| record.is_folder || !it.is_empty()) else {
            return Err(Malformed("an entry in it names no file".into()));
        };
        if is_garbled && record.digest.is_none() {
            return Err(Malformed(format!("its checksum of {path} is garbled")));
        }
        let earlier = previous_path.and_then(|it| self.take(&it));
        // A failed check recorded the damage, and not the file.
        let record = earlier.or(Some(record).filter(|_| !has_failed));
        let Some(record) = record.filter(|_| !path.is_empty()) else { return Ok(()) };
        if !path.is_ascii() {
            self.by_composed_path.insert(path.nfc().collect(), path.as_str().into());
        }
        let known = self.by_path.entry(path.into()).or_insert_with(|| record.clone());
        if known.digest.is_none() && known.size_bytes.is_none_or(|it| Some(it) == record.size_bytes)
        {
            *known = record;
        }
        self.check_count()
    }

    fn check_count(&self) -> Result<()> {
        let count = self.by_path.len().max(self.by_composed_path.len()) + self.references.len();
        let refusal = || Malformed(format!("it names more than {MOST_RECORDS} files"));
        (count <= MOST_RECORDS).then_some(()).ok_or_else(refusal)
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

    /// Removes the record of a path that has been found.
    pub fn take(&mut self, path: &str) -> Option<Record> {
        self.by_path.remove(path)
    }

    /// The same, if it passes a test.
    pub fn take_if(&mut self, path: &str, test: impl Fn(&Record) -> bool) -> Option<Record> {
        self.by_path.get(path).is_some_and(test).then(|| self.take(path))?
    }

    /// The same for one that differs only in how its accents are stored, and gives that spelling.
    pub fn take_alike(&mut self, path: &str) -> Option<(Box<str>, Record)> {
        let composed = Some(path).filter(|it| !it.is_ascii())?.nfc().collect::<String>();
        self.by_path.remove_entry(self.by_composed_path.get(&composed)?)
    }

    /// Removes the reference to a generation of a nested history, and gives its checksum.
    pub fn take_reference(&mut self, path: &str) -> Option<Digest> {
        self.references.remove(path)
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
        untaken.extend(self.references.into_iter().map(|(path, c4)| (path, record(c4))));
        untaken
    }
}
