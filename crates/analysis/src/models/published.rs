//! Which models are used, pinned to their exact files.

use serde::{Deserialize, Serialize};

pub(super) const TOKENIZER: &str = "tokenizer.json";

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    /// Transcribing.
    Speech,
    /// Finding pictures by a description.
    Pictures,
}

/// A published model, and its credit.
#[derive(Debug)]
pub struct Repository {
    /// Its name on Hugging Face.
    pub name: &'static str,
    /// The commit there.
    pub revision: &'static str,
    /// What its makers call it.
    pub title: &'static str,
    /// Who they are.
    pub maker: &'static str,
    /// Its SPDX identifier.
    pub licence: &'static str,
    /// What we do with it.
    pub purpose: &'static str,
    /// The files that we need.
    pub files: &'static [PublishedFile],
}

/// One file of a [`Repository`].
#[derive(Debug)]
#[allow(missing_docs)]
pub struct PublishedFile {
    pub name: &'static str,
    pub size_bytes: u64,
    pub sha256: &'static str,
}

impl Repository {
    /// Where one of its files is, on Hugging Face or a mirror of it.
    pub fn url(&self, hub: &str, file: &PublishedFile) -> String {
        format!(
            "{}/{}/resolve/{}/{}",
            hub.trim_end_matches('/'),
            self.name,
            self.revision,
            file.name
        )
    }
}

const fn weights(size_bytes: u64, sha256: &'static str) -> PublishedFile {
    PublishedFile { name: "model.safetensors", size_bytes, sha256 }
}

const fn tokenizer(size_bytes: u64, sha256: &'static str) -> PublishedFile {
    PublishedFile { name: TOKENIZER, size_bytes, sha256 }
}

const SIGLIP: Repository = Repository {
    name: "google/siglip2-base-patch16-224",
    revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    title: "SigLIP 2",
    maker: "Google",
    licence: "Apache-2.0",
    purpose: "Finds pictures by a description",
    files: &[
        weights(1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
        tokenizer(34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
    ],
};

const PARAKEET: Repository = Repository {
    name: "nvidia/parakeet-tdt-0.6b-v3",
    revision: "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
    title: "Parakeet TDT 0.6B v3",
    maker: "NVIDIA",
    licence: "CC-BY-4.0",
    purpose: "Transcribes 25 European languages",
    files: &[
        weights(2_508_311_120, "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11"),
        tokenizer(1_159_960, "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91"),
    ],
};

const WHISPER: Repository = Repository {
    name: "openai/whisper-tiny",
    revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    title: "Whisper tiny",
    maker: "OpenAI",
    licence: "Apache-2.0",
    purpose: "Tells which language is spoken",
    files: &[weights(
        151_061_672,
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    )],
};

impl ModelKind {
    /// In the order in which they are installed.
    pub const ALL: [Self; 2] = [Self::Pictures, Self::Speech];

    /// As users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Speech => "speech",
            Self::Pictures => "pictures",
        }
    }

    /// The name of the file that is [prepared](super::prepare).
    pub fn file_name(self) -> String {
        format!("{}.safetensors", self.name())
    }

    /// What results record. It must change with anything that changes them.
    pub fn id(self) -> &'static str {
        match self {
            Self::Speech => "parakeet-tdt-0.6b-v3/int8/1",
            Self::Pictures => "siglip2-base-patch16-224/int8/1",
        }
    }

    /// What it is made from.
    pub fn repositories(self) -> &'static [Repository] {
        match self {
            Self::Speech => &[PARAKEET, WHISPER],
            Self::Pictures => &[SIGLIP],
        }
    }

    /// All the files of those.
    pub fn files(self) -> impl Iterator<Item = (&'static Repository, &'static PublishedFile)> {
        self.repositories().iter().flat_map(|it| it.files.iter().map(move |file| (it, file)))
    }

    /// About how large the prepared file is.
    pub fn prepared_bytes(self) -> u64 {
        match self {
            Self::Speech => 710_000_000,
            Self::Pictures => 420_000_000,
        }
    }
}
