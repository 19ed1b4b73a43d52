//! Several checksums from one read.

use md5::{Digest as _, Md5};
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA512};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;
use xxhash_rust::xxh32::Xxh32;
use xxhash_rust::xxh64::Xxh64;

use crate::digest::{Algorithm, Digest};

/// The checksums of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    /// Every file has it, as it costs next to nothing.
    pub xxh64: u64,
    others: Box<[Digest]>,
}

impl Digests {
    /// It has no other.
    pub fn of_xxh64(xxh64: u64) -> Self {
        Self { xxh64, others: Box::default() }
    }

    /// `None` if it was not asked for.
    pub fn get(&self, algorithm: Algorithm) -> Option<Digest> {
        match algorithm {
            Algorithm::Xxh64 => Some(Digest::xxh64(self.xxh64)),
            _ => self.others.iter().find(|it| it.algorithm() == algorithm).cloned(),
        }
    }
}

enum State {
    Xxh3(Box<Xxh3Default>),
    Xxh32(Xxh32),
    Md5(Md5),
    Sha(Box<Context>),
}

/// Computes [`Digests`].
pub struct Hasher {
    xxh64: Xxh64,
    others: Vec<(Algorithm, State)>,
}

impl Hasher {
    /// For xxh64 and any others, which may repeat.
    pub fn new(algorithms: &[Algorithm]) -> Self {
        let mut others = Vec::<(Algorithm, State)>::new();
        for &algorithm in algorithms {
            let state = match algorithm {
                _ if others.iter().any(|(known, _)| *known == algorithm) => continue,
                Algorithm::Xxh64 => continue,
                Algorithm::Xxh3 | Algorithm::Xxh128 => State::Xxh3(Box::default()),
                Algorithm::Xxh32 => State::Xxh32(Xxh32::new(0)),
                Algorithm::Md5 => State::Md5(Md5::new()),
                Algorithm::Sha1 => State::Sha(Context::new(&SHA1_FOR_LEGACY_USE_ONLY).into()),
                Algorithm::C4 => State::Sha(Context::new(&SHA512).into()),
            };
            others.push((algorithm, state));
        }
        Self { xxh64: Xxh64::new(0), others }
    }

    /// Takes the next bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.xxh64.update(bytes);
        for (_, state) in &mut self.others {
            match state {
                State::Xxh3(state) => state.update(bytes),
                State::Xxh32(state) => state.update(bytes),
                State::Md5(state) => state.update(bytes),
                State::Sha(state) => state.update(bytes),
            }
        }
    }

    /// The checksums of all that it has taken.
    pub fn finish(self) -> Digests {
        let finish = |(algorithm, state)| match state {
            State::Xxh3(state) if algorithm == Algorithm::Xxh128 => {
                Digest::new(algorithm, &state.digest128().to_be_bytes())
            }
            State::Xxh3(state) => Digest::new(algorithm, &state.digest().to_be_bytes()),
            State::Xxh32(state) => Digest::new(algorithm, &state.digest().to_be_bytes()),
            State::Md5(state) => Digest::new(algorithm, &state.finalize()),
            State::Sha(state) => Digest::new(algorithm, state.finish().as_ref()),
        };
        Digests {
            xxh64: self.xxh64.digest(),
            others: self.others.into_iter().map(finish).collect(),
        }
    }
}

impl Digest {
    /// That of some runs of bytes, one after another.
    pub fn of<'a>(algorithm: Algorithm, parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Hasher::new(&[algorithm]);
        parts.into_iter().for_each(|part| hasher.update(part));
        hasher.finish().get(algorithm).expect("it was asked for")
    }
}
