//! Where a proxy goes. It is named as its editor expects, and never takes the place of another file.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Location};
use rushes_media::cards::sequence_name;
use rushes_media::mov;

use super::job::ProxyJob;
use super::{Editor, ProxyRequest, card};
use crate::drives::future_path;
use crate::error::Result;
use crate::library::PROXIES;
use crate::{Error, Library};

const RESOLVE_FOLDER: &str = "Proxy";
const PREMIERE_FOLDER: &str = "Proxies";

/// What is at a path that a proxy might take.
#[derive(PartialEq, Eq)]
enum Occupant {
    Nothing,
    ThisProxy,
    /// This clip's proxy, made in another way.
    OtherKind,
    /// A broken movie, or some proxy of ours: perhaps this clip's, from before it had all its parts.
    Doubtful,
    Stranger,
}

impl Library {
    /// The folder under which a source's proxies go.
    pub(super) fn proxy_base(&self, request: &ProxyRequest, source_root: &Path) -> PathBuf {
        match &request.out {
            Some(out) => out.clone(),
            None if request.beside => source_root.into(),
            None => self.folder.join(PROXIES).join(request.preset.name()),
        }
    }

    async fn forbidden_card(&self, layout: &Layout<'_>) -> Result<Option<PathBuf>> {
        // An original that is away fails by itself, before anything is written.
        if !minds_cards(layout.request) || super::reachable(layout.location).is_err() {
            return Ok(None);
        }
        let (original, root) = (layout.location.path(), layout.location.source.root.clone());
        let (drive, path) = (self.engine.drive_of(&original), original.clone());
        let look = move || (card::card_at_top(&root), path.parent().map(future_path));
        let (at_top, real_folder) = drive.run(look).await?;
        // A link may lead into a card under any name.
        let real = real_folder.unwrap_or_default().join(original.file_name().unwrap_or_default());
        let card_of = |path| layout.forbidden_card(path, at_top.as_deref());
        Ok(card_of(&original).or_else(|| card_of(&real)).map(Into::into))
    }

    /// Reserves a path and sets it as the job's output. Returns whether the proxy is there already.
    pub(super) async fn place_proxy(
        &self,
        clip: &Clip,
        location: &Location,
        request: &ProxyRequest,
        job: &mut ProxyJob,
    ) -> Result<bool> {
        let base = self.proxy_base(request, &location.source.root);
        let drive = self.engine.drive_of(&base);
        let base = drive.run(move || future_path(&base)).await?;
        let layout = Layout { request, base: &base, clip, location };
        let card = self.forbidden_card(&layout).await?;

        for candidate in layout.candidates() {
            let (marker, fingerprint) = (job.marker(), job.fingerprint.clone());
            let look =
                move || (occupant(&candidate, &marker, &fingerprint), future_path(&candidate));
            let (occupant, path) = drive.run(look).await?;
            let is_free = match occupant {
                Occupant::Stranger => false,
                Occupant::Doubtful => {
                    let (id, path) = (clip.id, path.clone());
                    self.with_catalog(move |catalog| catalog.has_reserved(id, &path)).await?
                }
                _ => true,
            };
            // A proxy that was once allowed there needs no writing.
            if let Some(card) = card.as_ref().filter(|_| is_free && occupant != Occupant::ThisProxy)
            {
                return Err(card::refusal(card));
            }
            let (id, preset, wanted) = (clip.id, request.preset.name(), path.clone());
            if is_free && self.with_catalog(move |it| it.reserve_proxy(id, preset, &wanted)).await?
            {
                job.output = path;
                return Ok(occupant == Occupant::ThisProxy);
            }
        }
        Err(Error::request(
            "other files have every name that its proxy could take. Choose another folder",
        ))
    }
}

/// The library is Rushes's own to write in, wherever it is.
pub(super) fn minds_cards(request: &ProxyRequest) -> bool {
    !request.into_cards && (request.beside || request.out.is_some())
}

/// A clip's name, without its extension or its frame number.
pub(super) fn name_of(location: &Location) -> OsString {
    let path = location.path();
    match (sequence_name(&path), path.parent().and_then(Path::file_name)) {
        (Some(name), Some(folder)) if name.is_empty() => folder.into(),
        (Some(name), _) => name.into(),
        _ => path.file_stem().unwrap_or_default().into(),
    }
}

