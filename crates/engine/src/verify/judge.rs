//! The verdict on one file that has been read.

use rushes_catalog::Verdict;
use rushes_catalog::checks::CheckedFile;

/// What a manifest says of what was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Testimony {
    /// None has it, or only its size, which is right.
    Silent,
    Agrees,
    Disagrees,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    /// With the verdict to keep, and whether a manifest or an offload has ever proven it.
    Sound(Verdict, bool),
    NotAsManifest,
    NotAsLibrary,
}

/// A manifest that was made after a file rotted agrees with it, so the library's word counts too.
pub(super) fn judge(manifest: Testimony, known: Option<&CheckedFile>, xxh64: u64) -> Judgement {
    let known = known.filter(|it| it.xxh64.is_some());
    match (manifest, known.map(|it| (it, it.xxh64 == Some(xxh64)))) {
        (_, Some((known, true))) if known.verdict == Verdict::Accepted => {
            Judgement::Sound(Verdict::Accepted, false)
        }
        (Testimony::Disagrees, _) => Judgement::NotAsManifest,
        // What was accepted has been put back as its manifest has it.
        (Testimony::Agrees, Some((known, false))) if known.verdict == Verdict::Accepted => {
            Judgement::Sound(Verdict::Verified, true)
        }
        (_, Some((_, false))) => Judgement::NotAsLibrary,
        (Testimony::Agrees, _) => Judgement::Sound(Verdict::Verified, true),
        (Testimony::Silent, Some((known, true))) => {
            Judgement::Sound(Verdict::Verified, known.is_proven)
        }
        (Testimony::Silent, None) => Judgement::Sound(Verdict::Recorded, false),
    }
}
