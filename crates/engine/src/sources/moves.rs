//! Finding a source again at another path.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::try_join_all;
use rushes_catalog::{Catalog, Source};
use rushes_worker::storage::drives::{self, FolderIdentity};
use tokio::sync::OnceCell;

use super::presence::{
    Similarity, check_source, holds_most, mark_online, recheck_source, similarity, sources_at,
};
use crate::error::Result;
use crate::library::Library;

/// With more names than this to look for in a folder, it is quicker to list it.
const MOST_NAMES_TRIED: usize = 64;

/// The ends of a source's path, from the empty one up.
fn tails(source: &Source) -> impl Iterator<Item = &Path> {
    source.root.ancestors().filter_map(|above| source.root.strip_prefix(above).ok())
}

/// Where a source would be if `top` were its folder, or one of those that were above it.
fn places_under(top: &Path, source: &Source) -> Vec<PathBuf> {
    tails(source).map(|tail| top.iter().chain(tail).collect()).collect()
}

/// The sources at the start of a scan, arranged so that each folder in it costs no pass over them.
#[derive(Default)]
pub(crate) struct KnownSources {
    /// The ends of their paths, by their first names.
    tails: Arc<HashMap<OsString, BTreeSet<PathBuf>>>,
    /// Those whose folders have ids that no other could have.
    by_folder_id: HashMap<String, Vec<Source>>,
    /// The others by volume, and once that has been asked, which of them have left their paths.
    by_volume: HashMap<String, (Vec<Source>, OnceCell<Vec<Source>>)>,
}

impl KnownSources {
    pub(crate) async fn of(library: &Library) -> Result<Self> {
        let (mut known, mut by_name) = (Self::default(), HashMap::<_, BTreeSet<_>>::new());
        for source in library.with_catalog(Catalog::sources).await? {
            for (name, tail) in tails(&source).filter_map(|tail| Some((tail.iter().next()?, tail)))
            {
                by_name.entry(name.into()).or_default().insert(tail.into());
            }
            match source.folder_id.clone().filter(|id| drives::is_conclusive(id)) {
                Some(id) => known.by_folder_id.entry(id).or_default().push(source),
                None => known
                    .by_volume
                    .entry(source.volume_identity.clone())
                    .or_default()
                    .0
                    .push(source),
            }
        }
        Ok(Self { tails: by_name.into(), ..known })
    }

    /// Those that a folder could be.
    async fn candidates(&self, library: &Library, found: &FolderIdentity) -> Result<Vec<&Source>> {
        let same_id = found.folder_id.as_ref().and_then(|id| self.by_folder_id.get(id));
        let mut candidates = Vec::from_iter(same_id.into_iter().flatten());
        if let Some((sources, lost)) = self.by_volume.get(&found.volume.identity) {
            let find_lost = || async {
                let checks =
                    try_join_all(sources.iter().map(|it| check_source(library, it))).await?;
                let lost = sources.iter().zip(checks).filter(|(_, absence)| absence.is_some());
                Result::<_>::Ok(lost.map(|(source, _)| source.clone()).collect())
            };
            candidates.extend(lost.get_or_try_init(find_lost).await?);
        }
        Ok(candidates)
    }

    /// Looks whether a folder that is about to be scanned is, holds or lies in a source that moved.
    pub(crate) async fn follow_into(&self, library: &Library, folder: &Path) -> Result<()> {
        if self.by_folder_id.is_empty() && self.by_volume.is_empty() {
            return Ok(());
        }
        let (tails, path, top) =
            (self.tails.clone(), folder.to_owned(), drives::mount_point(folder));
        let look = move || {
            let names: Vec<_> = match tails.len() > MOST_NAMES_TRIED {
                true => fs::read_dir(&path)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.file_name())
                    .collect(),
                false => tails.keys().cloned().collect(),
            };
            let inside = names
                .iter()
                .filter_map(|name| tails.get(name))
                .flatten()
                .map(|tail| path.join(tail));
            let above = path.ancestors().filter(|it| it.starts_with(&top)).map(PathBuf::from);
            identify(inside.chain(above).collect())
        };
        for (identity, place) in
            library.storage().drive_of(folder).run(look).await.unwrap_or_default()
        {
            for source in self.candidates(library, &identity).await? {
                if folder.starts_with(&place) || places_under(folder, source).contains(&place) {
                    relocate(library, source, &place, &identity).await?;
                }
            }
        }
        Ok(())
    }
}

