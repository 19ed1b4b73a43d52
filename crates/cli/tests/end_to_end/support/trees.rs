//! Folders of any files, and a plain account of what is in one.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rushes_synth::Scene;
use serde_json::Value;

use super::{Bench, Run};

const NAMES: [&str; 10] =
    ["a", "A", "take 1", "é", "e\u{301}", "<&\"'>", ".hidden", "100%", "-x", "映像"];
/// Around the edges of a page, a read and a block.
const SIZES: [usize; 10] = [0, 1, 100, 4095, 4096, 4097, 30_000, 524_288, 524_289, 4_194_305];

/// By paths from the top: each time of writing, and a file's bytes.
pub(crate) type Contents = BTreeMap<PathBuf, (SystemTime, Option<Vec<u8>>)>;

pub(crate) fn contents(top: &Path) -> Contents {
    let (mut all, mut pending) = (Contents::new(), vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path()) {
            let found = (path.metadata().unwrap().modified().unwrap(), fs::read(&path).ok());
            all.insert(path.strip_prefix(top).unwrap().into(), found);
            pending.extend(path.is_dir().then_some(path));
        }
    }
    all
}

/// Apart from its history, it has just what the source does.
#[track_caller]
pub(crate) fn assert_is_copy(source: &Path, copy: &Path) {
    let [expected, mut found] = [source, copy].map(contents);
    found.retain(|path, _| !path.starts_with("ascmhl"));
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
    for (path, expected) in expected {
        assert!(found[&path] == expected, "{} differs in bytes or time", path.display());
    }
}

/// Other bytes for each seed.
pub(crate) fn noise(seed: u32, size: usize) -> Vec<u8> {
    let run = Vec::from_iter(
        (0..4099.min(size as u32)).map(|at| (Scene(seed).chance(at, 0) * 256.0) as u8),
    );
    let mut bytes = run.repeat(size / 4099 + 1);
    bytes.truncate(size);
    bytes
}

/// As a failing disk does it, which leaves the size and the time.
pub(crate) fn rot(path: &Path, at_byte: u64) {
    let (file, mut byte) = (File::options().read(true).write(true).open(path).unwrap(), [0]);
    let written = file.metadata().unwrap().modified().unwrap();
    file.read_exact_at(&mut byte, at_byte).unwrap();
    file.write_all_at(&[byte[0] ^ 1], at_byte).unwrap();
    file.set_modified(written).unwrap();
}

impl Bench {
    /// Files of awkward names and sizes, none of them video, and an empty folder.
    pub(crate) fn random_tree(&self, top: &str, seed: u32, files: u32) {
        let pick = |file: u32, choice: u32, of: usize| {
            (Scene(seed).chance(file, choice) * of as f32) as usize % of
        };
        for file in 0..files {
            let folders =
                (0..pick(file, 0, 4) as u32).map(|depth| NAMES[pick(file, 1 + depth, NAMES.len())]);
            let name = format!("{}{file}.bin", NAMES[pick(file, 5, NAMES.len())]);
            let size = SIZES[pick(file, 6, if file == 0 { SIZES.len() } else { SIZES.len() - 1 })];
            let path = self.write(
                PathBuf::from_iter([top].into_iter().chain(folders)).join(name),
                &noise(seed * 1000 + file, size),
            );
            let written = UNIX_EPOCH + Duration::new(1_500_000_000 + u64::from(file), 123_456_789);
            File::open(path).unwrap().set_modified(written).unwrap();
        }
        fs::create_dir_all(self.path(format!("{top}/empty"))).unwrap();
    }

    /// A folder on another volume, which `name` is a link to. It lasts while the result is kept.
    pub(crate) fn other_drive(&self, name: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir_in("/dev/shm").unwrap();
        std::os::unix::fs::symlink(folder.path(), self.path(name)).unwrap();
        folder
    }
}

impl Run {
    /// The last line of JSON.
    #[track_caller]
    pub(crate) fn report(&self) -> Value {
        self.json().pop().unwrap_or_else(|| panic!("no report: {}", self.stderr))
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    #[track_caller]
    pub(crate) fn prints(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in: {}{}", self.text(), self.stderr);
        self
    }

    /// Neither a person nor a script could take it for leave to format the card.
    #[track_caller]
    pub(crate) fn never_says_safe(self) -> Self {
        assert!(!(self.text() + &self.stderr).contains("safe"), "{}{}", self.text(), self.stderr);
        self
    }
}
