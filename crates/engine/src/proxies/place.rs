//! Where a proxy goes. It is named as its editor expects, and never takes the place of another file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Location};
use rushes_media::cards::sequence_name;
use rushes_worker::jobs::proxy::{Occupant, ProxySpec, occupant_at};
use rushes_worker::storage::card;
use rushes_worker::storage::drives::future_path;

use super::request::{Editor, ProxyRequest};
use crate::error::{Error, Result};
use crate::library::{Library, PROXIES, job_input, reachable};

const RESOLVE_FOLDER: &str = "Proxy";
const PREMIERE_FOLDER: &str = "Proxies";

/// What a request means for one copy of a clip. It has no LUT and no output yet.
pub(super) fn spec_for(clip: &Clip, location: &Location, request: &ProxyRequest) -> ProxySpec {
    let mut spec = ProxySpec::new(job_input(clip, location), request.preset);
    (spec.size, spec.hardware) = (request.size, request.hardware);
    spec.burnt_in_name = request.burn_in.then(|| name_of(location).display().to_string());
    spec
}

/// The folder under which a source's proxies go.
pub(super) fn proxy_base(library: &Library, request: &ProxyRequest, source_root: &Path) -> PathBuf {
    match &request.out {
        Some(out) => out.clone(),
        None if request.beside => source_root.into(),
        None => library.folder.join(PROXIES).join(request.preset.name()),
    }
}

async fn forbidden_card(library: &Library, layout: &Layout<'_>) -> Result<Option<PathBuf>> {
    // An original that is away fails by itself, before anything is written.
    if !must_avoid_cards(layout.request) || reachable(layout.location).is_err() {
        return Ok(None);
    }
    let (original, root) = (layout.location.path(), layout.location.source.root.clone());
    let (drive, path) = (library.storage().drive_of(&original), original.clone());
    let look = move || (card::card_at_top(&root), path.parent().map(future_path));
    let (at_top, real_folder) = drive.run(look).await?;
    // A link may lead into a card under any name.
    let real = real_folder.unwrap_or_default().join(original.file_name().unwrap_or_default());
    let card_of = |path| layout.forbidden_card(path, at_top.as_deref());
    Ok(card_of(&original).or_else(|| card_of(&real)).map(Into::into))
}

/// Reserves a path and sets it as the spec's output. Returns whether the proxy is there already.
pub(super) async fn place_proxy(
    library: &Library,
    clip: &Clip,
    location: &Location,
    request: &ProxyRequest,
    spec: &mut ProxySpec,
) -> Result<bool> {
    let base = proxy_base(library, request, &location.source.root);
    let drive = library.storage().drive_of(&base);
    let base = drive.run(move || future_path(&base)).await?;
    let layout = Layout { request, base: &base, clip, location };
    let card = forbidden_card(library, &layout).await?;

    for candidate in layout.candidates() {
        let marker = spec.marker();
        let look = move || (occupant_at(&candidate, &marker), future_path(&candidate));
        let (occupant, path) = drive.run(look).await?;
        let is_free = match occupant {
            Occupant::OtherFile => false,
            Occupant::PossiblyOurs => {
                let (id, path) = (clip.id, path.clone());
                library.with_catalog(move |catalog| catalog.has_reserved(id, &path)).await?
            }
            _ => true,
        };
        // A proxy that was once allowed there needs no writing.
        if let Some(card) = card.as_ref().filter(|_| is_free && occupant != Occupant::ThisProxy) {
            let cause = format!(
                "its proxy would be written in {}, which is a camera card or part of one",
                card.display()
            );
            return Err(Error::request(
                cause,
                "Choose a folder outside it, or allow that with --into-cards",
            ));
        }
        let (id, preset, wanted) = (clip.id, request.preset.name(), path.clone());
        if is_free && library.with_catalog(move |it| it.reserve_proxy(id, preset, &wanted)).await? {
            spec.output = path;
            return Ok(occupant == Occupant::ThisProxy);
        }
    }
    Err(Error::request(
        "other files have every name that its proxy could take",
        "Choose another folder",
    ))
}

/// The library is Rushes's own to write in, wherever it is.
pub(super) fn must_avoid_cards(request: &ProxyRequest) -> bool {
    !request.into_cards && (request.beside || request.out.is_some())
}

/// A clip's name, without its extension or its frame number.
fn name_of(location: &Location) -> OsString {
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
    /// From [`proxy_base`], with its links resolved.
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
        let folder = original.parent().filter(|_| must_avoid_cards(self.request))?;
        card::card_around(folder, card_at_top)
            .filter(|card| self.request.beside || self.folder().starts_with(card))
    }
}
