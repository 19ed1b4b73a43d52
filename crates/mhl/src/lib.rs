//! Checksums, and media hash lists: ASC MHL 2.0, and reading the legacy MHL 1.x.
//!
//! **This crate is internal.** It may change in any release.
//!
//! Nothing here opens a file. A *manifest* is one list. A folder's *history* is its ASC manifests,
//! called generations, and the *chain* that names them.

#![forbid(unsafe_code)]

mod chain;
mod digest;
mod draft;
mod folder_hash;
mod generation;
mod hasher;
mod ignore;
mod path;
mod records;
mod xml;

pub use chain::{CHAIN_FILE, HISTORY_FOLDER, Link, generation_name, generation_number};
pub use chain::{MOST_GENERATIONS, read_chain, write_chain};
pub use digest::{Algorithm, Digest};
pub use folder_hash::{FolderHash, FolderHasher};
pub use generation::{Action, FileEntry, Generation, Header, Process};
pub use hasher::{Digests, Hasher};
pub use ignore::Ignore;
pub use path::path_text;
pub use records::{MOST_RECORDS, Record, Records};

/// Why a manifest or a chain cannot be read, as a clause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

type Result<T, E = Malformed> = std::result::Result<T, E>;
