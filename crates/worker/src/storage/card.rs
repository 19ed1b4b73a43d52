//! Telling a camera card, or a copy of one. Cameras and editors may reject one that has been added to.

use std::fs;
use std::path::{Path, PathBuf};

use rushes_media::cards::has_extension;

use super::drives::mount_point;

const STRUCTURES: [&str; 7] = ["DCIM", "PRIVATE", "M4ROOT", "XDROOT", "BPAV", "AVCHD", "BDMV"];
/// `CONTENTS` is too common a name to count without one of P2's folders, or Canon's, inside it.
const IN_CONTENTS: [&str; 5] = ["CLIP", "VIDEO", "AUDIO", "PROXY", "CLIPS001"];

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

fn is_structure(folder: &Path) -> bool {
    // macOS keeps its temporary folders there.
    (is_named(folder, &STRUCTURES) && folder != Path::new("/private"))
        || has_extension(folder, &["rdm", "rdc"])
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
}

/// Blocks. A source's volume or else the source itself, if it has a card's structure at its top.
pub fn card_at_top(source_root: &Path) -> Option<PathBuf> {
    let is_p2 = |folder: &Path| {
        is_named(folder, &["CONTENTS"]) && folders_in(folder).any(|it| is_named(&it, &IN_CONTENTS))
    };
    let tops = [mount_point(source_root), source_root.into()];
    tops.into_iter().find(|top| folders_in(top).any(|it| is_structure(&it) || is_p2(&it)))
}

/// The outermost card that a folder of footage is in. `at_top` is from [`card_at_top`].
pub fn card_around<'a>(folder: &'a Path, at_top: Option<&'a Path>) -> Option<&'a Path> {
    let structure = |path: &'a Path| match is_structure(path) {
        true => Some(path),
        false => {
            path.parent().filter(|it| is_named(it, &["CONTENTS"]) && is_named(path, &IN_CONTENTS))
        }
    };
    let cards = folder.ancestors().filter_map(structure).chain(at_top);
    cards.min_by_key(|card| card.as_os_str().len())
}