/// The paths that one clip's proxy may take. It touches no disk.
pub(super) struct Layout<'a> {
    pub(super) request: &'a ProxyRequest,
    /// From [`Library::proxy_base`], with its links resolved.
    pub(super) base: &'a Path,
    pub(super) clip: &'a Clip,
    pub(super) location: &'a Location,
}

impl Layout<'_> {
    fn folder(&self) -> PathBuf {
        let (source, beside) = (&self.location.source, self.request.beside);
        let mut folder = self.base.to_owned();
        folder.extend(source.root.file_name().filter(|_| source.whole && !beside));
        folder.extend(self.location.relative_path.parent().into_iter().flatten());
        folder.extend(match self.request.editor {
            Some(Editor::Resolve) => Some(RESOLVE_FOLDER),
            Some(Editor::Premiere) => Some(PREMIERE_FOLDER),
            // Among the originals it would take a name of theirs, and pass for footage.
            Some(Editor::Fcp) | None => beside.then_some(RESOLVE_FOLDER),
        });
        folder
    }

    /// The best first. `A.mov` and `A.mxf` would share a path, so there are folders to fall back
    /// on, which unlike a changed name do not break relinking.
    pub(super) fn candidates(&self) -> Vec<PathBuf> {
        let (folder, request, made) = (self.folder(), self.request, &self.clip.proxies);
        let mut name = name_of(self.location);
        name.push(if request.editor == Some(Editor::Premiere) { "_Proxy.mov" } else { ".mov" });
        let extension = self.location.relative_path.extension().unwrap_or_default();
        let fallbacks = [
            folder.join(extension.to_ascii_uppercase()),
            folder.join(&self.clip.fingerprint.to_string()[..8]),
        ];
        let mut paths = Vec::from_iter([folder].iter().chain(&fallbacks).map(|it| it.join(&name)));
        if request.out.is_none() && !request.beside {
            // In the library, a proxy made before its clip was moved still serves.
            let suits_resolve =
                |path: &Path| path.iter().rev().skip(1).take(2).any(|it| it == RESOLVE_FOLDER);
            let for_resolve = suits_resolve(&paths[0]);
            let serves = |path: &PathBuf| {
                path.starts_with(self.base)
                    && path.file_name() == Some(&name)
                    && suits_resolve(path) == for_resolve
            };
            paths.splice(..0, made.iter().map(|proxy| proxy.path.clone()).filter(serves));
        } else if let Some(at) =
            paths.iter().position(|path| made.iter().any(|it| it.path == *path))
        {
            paths[..=at].rotate_right(1);
        }
        paths
    }

    /// The original's card, if the proxy would be written in it without leave. A mirror elsewhere
    /// has a card's folder names too, so they alone say nothing of where a proxy goes.
    pub(super) fn forbidden_card<'p>(
        &self,
        original: &'p Path,
        card_at_top: Option<&'p Path>,
    ) -> Option<&'p Path> {
        let folder = original.parent().filter(|_| minds_cards(self.request))?;
        card::card_around(folder, card_at_top)
            .filter(|card| self.request.beside || self.folder().starts_with(card))
    }
}

/// Blocks.
pub(super) fn is_this_proxy(path: &Path, marker: &str) -> bool {
    occupant(path, marker, marker) == Occupant::ThisProxy
}

fn occupant(path: &Path, marker: &str, fingerprint: &str) -> Occupant {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Occupant::Stranger,
        // If the folder cannot be used at all, creating the file will say why.
        Err(_) => return Occupant::Nothing,
    }
    match File::open(path).map_err(io::Error::into).and_then(mov::read) {
        Ok(Some(header)) => match header.metadata.details.get("Comment") {
            Some(comment) if comment == marker && !header.metadata.cut_short => Occupant::ThisProxy,
            Some(comment) if comment.contains(fingerprint) => Occupant::OtherKind,
            Some(comment) if comment.starts_with("Rushes ") => Occupant::Doubtful,
            _ => Occupant::Stranger,
        },
        Err(rushes_media::Error::Io(_)) => Occupant::Stranger,
        Ok(None) | Err(_) => Occupant::Doubtful,
    }
}
