//! What must hold after every step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rushes_engine::ClipInfo;

use super::footage::{Content, pictures_of, shows};
use super::world::{Take, World};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// No file that Rushes did not write has changed. Returns the others that are online, all proxies.
pub(super) fn files_are_untouched(world: &World) -> Vec<PathBuf> {
    let on_disk = |(drive, path): &(usize, PathBuf)| world.top_on_disk(*drive).join(path);
    let footage = world.files.iter().map(|(place, file)| (on_disk(place), file.content.bytes()));
    let documents = world.documents.iter().map(|(place, bytes)| (on_disk(place), bytes[..].into()));
    let theirs = BTreeMap::from_iter(footage.chain(documents));
    for (path, bytes) in &theirs {
        assert!(fs::read(path).is_ok_and(|now| *now == **bytes), "{path:?} has changed");
    }
    for drive in world.drives.iter().filter(|it| it.shelf.is_some()) {
        let is_taken = world.drives.iter().any(|it| it.shelf.is_none() && it.path == drive.path);
        assert!(is_taken || !drive.path.exists(), "{:?} was made again", drive.path);
    }
    let online = (0..world.drives.len()).filter(|&drive| world.is_online(drive));
    let mut ours = Vec::from_iter(online.flat_map(|drive| files_under(world.top_on_disk(drive))));
    ours.retain(|path| !theirs.contains_key(path));
    for path in &ours {
        let is_marked = fs::read(path).unwrap().windows(10).any(|it| it == b" proxy of ");
        assert!(is_marked && path.extension().is_some_and(|it| it == "mov"), "{path:?} is litter");
    }
    ours.sort();
    ours
}

fn is_here(status: &str) -> bool {
    status == "online" || status == "unreadable"
}

/// The one clip that lists a take that is online.
pub(super) fn clip_of<'a>(world: &World, take: &Take<'_>, clips: &'a [ClipInfo]) -> &'a ClipInfo {
    let path = world.path(take.lead());
    let lists_it = |clip: &&ClipInfo| {
        clip.locations.iter().any(|it| is_here(it.status) && path == Path::new(&it.path))
    };
    let found = Vec::from_iter(clips.iter().filter(lists_it));
    assert_eq!(found.len(), 1, "{path:?} is not listed once: {clips:#?}");
    found[0]
}

pub(super) fn library_agrees(world: &World, clips: &[ClipInfo], proxies_on_drives: &[PathBuf]) {
    let (online, offline): (Vec<_>, Vec<_>) =
        world.takes().into_iter().partition(|it| world.is_online(it.lead().0));
    let mut parts_by_clip = BTreeMap::new();
    for take in &online {
        let clip = clip_of(world, take, clips);
        let copies = online.iter().filter(|it| it.parts() == take.parts());
        let listed = clip.locations.iter().filter(|it| is_here(it.status));
        assert_eq!(
            BTreeSet::from_iter(listed.map(|it| PathBuf::from(&it.path))),
            BTreeSet::from_iter(copies.map(|it| world.path(it.lead()))),
            "the copies of {:?}",
            take.parts()
        );
        log_is_with_its_content(world, take, clip);
        parts_by_clip.insert(clip.id, take.parts());
        for proxy in clip.proxies.iter().filter(|it| it.status == "online") {
            let pictures = pictures_of(&fs::read(&proxy.path).expect(&proxy.path));
            assert!(shows(&pictures, &take.parts()), "{proxy:?} does not show {}", clip.path);
        }
    }
    for take in &offline {
        let path = world.path(take.lead());
        let lists_it = |clip: &&ClipInfo| {
            clip.locations.iter().any(|it| it.status == "offline" && path == Path::new(&it.path))
        };
        // Another drive may have had the same path, so any of these may be it.
        let could_be_it =
            |clip: &ClipInfo| parts_by_clip.get(&clip.id).is_none_or(|it| *it == take.parts());
        assert!(
            clips.iter().filter(lists_it).any(could_be_it),
            "{path:?} is not offline: {clips:#?}"
        );
    }
    for clip in clips {
        assert!(clip.proxy.iter().all(|path| Path::new(path).is_file()), "{clip:#?}");
        let is_ours = proxies_on_drives.contains(&clip.path.clone().into());
        let is_document = world.documents.keys().any(|it| world.path(it) == Path::new(&clip.path));
        let is_explained = parts_by_clip.contains_key(&clip.id) || is_ours || is_document;
        assert!(is_explained || !is_here(clip.status), "{} is no file of ours", clip.path);
    }
    for path in proxies_on_drives {
        let pictures = pictures_of(&fs::read(path).unwrap());
        // A master's proxy is known by the time of a copy, and that copy may be gone.
        let is_its_original = |take: &&Take<'_>| {
            matches!(take.parts()[0], Content::Camera(_) | Content::Stream(_) | Content::Chapter(_))
                && shows(&pictures, &take.parts())
        };
        if online.iter().any(|it| is_its_original(&it)) {
            assert!(
                clips.iter().all(|it| !is_here(it.status) || *path != Path::new(&it.path)),
                "{path:?} passes for footage"
            );
        }
    }
}

fn log_is_with_its_content(world: &World, take: &Take<'_>, clip: &ClipInfo) {
    let keywords = clip.keywords.iter().map(|text| (&**text, None));
    let marks =
        clip.marks.iter().flat_map(|mark| mark.text.lines().map(|it| (it, Some(mark.frame))));
    let shown = BTreeSet::from_iter(keywords.chain(marks));
    for (start, file) in take.starts() {
        for entry in &file.log {
            let wanted = (&*entry.text, entry.frame.map(|frame| start + frame));
            assert!(shown.contains(&wanted), "{} has lost {wanted:?}: {shown:?}", clip.path);
        }
    }
    for (text, shown_at) in shown {
        let (family, content, frame) = world.said[text];
        let is_on_its_picture = |(start, file): (u64, &super::world::File)| {
            let is_its_part = !matches!(content, Content::Chapter(_))
                || frame.is_none()
                || file.content == content;
            file.family == family && is_its_part && shown_at == frame.map(|frame| start + frame)
        };
        assert!(
            take.starts().any(is_on_its_picture),
            "{text} is misplaced in {} at {shown_at:?}",
            clip.path
        );
    }
}
