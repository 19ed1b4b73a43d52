//! Writing one generation of a history, in the order that the schema demands.

use std::fmt::Write;

use jiff::Timestamp;

use crate::digest::{Algorithm, Digest};
use crate::folder_hash::FolderHash;
use crate::ignore::Ignore;
use crate::xml::escape;

/// What was being done when a generation was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Process {
    /// Its files were copied there.
    Transfer,
    /// They were read where they lay.
    InPlace,
}

/// How a file stands to the generations before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// None has it.
    Original,
    /// It is as they say.
    Verified,
    /// It is not.
    Failed,
}

/// What comes before a generation's entries.
pub struct Header<'a> {
    /// When it is made.
    pub at: Timestamp,
    /// On which machine.
    pub host: &'a str,
    /// By what work.
    pub process: Process,
    /// That of its whole folder, if it lists all of that.
    pub root_hash: Option<&'a FolderHash>,
    /// What it leaves out.
    pub ignore: &'a Ignore,
}

/// One file. Its paths are as [`path_text`](crate::path_text) gives them.
pub struct FileEntry<'a> {
    /// Inside the history's folder.
    pub path: &'a str,
    /// As the generations before have it, if that differs.
    pub previous_path: Option<&'a str>,
    /// Its length.
    pub size_bytes: u64,
    /// When it was last written, from 1970.
    pub modified_ns: i64,
    /// How it stands to the generations before.
    pub action: Action,
    /// In any order.
    pub digests: &'a [Digest],
}

/// A generation that is being written. Its text may be taken away as it grows.
pub struct Generation {
    text: String,
    date: String,
    has_entries: bool,
}

fn date(at: Timestamp) -> String {
    at.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}

fn date_of_ns(since_1970_ns: i64) -> String {
    let seconds = since_1970_ns.div_euclid(1_000_000_000);
    date(Timestamp::from_second(seconds).unwrap_or_default())
}

impl Generation {
    /// Starts one.
    pub fn new(header: &Header<'_>) -> Self {
        let mut xml = Self { text: String::new(), date: date(header.at), has_entries: false };
        xml.line(0, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
        xml.line(0, r#"<hashlist version="2.0" xmlns="urn:ASC:MHL:v2.0">"#);
        xml.parent(1, "creatorinfo", |xml| {
            xml.leaf(2, "creationdate", "", &date(header.at));
            xml.leaf(2, "hostname", "", &header.host.replace(char::is_control, ""));
            xml.leaf(2, "tool", concat!(" version=\"", env!("CARGO_PKG_VERSION"), "\""), "Rushes");
        });
        xml.parent(1, "processinfo", |xml| {
            xml.leaf(2, "process", "", ["transfer", "in-place"][header.process as usize]);
            if let Some(hash) = header.root_hash {
                xml.parent(2, "roothash", |xml| xml.folder_hash(hash));
            }
            xml.parent(2, "ignore", |xml| {
                header.ignore.patterns().for_each(|pattern| xml.leaf(3, "pattern", "", pattern));
            });
        });
        xml
    }

    /// Adds a file.
    pub fn add_file(&mut self, file: &FileEntry<'_>) {
        let (size, modified) = (file.size_bytes, date_of_ns(file.modified_ns));
        let action = ["original", "verified", "failed"][file.action as usize];
        self.entry("hash", |xml| {
            let attributes = format!(r#" size="{size}" lastmodificationdate="{modified}""#);
            xml.leaf(3, "path", &attributes, file.path);
            let attributes = format!(r#" action="{action}" hashdate="{}""#, xml.date);
            for algorithm in Algorithm::ASC {
                if let Some(digest) = file.digests.iter().find(|it| it.algorithm() == algorithm) {
                    xml.leaf(3, algorithm.name(), &attributes, &digest.to_string());
                }
            }
            file.previous_path.into_iter().for_each(|path| xml.leaf(3, "previousPath", "", path));
        });
    }

    /// Adds a folder. Its paths are as those of a [`FileEntry`].
    pub fn add_folder(
        &mut self,
        path: &str,
        previous_path: Option<&str>,
        modified_ns: i64,
        hash: &FolderHash,
    ) {
        let attributes = format!(r#" lastmodificationdate="{}""#, date_of_ns(modified_ns));
        self.entry("directoryhash", |xml| {
            xml.leaf(3, "path", &attributes, path);
            xml.folder_hash(hash);
            previous_path.into_iter().for_each(|path| xml.leaf(3, "previousPath", "", path));
        });
    }

    /// Takes away the text so far, if there is at least so much.
    pub fn take_text(&mut self, least_bytes: usize) -> Option<String> {
        (self.text.len() >= least_bytes).then(|| std::mem::take(&mut self.text))
    }

    /// Gives the rest. `references` are the newest generations of the histories nested in it.
    pub fn finish(mut self, references: &[(String, Digest)]) -> String {
        if self.has_entries {
            self.line(1, "</hashes>");
        }
        if !references.is_empty() {
            self.parent(1, "references", |xml| {
                for (path, c4) in references {
                    xml.parent(2, "hashlistreference", |xml| {
                        xml.leaf(3, "path", "", path);
                        xml.leaf(3, "c4", "", &c4.to_string());
                    });
                }
            });
        }
        self.text + "</hashlist>\n"
    }

    /// The schema allows no empty list.
    fn entry(&mut self, tag: &str, fill: impl FnOnce(&mut Self)) {
        if !std::mem::replace(&mut self.has_entries, true) {
            self.line(1, "<hashes>");
        }
        self.parent(2, tag, fill);
    }

    fn folder_hash(&mut self, hash: &FolderHash) {
        let attributes = format!(r#" hashdate="{}""#, self.date);
        for (tag, digest) in [("content", &hash.content), ("structure", &hash.structure)] {
            let name = digest.algorithm().name();
            self.parent(3, tag, |xml| xml.leaf(4, name, &attributes, &digest.to_string()));
        }
    }

    fn parent(&mut self, depth: usize, tag: &str, fill: impl FnOnce(&mut Self)) {
        self.line(depth, format_args!("<{tag}>"));
        fill(self);
        self.line(depth, format_args!("</{tag}>"));
    }

    fn leaf(&mut self, depth: usize, tag: &str, attributes: &str, text: &str) {
        self.line(depth, format_args!("<{tag}{attributes}>{}</{tag}>", escape(text)));
    }

    fn line(&mut self, depth: usize, markup: impl std::fmt::Display) {
        let _ = writeln!(self.text, "{:1$}{markup}", "", 2 * depth);
    }
}
