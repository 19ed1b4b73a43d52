//! Reading the manifests of one folder.

use std::ffi::OsStr;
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

/// A manifest or a chain that is open.
struct Input<'a> {
    storage: &'a Storage,
    path: &'a Path,
    file: File,
    size_bytes: u64,
}

impl<'a> Input<'a> {
    async fn open(storage: &'a Storage, path: &'a Path) -> Result<Self> {
        let owned = path.to_owned();
        let open = move || Ok((stamp_of(&owned)?.size_bytes, File::open(owned)?));
        let opened = storage.drive_of(path).run(open).await?;
        let (size_bytes, file) = opened.map_err(|error| Error::reading(error).at(path))?;
        if size_bytes > MOST_MANIFEST_BYTES {
            return Err(unsound(
                format_args!("it is over {} GiB", MOST_MANIFEST_BYTES >> 30),
                path,
            ));
        }
        Ok(Self { storage, path, file, size_bytes })
    }

    /// Gives its link too, if all of it could be read.
    async fn parse<T: Send + 'static>(
        self,
        parser: impl FnOnce(&mut dyn Read) -> T + Send + 'static,
    ) -> Result<(T, Result<Link>)> {
        let Self { storage, path, file, size_bytes } = self;
        let read = move || {
            let mut file = Hashing(file, Hasher::new(&[Algorithm::C4]));
            (parser(&mut file), io::copy(&mut file, &mut io::sink()).map(|_| file.1.finish()))
        };
        let deadline = storage.flush_deadline(size_bytes);
        let (parsed, digests) = storage.drive_of(path).run_within(deadline, read).await?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let link =
            digests.map(|it| Link { name, c4: it.get(Algorithm::C4).expect("it was asked for") });
        Ok((parsed, link.map_err(|error| Error::reading(error).at(path))))
    }
}

/// Adds one manifest of either format. If it fails, all that was said up to there stays, unless its
/// drive has hung.
pub(super) async fn add_manifest(
    storage: &Storage,
    path: &Path,
    records: &mut Records,
) -> Result<Link> {
    let input = Input::open(storage, path).await?;
    let mut taken = std::mem::take(records);
    let (outcome, link): (Result<(), Malformed>, _);
    ((outcome, *records), link) = input.parse(move |it| (taken.read(it), taken)).await?;
    link.and_then(|link| outcome.map(|()| link).map_err(|cause| unsound(cause, path)))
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
        let (links, read) = Input::open(storage, &path).await?.parse(|it| read_chain(it)).await?;
        history.links = read.and_then(|_| links.map_err(|cause| unsound(cause, &path)))?;
        history.chained = history.links.len();
    }
    for Link { name, c4 } in &history.links {
        // Its folder's name is in it, and a copy may have stored the accents of that in another way.
        let is_there = names.binary_search_by_key(&OsStr::new(name), |it| it).is_ok();
        let alike = generation_number(name).filter(|_| !is_there).and_then(|number| {
            names.iter().find(|it| it.to_str().and_then(generation_number) == Some(number))
        });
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
