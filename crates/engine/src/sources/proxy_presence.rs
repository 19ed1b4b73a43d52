//! Whether proxies are there, and where they have moved. A file counts only if it has the mark.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use futures_util::{FutureExt, StreamExt, stream};
use rushes_catalog::{Catalog, ClipId, Move, Proxy, Status};
use rushes_worker::jobs::proxy::{Occupant, occupant_at, proxy_at};
use rushes_worker::storage::drives;

use crate::error::Result;
use crate::library::{Library, PROXIES};

const PROXIES_AT_ONCE: u32 = 4096;
/// For more clips than this, it is quicker to go through every proxy.
const MOST_CLIPS_LOOKED_UP: usize = 1000;
const FILES_PER_STEP: usize = 32;
const STEPS_AT_ONCE: usize = 8;
/// How many of a drive's proxies are looked for on each other drive.
const PROXIES_TRIED: u32 = 3;

/// Records where the proxies of these clips, or with `None` of all, are now.
pub(crate) async fn check_proxies(
    library: &Library,
    clips: Option<&[ClipId]>,
    patience: Duration,
) -> Result<()> {
    let mut check = Check { library, patience, silent_drives: HashSet::new() };
    if let Some(clips) = clips.filter(|it| it.len() <= MOST_CLIPS_LOOKED_UP).map(Vec::from) {
        return check.some(library.with_catalog(move |it| it.proxies_of(&clips)).await?).await;
    }
    let (mut wanted, mut after) = (None, 0);
    loop {
        let mut some =
            library.with_catalog(move |it| it.proxies_after(after, PROXIES_AT_ONCE)).await?;
        let Some(last) = some.last() else { return Ok(()) };
        after = last.id;
        if let Some(clips) = clips {
            let wanted = wanted.get_or_insert_with(|| HashSet::<_>::from_iter(clips));
            some.retain(|proxy| wanted.contains(&proxy.clip));
        }
        check.some(some).await?;
    }
}

/// Looks on every mounted volume for the proxies of drives that have left their paths.
pub(super) async fn follow_volumes(library: &Library) -> Result<()> {
    let by_drive = library.with_catalog(|it| it.proxies_by_drive(PROXIES_TRIED)).await?;
    let is_lost = |some: &&Vec<Proxy>| {
        let point =
            some[0].mount_point.as_deref().filter(|it| it.parent().is_some() || cfg!(windows));
        point.is_some_and(|point| some[0].status != Status::Online || !drives::is_mounted(point))
    };
    let follow = |(some, to): (&Vec<Proxy>, PathBuf)| {
        let (from, some) = (some[0].mount_point.clone().unwrap_or_default(), some.clone());
        let drive = library.storage().drive_of(&to);
        let look = move || {
            let is_there = |proxy: &Proxy| {
                let path = moved(&proxy.path, &from, &to).filter(|path| *path != proxy.path);
                path.and_then(|it| proxy_at(&it)).is_some_and(|file| proxy.is(&file))
            };
            some.iter().any(is_there).then_some((from, to))
        };
        async move {
            let Ok(Some((from, to))) = drive.run(look).await else { return Ok(()) };
            library.with_catalog(move |catalog| catalog.note_move(&from, &to)).await
        }
    };
    let on_each_volume = |some| drives::mounts().into_iter().map(move |mount| (some, mount.point));
    let tries =
        Vec::from_iter(by_drive.iter().filter(is_lost).flat_map(on_each_volume).map(follow));
    try_join_all(tries).await.map(drop)
}

fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.join(path.strip_prefix(from).ok()?))
}

struct Check<'a> {
    library: &'a Library,
    patience: Duration,
    /// The mount points of those that have not answered, and are not asked again.
    silent_drives: HashSet<PathBuf>,
}

