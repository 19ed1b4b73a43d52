//! Real footage for tests, which is kept beside the repository.

use std::path::{Path, PathBuf};

/// A path in `../shared`, which must hold it. `None`, having said so, only if there is no such folder.
#[expect(clippy::print_stderr, reason = "a test that skips says so")]
pub fn shared(name: &str) -> Option<PathBuf> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    assert!(repository.join("Cargo.lock").exists(), "{repository:?} is not the repository");
    let folder = repository.join("../shared");
    if folder.symlink_metadata().is_err() {
        eprintln!("SKIPPED a test of {name}: there is no ../shared");
        return None;
    }
    let path = folder.join(name).canonicalize();
    Some(path.unwrap_or_else(|error| panic!("../shared/{name}: {error}")))
}
