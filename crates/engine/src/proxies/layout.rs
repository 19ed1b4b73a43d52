//! The paths that a proxy may take. It is named as its editor expects. Nothing here touches a disk.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rushes_catalog::{Clip, Proxy, Status};
use rushes_media::cards::sequence_name;
use rushes_worker::jobs::proxy::ProxySpec;
use rushes_worker::storage::card;

use super::labels::corrected_labels;
use super::request::{Editor, ProxyRequest};
use crate::error::{Error, Result};
use crate::library::{
    Library, MediaFile, PROXIES, chapters_of, complete_timecodes, restore_timecode,
};

const RESOLVE_FOLDER: &str = "Proxy";
const PREMIERE_FOLDER: &str = "Proxies";
const DAILIES_FOLDER: &str = "Dailies";
/// In bytes on Linux, and in UTF-16 units elsewhere.
const LONGEST_NAME: usize = 255;

/// What gets a proxy. Editors relink file by file, so for one of them it is each chapter of a take.
pub(super) async fn files_for(
    library: &Library,
    clip: &mut Clip,
    request: &ProxyRequest,
) -> Result<Vec<MediaFile>> {
    if request.editor.is_some() {
        restore_timecode(clip, request.editor);
        complete_timecodes(library, clip, request.editor).await;
    }
    if request.editor.is_none() || !clip.metadata.is_chaptered() {
        return Ok(vec![MediaFile::whole(clip, request.editor)]);
    }
    let chapters = chapters_of(library, clip, request.editor).await;
    let unknown = || Error::request("the lengths of its chapters are unknown", "Scan it again");
    Some(chapters).filter(|chapters| !chapters.is_empty()).ok_or_else(unknown)
}

/// What a request means for a file of a clip's first copy. It has no LUT and no output yet.
pub(super) fn spec_for(clip: &Clip, file: &MediaFile, request: &ProxyRequest) -> ProxySpec {
    let mut spec = ProxySpec::new(file.input(clip, clip.location()), request.preset);
    (spec.size, spec.hardware, spec.chapter) = (request.size, request.hardware, file.chapter);
    (spec.is_daily, spec.sound) = (request.makes_dailies(), request.sound.carried(clip));
    let name = name_of(&file.path).display().to_string();
    spec.burn_in = request.template().map(|template| template.text_for(clip, &name));
    spec.labels = corrected_labels(clip);
    let changed = file.metadata.timecode.filter(|_| file.is_retimed);
    spec.labels.extend(changed.map(|timecode| format!("timecode {timecode}")));
    spec
}

/// A proxy that an editor would link to a file: it shows just that, and has its timecode. One that
/// is named for that editor comes first.
pub(crate) fn relinking_proxy<'a>(
    clip: &'a Clip,
    file: &MediaFile,
    editor: Option<Editor>,
) -> Option<&'a Proxy> {
    let labels = spec_for(clip, file, &ProxyRequest::default()).mark().labels;
    let labels_of = |proxy: &'a Proxy| proxy.file.as_ref()?.mark.labels.as_ref();
    let is_for_another = |proxy: &&Proxy| {
        let is_for_premiere =
            proxy.path.file_stem().is_some_and(|it| it.as_encoded_bytes().ends_with(b"_Proxy"));
        editor.is_some_and(|editor| is_for_premiere != (editor == Editor::Premiere))
    };
    let fit = clip.proxies_showing(file.chapter).filter(|it| labels_of(it) == labels.as_ref());
    fit.min_by_key(is_for_another)
}

/// The folder under which a source's proxies go.
pub(super) fn proxy_base(library: &Library, request: &ProxyRequest, source_root: &Path) -> PathBuf {
    match &request.out {
        Some(out) => out.clone(),
        None if request.beside => source_root.into(),
        None => library.folder.join(PROXIES).join(request.preset.name()),
    }
}

/// The library is Rushes's own to write in, wherever it is.
pub(super) fn must_avoid_cards(request: &ProxyRequest) -> bool {
    !request.into_cards && (request.beside || request.out.is_some())
}

impl ProxyRequest {
    /// The folder that its editor looks in, by each original or its mirror. Dailies have their own.
    pub(super) fn subfolder(&self) -> Option<&'static str> {
        match self.editor {
            _ if self.makes_dailies() => Some(DAILIES_FOLDER),
            Some(Editor::Resolve) => Some(RESOLVE_FOLDER),
            Some(Editor::Premiere) => Some(PREMIERE_FOLDER),
            // Among the originals it would take a name of theirs, and pass for footage.
            _ => self.beside.then_some(RESOLVE_FOLDER),
        }
    }
}

/// A clip's name, without its extension or its frame number.
pub(crate) fn name_of(path: &Path) -> OsString {
    match (sequence_name(path), path.parent().and_then(Path::file_name)) {
        (Some(name), Some(folder)) if name.is_empty() => folder.into(),
        (Some(name), _) => name.into(),
        _ => path.file_stem().unwrap_or_default().into(),
    }
}

/// Where one file's proxy may go, by its clip's first copy.
pub(super) struct Layout<'a> {
    pub(super) request: &'a ProxyRequest,
    /// From [`proxy_base`], with its links resolved.
    pub(super) base: &'a Path,
    pub(super) clip: &'a Clip,
    pub(super) file: &'a MediaFile,
}

impl Layout<'_> {
    fn folder(&self) -> PathBuf {
        let (source, beside) = (&self.clip.location().source, self.request.beside);
        let mut folder = self.base.to_owned();
        folder.extend(source.root.file_name().filter(|_| source.whole && !beside));
        folder.extend(self.clip.location().relative_path.parent().into_iter().flatten());
        folder.extend(self.request.subfolder());
        folder
    }

    /// The file's proxies that are there or, for a request for dailies, its dailies.
    pub(super) fn made(&self) -> impl Iterator<Item = &Proxy> + Clone {
        let dailies = self.clip.dailies.iter().filter(|it| it.status == Status::Online);
        let all = self.clip.proxies_showing(self.file.chapter).chain(dailies);
        all.filter(|it| it.is_daily() == self.request.makes_dailies())
    }

    /// Whether a path is not where its editor would look.
    pub(super) fn is_fallback(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent) == Some(&self.folder())
    }

    /// The best first. `A.mov` and `A.mxf` would share a path, so there are folders to fall back
    /// on, which unlike a changed name do not break relinking.
    pub(super) fn candidates(&self) -> Result<Vec<PathBuf>> {
        let (folder, request) = (self.folder(), self.request);
        let made = self.made();
        let mut name = name_of(&self.file.path);
        name.push(if request.editor == Some(Editor::Premiere) { "_Proxy.mov" } else { ".mov" });
        let length = match cfg!(target_os = "linux") {
            true => name.len(),
            false => name.to_string_lossy().encode_utf16().count(),
        };
        if length > LONGEST_NAME {
            let cause = format!(
                "its proxy's name would be over the {LONGEST_NAME} bytes that drives allow"
            );
            return Err(Error::request(cause, "Shorten the clip's name"));
        }
        let extension = self.clip.location().relative_path.extension().unwrap_or_default();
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
            paths.splice(..0, made.map(|proxy| proxy.path.clone()).filter(serves));
        } else if let Some(at) =
            paths.iter().position(|path| made.clone().any(|it| it.path == *path))
        {
            paths[..=at].rotate_right(1);
        }
        Ok(paths)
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