/// Looks on every mounted volume for those of some offline sources that were on it.
pub(super) async fn follow_volumes(library: &Library, lost: &[Source]) -> Result<()> {
    let follow = |point: PathBuf| async move {
        // A folder that has left a volume which is still where it was has been put away.
        let has_moved = |source: &&Source| !source.root.starts_with(&point);
        let lost = lost.iter().filter(has_moved);
        relocate_all(library, &point, lost.map(|it| (it, places_under(&point, it))).collect()).await
    };
    let mounts = if lost.is_empty() { Vec::new() } else { drives::mounts() };
    try_join_all(mounts.into_iter().map(|mount| follow(mount.point))).await.map(drop)
}

/// Looks whether the copies that a scan has found of an offline source's clips are that very
/// source, moved into another.
pub(crate) async fn follow_copies(library: &Library) -> Result<()> {
    let all = library.with_catalog(Catalog::sources).await?;
    for source in all.iter().filter(|source| !source.online) {
        let id = source.id;
        let Some(landmark) = library.with_catalog(move |it| it.landmarks(id)).await?.pop() else {
            continue;
        };
        for copy in library.clips(&[landmark.clip]).await?.iter().flat_map(|clip| &clip.locations) {
            let (path, depth) = (copy.path(), landmark.path.iter().count());
            if let Some(place) = path.ancestors().nth(depth).filter(|_| copy.source.online) {
                relocate_all(library, place, vec![(source, vec![place.into()])]).await?;
            }
        }
    }
    Ok(())
}

/// Blocks. Those of the places that are folders, with no link on the way.
fn identify(places: BTreeSet<PathBuf>) -> Vec<(FolderIdentity, PathBuf)> {
    let is_real = |place: &PathBuf| drives::real_path(place).is_ok_and(|it| it == *place);
    let identity = |place: PathBuf| Some((FolderIdentity::of(&place).ok()?, place));
    places.into_iter().filter(is_real).filter_map(identity).collect()
}

/// Gives each source that has left its path the first of its places that is its own folder.
async fn relocate_all(
    library: &Library,
    on: &Path,
    wanted: Vec<(&Source, Vec<PathBuf>)>,
) -> Result<()> {
    let places = BTreeSet::from_iter(wanted.iter().flat_map(|(_, places)| places).cloned());
    if places.is_empty() {
        return Ok(());
    }
    let found =
        library.storage().drive_of(on).run(move || identify(places)).await.unwrap_or_default();
    let found =
        HashMap::<_, _>::from_iter(found.into_iter().map(|(identity, place)| (place, identity)));
    for (source, places) in wanted {
        for (place, identity) in places.iter().filter_map(|place| found.get_key_value(place)) {
            relocate(library, source, place, identity).await?;
        }
    }
    Ok(())
}

/// Moves a source to a place, if that is its own folder and it is not where the catalog has it.
async fn relocate(
    library: &Library,
    source: &Source,
    place: &Path,
    identity: &FolderIdentity,
) -> Result<()> {
    let has_it = |other: &Source| other.folder_id == identity.folder_id && other.online;
    if place != source.root
        && has_moved_to(library, source, place, identity).await?
        && !sources_at(library, place).await?.iter().any(has_it)
        && recheck_source(library, source.id).await?.is_some()
    {
        mark_online(library, source, place, identity.clone()).await?;
    }
    Ok(())
}

/// A backup holds the same files, so they count only on the source's own volume.
async fn has_moved_to(
    library: &Library,
    source: &Source,
    place: &Path,
    identity: &FolderIdentity,
) -> Result<bool> {
    match similarity(source, identity) {
        Similarity::Possible if source.volume_identity == identity.volume.identity => {}
        similarity => return Ok(similarity == Similarity::Same),
    }
    let (id, folder) = (source.id, place.to_owned());
    let landmarks = library.with_catalog(move |catalog| catalog.landmarks(id)).await?;
    Ok(library
        .storage()
        .drive_of(place)
        .run(move || holds_most(&folder, &landmarks))
        .await
        .unwrap_or(false))
}
