//! Telling a camera card, or a copy of one. Cameras and editors may reject one that has been added to.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rushes_media::cards::has_extension;
use rushes_media::cards::is_clip_name;
use rushes_media::is_housekeeping;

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
    [mount_point(source_root), source_root.into()].into_iter().find(|top| has_structure(top))
}

/// Blocks. Whether a folder has in it what only a camera puts at the top of a card.
pub fn has_structure(top: &Path) -> bool {
    let is_p2 = |folder: &Path| {
        is_named(folder, &["CONTENTS"]) && folders_in(folder).any(|it| is_named(&it, &IN_CONTENTS))
    };
    folders_in(top).any(|it| is_structure(&it) || is_p2(&it))
}

/// The first few that are not hidden.
fn visible_in(folder: &Path) -> Vec<PathBuf> {
    const MOST_NAMES: usize = 64;
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
    let is_visible =
        |it: &OsString| !is_housekeeping(it) && !it.as_encoded_bytes().starts_with(b".");
    names.filter(is_visible).take(MOST_NAMES).map(|name| folder.join(name)).collect()
}

fn has_clips(paths: &[PathBuf]) -> bool {
    paths.iter().any(|it| is_clip_name(it) || has_extension(it, &["dng"]))
}

/// Blocks. Whether a volume looks like a card. Cinema cameras and recorders make no structure: they
/// put their clips at the top, or in one folder that is named for the reel.
pub fn is_likely_card(top: &Path) -> bool {
    let is_reel = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
        matches!(name, [b'A'..=b'Z', b'0'..=b'9' | b'_', b'0'..=b'9', b'0'..=b'9', ..])
    };
    let at_top = visible_in(top);
    let folders = at_top.iter().filter(|it| it.is_dir() && !is_named(it, &["proxy", "stills"]));
    has_structure(top)
        || match &Vec::from_iter(folders)[..] {
            [] => has_clips(&at_top),
            [only] => is_reel(only) && has_clips(&visible_in(only)),
            _ => false,
        }
}

/// Blocks. Whether a quick look finds clips on a volume that are not in a folder there: in any
/// folder above it, or one level below those.
pub fn has_footage_outside(top: &Path, folder: &Path) -> bool {
    folder.ancestors().skip(1).take_while(|it| it.starts_with(top)).any(|above| {
        let others =
            Vec::from_iter(visible_in(above).into_iter().filter(|it| !folder.starts_with(it)));
        has_clips(&others)
            || others.iter().any(|it| mount_point(it) == top && has_clips(&visible_in(it)))
    })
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
