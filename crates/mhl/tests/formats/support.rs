//! Writing manifests and reading them back.

use std::collections::BTreeMap;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rushes_mhl::{
    Action, Algorithm, Digest, FileEntry, FolderHash, Generation, Header, Ignore, Process, Record,
    Records,
};

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Rich in what XML escapes, trims or folds.
pub(crate) fn name() -> impl Strategy<Value = String> {
    let backslash = if cfg!(windows) { "" } else { r"\\:" };
    let pattern =
        format!("[ab.;#&<>\"'\\] \t\r\n\u{85}\u{2028}\u{feff}é\u{301}🎬{backslash}]{{1,6}}");
    proptest::string::string_regex(&pattern)
        .unwrap()
        .prop_filter("a name", |it| it != "." && it != "..")
}

pub(crate) fn path() -> impl Strategy<Value = String> {
    proptest::collection::vec(name(), 1..4).prop_map(|names| names.join("/"))
}

pub(crate) fn digest(algorithm: Algorithm, content: &str) -> Digest {
    Digest::of(algorithm, [content.as_bytes()])
}

/// That of a file with this content, by xxh64.
pub(crate) fn record(content: &str) -> Record {
    let digest = Some(digest(Algorithm::Xxh64, content));
    Record { is_folder: false, size_bytes: Some(content.len() as u64), digest }
}

pub(crate) fn folder_hash() -> FolderHash {
    FolderHash::of_file(digest(Algorithm::Xxh64, ""))
}

pub(crate) fn start(ignore: &Ignore) -> Generation {
    Generation::new(&Header {
        at: Timestamp::UNIX_EPOCH,
        host: "R&D <1>\0",
        process: Process::Transfer,
        root_hash: Some(&folder_hash()),
        ignore,
    })
}

/// A file's path, its previous path, its content and how it stands.
pub(crate) type File<'a> = (&'a str, Option<&'a str>, &'a str, Action);

pub(crate) fn generation(files: &[File<'_>]) -> String {
    let mut generation = start(&Ignore::default());
    for &(path, previous_path, content, action) in files {
        let (size_bytes, digests) = (content.len() as u64, &[digest(Algorithm::Xxh64, content)]);
        let file = FileEntry { path, previous_path, size_bytes, modified_ns: 0, action, digests };
        generation.add_file(&file);
    }
    generation.finish(&[])
}

pub(crate) fn read<T: AsRef<[u8]>>(manifests: impl IntoIterator<Item = T>) -> Records {
    let mut records = Records::default();
    manifests.into_iter().for_each(|it| records.read(it.as_ref()).unwrap());
    records
}

pub(crate) fn all(records: Records) -> BTreeMap<String, Record> {
    records.into_untaken().into_iter().collect()
}

pub(crate) fn refusal(manifest: impl AsRef<[u8]>) -> String {
    Records::default().read(manifest.as_ref()).unwrap_err().to_string()
}

/// A legacy manifest of one entry.
pub(crate) fn legacy(elements: &str) -> String {
    format!("<hashlist version=\"1.1\"><hash>{elements}</hash></hashlist>")
}

/// A generation of some entries.
pub(crate) fn asc(entries: &str) -> String {
    format!("<hashlist version=\"2.0\"><hashes>{entries}</hashes></hashlist>")
}
