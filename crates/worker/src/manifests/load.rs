//! Reading the manifests of one folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rushes_mhl::{
    Algorithm, CHAIN_FILE, HISTORY_FOLDER, Hasher, Ignore, Link, Malformed, Records,
    generation_number, read_chain,
};

use crate::error::{Error, ErrorKind, Result};
use crate::storage::Storage;
use crate::storage::fingerprint::stamp_of;
use crate::storage::listing::names_in;

/// A generation of [`MOST_RECORDS`](rushes_mhl::MOST_RECORDS) files takes about a quarter of it.
const MOST_MANIFEST_BYTES: u64 = 8 << 30;

/// A folder's generations.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Those in its chain, and then any later ones, which a kill kept out of it.
    pub(crate) links: Vec<Link>,
    /// How many are in the chain.
    pub(crate) chained: usize,
    /// The highest that any file there has.
    pub(super) last_number: u32,
    pub(super) ignore: Ignore,
}

/// For a manifest that cannot be believed.
pub(crate) fn unsound(cause: impl std::fmt::Display, path: &Path) -> Error {
    let remedy = "Copy it again from where this folder came from";
    Error::new(ErrorKind::Damaged, format_args!("this manifest cannot be used: {cause}"), remedy)
        .at(path)
}

struct Hashing(File, Hasher);

impl Read for Hashing {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into).inspect(|&count| self.1.update(&into[..count]))
    }
}

/// Parses a file, and gives its link too.
async fn parse<T: Send + 'static>(
    storage: &Storage,
    path: &Path,
    parser: impl FnOnce(&mut dyn Read) -> T + Send + 'static,
) -> Result<(T, Link)> {
    let (drive, owned) = (storage.drive_of(path), path.to_owned());
    let failed = |error| Error::reading(error).at(path);
    let size_bytes = drive.run(move || stamp_of(&owned)).await?.map_err(failed)?.size_bytes;
    if size_bytes > MOST_MANIFEST_BYTES {
        return Err(unsound(format_args!("it is over {} GiB", MOST_MANIFEST_BYTES >> 30), path));
    }
    let owned = path.to_owned();
    let read = move || {
        let mut file = Hashing(File::open(owned)?, Hasher::new(&[Algorithm::C4]));
        let parsed = parser(&mut file);
        io::copy(&mut file, &mut io::sink()).map(|_| (parsed, file.1.finish()))
    };
    let outcome = drive.run_within(storage.flush_deadline(size_bytes), read).await?;
    let (parsed, digests) = outcome.map_err(failed)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok((parsed, Link { name, c4: digests.get(Algorithm::C4).expect("it was asked for") }))
}

/// Adds one manifest of either format. If it fails, what it said up to there stays.
pub(super) async fn add_manifest(
    storage: &Storage,
    path: &Path,
    records: &mut Records,
) -> Result<Link> {
    let mut taken = std::mem::take(records);
    let read = move |input: &mut dyn Read| (taken.read(input), taken);
    let (outcome, link): (Result<(), Malformed>, _);
    ((outcome, *records), link) = parse(storage, path, read).await?;
    outcome.map(|()| link).map_err(|cause| unsound(cause, path))
}

/// `None` if there is no generation. One that is not as its chain says is an error.
pub(super) async fn load_history(
    storage: &Storage,
    folder: &Path,
) -> Result<Option<(History, Records)>> {
    let folder = folder.join(HISTORY_FOLDER);
    let names = names_in(&storage.drive_of(&folder), &folder).await.map_err(|it| it.at(&folder))?;
    let (mut history, mut records) = (History::default(), Records::default());
    if names.iter().any(|name| name == CHAIN_FILE) {
        let path = folder.join(CHAIN_FILE);
        let (links, _) = parse(storage, &path, |input| read_chain(input)).await?;
        history.links = links.map_err(|cause| unsound(cause, &path))?;
        history.chained = history.links.len();
    }
    for Link { name, c4 } in &history.links {
        // Its folder's name is in it, and a copy may have stored the accents of that in another way.
        let number =
            generation_number(name).filter(|_| !names.iter().any(|it| it == name.as_str()));
        let alike = names
            .iter()
            .find(|it| number.is_some() && it.to_str().and_then(generation_number) == number);
        let path = folder.join(alike.map_or(name.as_ref(), |it| it.as_os_str()));
        if add_manifest(storage, &path, &mut records).await?.c4 != *c4 {
            return Err(unsound("it has been altered since it was written", &path));
        }
        history.last_number = generation_number(name).unwrap_or(0).max(history.last_number);
    }
    for name in &names {
        let number = name.to_str().and_then(generation_number);
        if let Some(number) = number.filter(|&it| it > history.last_number) {
            history.links.push(add_manifest(storage, &folder.join(name), &mut records).await?);
            history.last_number = number;
        }
    }
    history.ignore = records.ignore.clone();
    Ok((!history.links.is_empty()).then_some((history, records)))
}
