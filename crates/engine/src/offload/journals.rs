//! Where unfinished offloads note what they have verified.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rushes_runtime::spawn_local_io;

use crate::library::{JOURNALS, Library};

/// After this, what is at the destination is read and compared again.
const TRUSTED_FOR: Duration = Duration::from_secs(24 * 3600);

pub(super) fn journal_for(library: &Library, source: &Path, copy: &Path) -> PathBuf {
    let both = [source, copy].map(|it| it.as_os_str().as_encoded_bytes()).join(&0);
    library.folder.join(JOURNALS).join(&blake3::hash(&both).to_hex()[..32])
}

/// Removes these, and all that are too old.
pub(super) async fn remove_journals(library: &Library, these: Vec<PathBuf>) {
    let folder = library.folder.join(JOURNALS);
    spawn_local_io(move || {
        let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
        let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let old = all.filter(|it| age(it).is_some_and(|age| age > TRUSTED_FOR));
        old.chain(these).for_each(|path| drop(fs::remove_file(path)));
    })
    .await;
}
