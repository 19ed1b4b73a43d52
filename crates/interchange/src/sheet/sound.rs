//! The names by which a sheet may mean a sound take.

use std::collections::HashSet;
use std::path::Path;

use rushes_media::has_sound_extension;

use super::Candidate;
use super::names::stem;

pub(super) fn is_sound_file(name: &str) -> bool {
    has_sound_extension(Path::new(name))
}

/// Every file of some takes and, for a take of several, the name that they share, which a recorder's
/// report gives: `12A-T03` for `12A-T03_1.WAV`. A file that has that very name keeps it.
pub(super) fn by_every_name(takes: Vec<Vec<Candidate>>) -> Vec<Candidate> {
    let stem_of = |file: &Candidate| stem(&file.path.to_string_lossy());
    let stems = HashSet::<_>::from_iter(takes.iter().flatten().map(stem_of));
    let shared = takes.iter().filter_map(|files| shared_name(files));
    let shared = Vec::from_iter(shared.filter(|it| !stems.contains(&stem_of(it))));
    takes.into_iter().flatten().chain(shared).collect()
}

fn shared_name(files: &[Candidate]) -> Option<Candidate> {
    fn before_track(file: &Candidate) -> Option<&str> {
        Some(file.path.file_stem()?.to_str()?.rsplit_once(['_', '-', '.'])?.0)
    }
    let (first, others) = files.split_first().filter(|(_, others)| !others.is_empty())?;
    let (name, extension) = (before_track(first)?, first.path.extension()?.display());
    let path = first.path.with_file_name(format!("{name}.{extension}"));
    let is_shared = others.iter().all(|file| before_track(file) == Some(name));
    is_shared.then(|| Candidate { path, ..first.clone() })
}
