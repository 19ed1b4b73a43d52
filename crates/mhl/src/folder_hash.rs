//! ASC MHL's two checksums of a folder.

use crate::digest::{Algorithm, Digest};

/// What a folder and all below it add up to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderHash {
    /// Of the files' bytes, whatever their names.
    pub content: Digest,
    /// Of their names too.
    pub structure: Digest,
}

impl FolderHash {
    /// What a file counts as in its folder.
    pub fn of_file(digest: Digest) -> Self {
        Self { content: digest.clone(), structure: digest }
    }
}

/// Takes what lies directly in a folder, in any order.
#[derive(Default)]
pub struct FolderHasher {
    contents: Vec<Digest>,
    structures: Vec<Digest>,
}

impl FolderHasher {
    /// Adds a folder or a file.
    pub fn add(&mut self, name: &str, FolderHash { content, structure }: FolderHash) {
        self.structures.push(Digest::of(content.algorithm(), [name.as_bytes(), structure.bytes()]));
        self.contents.push(content);
    }

    /// `algorithm` is that of all that was added.
    pub fn finish(self, algorithm: Algorithm) -> FolderHash {
        let [content, structure] = [self.contents, self.structures].map(|mut digests| {
            digests.sort_unstable();
            Digest::of(algorithm, digests.iter().map(Digest::bytes))
        });
        FolderHash { content, structure }
    }
}
