//! Which of its paths a proxy takes. It replaces only a proxy of its clip, or of what that was.

use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Proxy, Status};
use rushes_media::{FileStamp, ProxyFile, ProxyMark};
use rushes_runtime::Drive;
use rushes_worker::jobs::proxy::{Occupant, occupant_at};
use rushes_worker::storage::card;
use rushes_worker::storage::drives::future_path;

use super::layout::{Layout, must_avoid_cards};
use crate::error::{Error, Result};
use crate::library::{Library, reachable};

const NAME_IS_TAKEN: &str =
    "another file has its proxy's name, so that goes in a subfolder and must be linked by hand";
const REPLACES: &str = "its proxy replaces one that was made before";

/// What taking a path would mean.
#[derive(Clone, Debug)]
pub(super) enum Placement {
    /// Nothing is there.
    Free,
    /// That very proxy is there.
    Exists(Box<ProxyFile>),
    /// A whole proxy of the clip is there, made in another way or of what the clip was before.
    Replaces(FileStamp),
    /// What is left of one is there.
    Repairs(FileStamp),
}

impl Placement {
    /// What a person should know of a proxy that is made at a path.
    pub(super) fn warnings(
        &self,
        layout: &Layout<'_>,
        path: &Path,
    ) -> impl Iterator<Item = &'static str> + use<> {
        let replaces = matches!(self, Self::Replaces(_)).then_some(REPLACES);
        replaces.into_iter().chain(layout.is_fallback(path).then_some(NAME_IS_TAKEN))
    }
}

/// A path with its links resolved, and all that is known of it.
pub(super) struct Spot {
    pub(super) path: PathBuf,
    occupant: Occupant,
    /// The proxies that have been there, in any letter case.
    proxies: Vec<Proxy>,
}

impl Spot {
    /// Looks at paths on one drive.
    pub(super) async fn all(
        library: &Library,
        drive: &Drive,
        paths: Vec<PathBuf>,
    ) -> Result<Vec<Self>> {
        let paths = drive.run(move || resolve_folders(paths)).await?;
        let known = library.with_catalog(move |it| Ok((it.proxies_at(&paths)?, paths))).await?;
        let look = |(proxies, path): (Vec<Proxy>, PathBuf)| {
            let files = Vec::from_iter(proxies.iter().filter_map(|proxy| proxy.file.clone()));
            Self { occupant: occupant_at(&path, &files), path, proxies }
        };
        Ok(drive.run(move || known.0.into_iter().zip(known.1).map(look).collect()).await?)
    }

    pub(super) async fn at(library: &Library, drive: &Drive, path: PathBuf) -> Result<Self> {
        Ok(Self::all(library, drive, vec![path]).await?.swap_remove(0))
    }

    /// `None` if the path is taken.
    pub(super) fn placement(&self, clip: &Clip, wanted: &ProxyMark) -> Option<Placement> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.proxies.iter().partition(|it| it.clip == clip.id);
        // Names stay distinct in any letter case, as the folder may be copied to any drive.
        if others.iter().any(|it| it.status == Status::Online && it.path != self.path) {
            return None;
        }
        match &self.occupant {
            Occupant::Nothing => Some(Placement::Free),
            // A daily and a proxy never take one another's place.
            Occupant::Proxy(file) if file.mark.daily.is_some() != wanted.daily.is_some() => None,
            Occupant::Proxy(file) => {
                let is_current = match own.iter().find(|it| it.is(file)) {
                    Some(recorded) => recorded.is_current,
                    None if others.iter().any(|it| it.is(file) && it.heir == Some(clip.id)) => {
                        false
                    }
                    None if others.iter().any(|it| it.is(file)) => return None,
                    None if clip.is_shown_by(file) => true,
                    // An earlier release knew an outdated proxy only by its path.
                    None => own.iter().find(|it| it.shows.is_none()).map(|_| false)?,
                };
                // Sound that has left the clip is safer in its proxy than nowhere.
                let is_as_wanted = (&file.mark.variant, &file.mark.lut)
                    == (&wanted.variant, &wanted.lut)
                    && (&file.mark.labels, file.mark.chapter) == (&wanted.labels, wanted.chapter)
                    && (&file.mark.drawn, &file.mark.daily) == (&wanted.drawn, &wanted.daily)
                    && file.mark.sound_atoms >= wanted.sound_atoms;
                Some(match is_current && is_as_wanted {
                    true => Placement::Exists(file.clone().into()),
                    false => Placement::Replaces(file.stamp),
                })
            }
            Occupant::File(stamp, head) => {
                let is_its_start = |file: &ProxyFile| {
                    file.head.starts_with(head) && stamp.size_bytes <= file.stamp.size_bytes
                };
                own.iter()
                    .filter_map(|it| it.file.as_ref())
                    .any(is_its_start)
                    .then_some(Placement::Repairs(*stamp))
            }
            Occupant::Unknown => None,
        }
    }
}

/// Blocks. Neighbours share a folder, which is resolved once.
fn resolve_folders(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let runs = paths.chunk_by(|a, b| a.parent() == b.parent()).flat_map(|run| {
        let folder = run[0].parent().map(future_path).unwrap_or_default();
        run.iter().map(move |path| folder.join(path.file_name().unwrap_or_default()))
    });
    runs.collect()
}

pub(super) fn every_name_is_taken() -> Error {
    Error::request("other files have every name that its proxy could take", "Choose another folder")
}

pub(super) fn would_be_in_card(card: &Path) -> Error {
    let cause = format!(
        "its proxy would be written in {}, which is a camera card or part of one",
        card.display()
    );
    Error::request(cause, "Choose a folder outside it, or allow writing in camera cards")
        .with_flag("--into-cards")
}

pub(super) async fn forbidden_card(
    library: &Library,
    layout: &Layout<'_>,
) -> Result<Option<PathBuf>> {
    let location = layout.clip.location();
    // An original that is away fails by itself, before anything is written.
    if !must_avoid_cards(layout.request) || reachable(location).is_err() {
        return Ok(None);
    }
    let (original, root) = (location.path(), location.source.root.clone());
    let (drive, path) = (library.storage().drive_of(&original), original.clone());
    let look = move || (card::card_at_top(&root), path.parent().map(future_path));
    let (at_top, real_folder) = drive.run(look).await?;
    // A link may lead into a card under any name.
    let real = real_folder.unwrap_or_default().join(original.file_name().unwrap_or_default());
    let card_of = |path| layout.forbidden_card(path, at_top.as_deref());
    Ok(card_of(&original).or_else(|| card_of(&real)).map(Into::into))
}
