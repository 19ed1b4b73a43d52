//! What has been verified at a destination, for the try after a kill or a pulled cable.
//!
//! It only saves reading: a file that it lacks is compared with the source. So it is never flushed,
//! and failing to keep it is no error.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use rushes_mhl::Digests;
use rushes_runtime::spawn_local_io;
use serde::{Deserialize, Serialize};

use crate::storage::listing::Stamp;

/// One file, which is believed only while it and its source have these very stamps.
#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    #[serde(with = "crate::serde_path")]
    pub(super) path: PathBuf,
    pub(super) source: Stamp,
    pub(super) copy: Stamp,
    pub(super) digests: Digests,
    pub(super) was_reread: bool,
}

/// The last note of each path. A line that a kill cut short is passed over.
pub(super) async fn read(journal: &Path) -> HashMap<PathBuf, Note> {
    let journal = journal.to_owned();
    spawn_local_io(move || {
        let lines = File::open(journal).into_iter().flat_map(|it| BufReader::new(it).split(b'\n'));
        let notes = lines.map_while(Result::ok).filter_map(|it| serde_json::from_slice(&it).ok());
        notes.map(|mut note: Note| (std::mem::take(&mut note.path), note)).collect()
    })
    .await
}

pub(super) async fn append(journal: &Path, notes: Vec<Note>) {
    let journal = journal.to_owned();
    let append = move || {
        let mut lines = Vec::new();
        for note in &notes {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, note)?;
        }
        journal.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().create(true).append(true).open(journal)?.write_all(&lines)
    };
    let _: io::Result<()> = spawn_local_io(append).await;
}