impl Check<'_> {
    async fn some(&mut self, mut proxies: Vec<Proxy>) -> Result<()> {
        proxies.retain(|proxy| proxy.shows.is_some());
        if proxies.is_empty() {
            return Ok(());
        }
        let read = |catalog: &Catalog| Ok((catalog.moves()?, catalog.sources()?));
        let (moves, mut away) = self.library.with_catalog(read).await?;
        away.retain(|source| !source.online);

        let places = Vec::from_iter(proxies.iter().map(|proxy| (proxy.path.clone(), proxy)));
        let mut found = Vec::from_iter(self.look(places).await.into_iter().zip(&proxies).map(
            |((path, occupant), proxy)| {
                let is_away = || {
                    proxy.mount_point.as_ref().is_some_and(|point| !drives::is_mounted(point))
                        || away.iter().any(|source| path.starts_with(&source.root))
                };
                as_found(proxy, &path, &occupant).unwrap_or_else(|| {
                    let (is_offline, mut absent) =
                        (occupant == Occupant::Unknown || is_away(), proxy.clone());
                    absent.status = if is_offline { Status::Offline } else { Status::Missing };
                    absent
                })
            },
        ));

        let (mut owners, mut places) = (Vec::new(), Vec::new());
        for (at, proxy) in proxies.iter().enumerate() {
            let moves = if found[at].status == Status::Online { &[][..] } else { &moves };
            for path in self.other_places(proxy, moves) {
                owners.push(at);
                places.push((path, proxy));
            }
        }
        for (at, (path, occupant)) in owners.into_iter().zip(self.look(places).await) {
            if let Some(proxy) = as_found(&proxies[at], &path, &occupant) {
                found[at] = proxy;
            }
        }

        let changed = Vec::from_iter(
            found.into_iter().zip(proxies).filter(|(now, old)| now != old).map(|it| it.0),
        );
        match changed.is_empty() {
            true => Ok(()),
            false => {
                self.library.with_catalog(move |catalog| catalog.update_proxies(&changed)).await
            }
        }
    }

    /// The best last. A library that has been moved or copied uses its own.
    fn other_places(&self, proxy: &Proxy, moves: &[Move]) -> Vec<PathBuf> {
        let mut places = Vec::new();
        for Move { from, to, .. } in moves {
            // It may have been found at some of the places between, or at none.
            let starts = [Some(&proxy.path), places.last()];
            let next = Vec::from_iter(
                starts.into_iter().flatten().filter_map(|path| moved(path, from, to)),
            );
            places.extend(next);
        }
        let (own, folder) = (Path::new(PROXIES).join(&proxy.variant.preset), &self.library.folder);
        let old_library = proxy
            .path
            .ancestors()
            .find(|it| it.ends_with(&own))
            .and_then(|it| it.ancestors().nth(2));
        places.extend(old_library.and_then(|old| moved(&proxy.path, old, folder)));
        places.retain(|path| *path != proxy.path);
        places.dedup();
        places
    }

    /// What is at each path, in the order given. Each drive goes at its own pace.
    async fn look(&mut self, places: Vec<(PathBuf, &Proxy)>) -> Vec<(PathBuf, Occupant)> {
        let mut by_drive = HashMap::<_, Vec<_>>::new();
        for (at, (path, proxy)) in places.iter().enumerate() {
            by_drive.entry(drives::mount_point(path)).or_default().push((
                at,
                path.clone(),
                proxy.file.clone(),
            ));
        }
        by_drive.retain(|point, _| !self.silent_drives.contains(point));
        let (storage, patience) = (self.library.storage(), self.patience);
        let ask = by_drive.into_iter().map(|(point, files)| async move {
            let (drive, mut answers) = (&storage.drive_of(&point), Vec::new());
            let steps = Vec::from_iter(files.chunks(FILES_PER_STEP).map(|some| {
                let some = Vec::from(some);
                let look = some
                    .into_iter()
                    .map(|(at, path, known)| (at, occupant_at(&path, known.as_slice())));
                async move { drive.run_within(patience, move || Vec::from_iter(look)).await }
                    .boxed()
            }));
            let mut steps = stream::iter(steps).buffer_unordered(STEPS_AT_ONCE);
            while let Some(step) = steps.next().await {
                let Ok(step) = step else { return (Some(point), answers) };
                answers.extend(step);
            }
            (None, answers)
        });
        let mut found =
            Vec::from_iter(places.into_iter().map(|(path, _)| (path, Occupant::Unknown)));
        for (silent, answers) in join_all(ask).boxed().await {
            self.silent_drives.extend(silent);
            answers.into_iter().for_each(|(at, occupant)| found[at].1 = occupant);
        }
        found
    }
}

/// The proxy as it is at a path, if that is where it is.
fn as_found(proxy: &Proxy, path: &Path, occupant: &Occupant) -> Option<Proxy> {
    let (Occupant::Proxy(file), mut found) = (occupant, proxy.clone()) else { return None };
    (found.path, found.status, found.file) = (path.into(), Status::Online, Some(file.clone()));
    found.mount_point = Some(drives::mount_point(path));
    proxy.is(file).then_some(found)
}
