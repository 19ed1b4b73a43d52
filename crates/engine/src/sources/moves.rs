//! Finding a source again at another path.

use std::path::{Path, PathBuf};

use futures_util::future::try_join_all;
use rushes_catalog::{Catalog, Source};
use rushes_worker::storage::drives::{self, FolderIdentity};

use super::presence::{Similarity, check_source, holds_most, mark_online, similarity};
use crate::error::Result;
use crate::library::Library;

/// Where a source would be if `top` were its folder, or one of those that were above it.
fn places_under(top: &Path, source: &Source) -> Vec<PathBuf> {
    let tails = source.root.ancestors().filter_map(|above| source.root.strip_prefix(above).ok());
    tails.map(|tail| top.iter().chain(tail).collect()).collect()
}

/// Looks on every mounted volume for the offline sources that were on it.
pub(crate) async fn follow_volumes(library: &Library) -> Result<()> {
    let all = &library.with_catalog(Catalog::sources).await?;
    let is_lost = |source: &&Source| !source.online;
    let follow = |point: PathBuf| async move {
        // A folder that has left a volume which is still where it was has been put away.
        let has_moved = |source: &&Source| !source.root.starts_with(&point);
        let lost = all.iter().filter(is_lost).filter(has_moved);
        relocate_sources(
            library,
            &point,
            lost.map(|it| (it, places_under(&point, it))).collect(),
            all,
        )
        .await
    };
    let mounts = if all.iter().any(|it| is_lost(&it)) { drives::mounts() } else { Vec::new() };
    try_join_all(mounts.into_iter().map(|mount| follow(mount.point))).await.map(drop)
}

/// Looks whether a folder that is about to be scanned is, holds or lies in a source that moved.
pub(crate) async fn follow_into(library: &Library, folder: &Path) -> Result<()> {
    let (all, top) = (library.with_catalog(Catalog::sources).await?, drives::mount_point(folder));
    let above = folder.ancestors().skip(1).filter(|it| it.starts_with(&top)).map(PathBuf::from);
    let places = |source| places_under(folder, source).into_iter().chain(above.clone()).collect();
    relocate_sources(
        library,
        folder,
        all.iter().map(|source| (source, places(source))).collect(),
        &all,
    )
    .await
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
                relocate_sources(library, place, vec![(source, vec![place.into()])], &all).await?;
            }
        }
    }
    Ok(())
}

/// Gives each source that has left its path the first of its places that is its own folder.
async fn relocate_sources(
    library: &Library,
    on: &Path,
    wanted: Vec<(&Source, Vec<PathBuf>)>,
    all: &[Source],
) -> Result<()> {
    let mut places = Vec::from_iter(wanted.iter().flat_map(|(_, places)| places).cloned());
    places.sort();
    places.dedup();
    if places.is_empty() {
        return Ok(());
    }
    let look = move || {
        let is_real = |place: &PathBuf| drives::real_path(place).is_ok_and(|it| it == *place);
        let identity = |place: PathBuf| Some((FolderIdentity::of(&place).ok()?, place));
        Vec::from_iter(places.into_iter().filter(is_real).filter_map(identity))
    };
    let identities = library.storage().drive_of(on).run(look).await.unwrap_or_default();
    for (source, places) in wanted {
        for (identity, place) in identities.iter().filter(|it| places.contains(&it.1)) {
            let is_taken = all
                .iter()
                .any(|it| it.root == *place && it.folder_id == identity.folder_id && it.online);
            if *place != source.root
                && !is_taken
                && has_moved_to(library, source, place, identity).await?
                && check_source(library, source, all).await?.is_some()
            {
                mark_online(library, source, place, identity.clone()).await?;
                break;
            }
        }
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
