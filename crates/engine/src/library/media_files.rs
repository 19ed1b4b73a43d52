//! The files of a clip that an editor links to: the clip itself, or each chapter of a take.

use std::path::PathBuf;

use rushes_catalog::{Clip, Location};
use rushes_media::{Chapter, Editor, Metadata};
use rushes_worker::inspect::inspect_at;
use rushes_worker::jobs::Input;

use super::Library;
use super::found_clip::{first_reachable, reachable};

/// What an editor takes for one clip.
#[derive(Clone, Debug)]
pub(crate) struct MediaFile {
    /// The number in its name, if it is one chapter of several.
    pub(crate) chapter: Option<u64>,
    /// In the copy that is meant.
    pub(crate) path: PathBuf,
    /// Its own, with the timecode that the editor finds in it.
    pub(crate) metadata: Metadata,
    /// Whether that is not the timecode that it has.
    pub(crate) is_retimed: bool,
}

impl MediaFile {
    fn new(chapter: Option<u64>, path: PathBuf, own: Metadata, editor: Option<Editor>) -> Self {
        let (timecode, mut metadata) = (own.timecode_in(editor), own);
        let is_retimed = std::mem::replace(&mut metadata.timecode, timecode) != timecode;
        Self { chapter, path, metadata, is_retimed }
    }

    /// All of a clip, with any chapters joined.
    pub(crate) fn whole(clip: &Clip, editor: Option<Editor>) -> Self {
        Self::new(None, clip.location().path(), clip.metadata.clone(), editor)
    }

    /// A take's chapters, if it has any and they are known, with the letter case of the first.
    pub(crate) fn chapters(clip: &Clip, editor: Option<Editor>) -> Vec<Self> {
        let file = |Chapter { number, path, metadata, .. }| {
            Self::new(Some(number), path, metadata, editor)
        };
        clip.metadata.chapters(&clip.location().path()).into_iter().map(file).collect()
    }

    /// The same file in any copy of its clip, as a job names it.
    pub(crate) fn input(&self, clip: &Clip, copy: &Location) -> Input {
        let (root, path) = (copy.source.root.clone(), copy.relative_path.clone());
        Input::new(root, path, clip.content(), copy.stamp, self.metadata.clone())
    }
}

/// A take's chapters, if it has any and they are known. The catalog serves for one that is away.
pub(crate) async fn chapters_of(
    library: &Library,
    clip: &Clip,
    editor: Option<Editor>,
) -> Vec<MediaFile> {
    if !clip.metadata.is_chaptered() {
        return Vec::new();
    }
    // Only the folder can say in which letter case each is named.
    let lead = clip.location().path();
    let take = match reachable(clip.location()) {
        Ok(()) => library.storage().take_at(&lead).await.ok(),
        Err(_) => None,
    };
    let names = take.map(|take| take.files.parts).unwrap_or_default();
    let mut files = MediaFile::chapters(clip, editor);
    for file in &mut files {
        if let Some((_, name)) = names.iter().find(|(own, _)| Some(*own) == file.chapter) {
            file.path.set_file_name(name);
        }
    }
    files
}

/// Final Cut refuses a timeline, or a proxy, whose timecode is not the one that it finds in the file.
/// So for that, a corrected one is put back. Returns whether it was.
pub(crate) fn restore_timecode(clip: &mut Clip, editor: Option<Editor>) -> bool {
    let is_restored =
        editor == Some(Editor::Fcp) && clip.metadata.timecode != clip.header().timecode;
    if is_restored {
        let own = (clip.header().timecode, clip.header().part_timecodes.clone());
        (clip.metadata.timecode, clip.metadata.part_timecodes) = own;
    }
    is_restored
}

/// Fills in what an editor needs and the release that scanned a clip did not record, if a copy is
/// at hand. Otherwise that is guessed.
pub(crate) async fn complete_timecodes(library: &Library, clip: &mut Clip, editor: Option<Editor>) {
    let known = &clip.metadata;
    let lacks_chapters = known.is_chaptered() && known.part_timecodes.is_empty();
    // In any other container, a timecode has only one place.
    let lacks_origin =
        known.container == "mov" && known.timecode.is_some() && known.timecode_origin.is_none();
    let is_needed = lacks_chapters || (lacks_origin && editor == Some(Editor::Fcp));
    let Some(copy) = first_reachable(clip).ok().filter(|_| is_needed) else { return };
    let (_, found) = Box::pin(inspect_at(library.worker(), &copy.path())).await;
    if found.fingerprint == clip.fingerprint {
        let (known, found) = (&mut clip.metadata, found.metadata);
        (known.part_list, known.part_timecodes) = (found.part_list, found.part_timecodes);
        known.timecode_origin = found.timecode_origin;
    }
}
