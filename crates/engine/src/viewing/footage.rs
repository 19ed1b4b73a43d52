//! Choosing and opening what shows a clip: its own files, or a proxy.

use std::path::PathBuf;
use std::sync::Arc;

use rushes_catalog::{Clip, Location, Proxy, Status};
use rushes_worker::decode::{Footage, SoundFiles};
use rushes_worker::inspect::{open_chapters, open_file};
use rushes_worker::{ErrorKind, Lut};

use crate::error::{Error, Result, reworded};
use crate::library::{Library, first_reachable, luts};

/// Footage, and the LUT that is still to be applied to it.
pub(crate) type View = (Arc<Footage>, Option<Lut>);

pub(super) async fn of_original(library: &Library, clip: &Clip, copy: &Location) -> Result<View> {
    let footage = recent(library, clip, copy.path(), open_copy(library, clip, copy)).await?;
    Ok((footage, luts::table(library, clip.lut.as_ref()).await?))
}

/// A proxy that can show a clip as it now looks, and if possible one with no text on it. A daily
/// serves for its pictures alone, as its sound is not the clip's own.
pub(super) async fn of_proxy(
    library: &Library,
    clip: &Clip,
    needs_sound: bool,
) -> Result<Option<View>> {
    first_to_open(library, clip, proxy_sets(clip, needs_sound), true).await
}

/// The same for pictures. Only what `is_watched` is kept open, as that closes whatever was watched before.
pub(super) async fn open_proxy(
    library: &Library,
    clip: &Clip,
    is_watched: bool,
) -> Result<Option<View>> {
    first_to_open(library, clip, proxy_sets(clip, false), is_watched).await
}

async fn first_to_open(
    library: &Library,
    clip: &Clip,
    mut sets: Vec<Vec<&Proxy>>,
    is_watched: bool,
) -> Result<Option<View>> {
    let worker = library.worker();
    sets.sort_by_key(|set| set[0].variant.has_burn_in);
    for set in sets {
        // Unlike a first chapter's, its path is never that of a proxy of the whole.
        let proxy = set[set.len() - 1];
        let open = async {
            let (take, metadata) = match &Vec::from_iter(set.iter().map(|it| it.path.clone()))[..] {
                [whole] => open_file(worker, whole).await?,
                chapters => open_chapters(worker, chapters).await?,
            };
            Ok(Footage::for_viewing(worker, &take, &metadata).await?)
        };
        if (proxy.lut.is_none() || proxy.lut == clip.lut.as_ref().map(|lut| lut.id))
            && let Ok(footage) = match is_watched {
                true => recent(library, clip, proxy.path.clone(), open).await,
                false => Box::pin(open).await.map(Arc::new),
            }
        {
            let lut = clip.lut.as_ref().filter(|_| proxy.lut.is_none());
            return Ok(Some((footage, luts::table(library, lut).await?)));
        }
    }
    Ok(None)
}

/// What shows all of a clip: one proxy, or one for each chapter, all made in the same way.
fn proxy_sets(clip: &Clip, needs_sound: bool) -> Vec<Vec<&Proxy>> {
    let first_chapter = clip.metadata.part_list.first().map(|part| part.number);
    let firsts = clip.chapter_proxies.iter().filter(|it| it.chapter() == first_chapter);
    let of_chapters = firsts.filter_map(|first| {
        clip.proxy_of_each_chapter(|it| (&it.variant, it.lut) == (&first.variant, first.lut))
    });
    let dailies = clip.dailies.iter().filter(|it| !needs_sound && it.status == Status::Online);
    let alone = |whole| vec![whole];
    clip.proxies.iter().map(alone).chain(of_chapters).chain(dailies.map(alone)).collect()
}

async fn recent(
    library: &Library,
    clip: &Clip,
    path: PathBuf,
    open: impl Future<Output = Result<Footage>>,
) -> Result<Arc<Footage>> {
    let key = (clip.content(), path);
    match library.recent.get(&key) {
        Some(footage) => Ok(footage),
        None => Ok(library.recent.insert(key, Box::pin(open).await?)),
    }
}

/// It is not kept open, so work that nobody is watching can use it too.
pub(crate) async fn open_copy(library: &Library, clip: &Clip, copy: &Location) -> Result<Footage> {
    if let (Some(reason), None) = (&clip.error, &clip.metadata.video) {
        return Err(Error::without_remedy(ErrorKind::Damaged, reworded(reason)));
    }
    let take = library.storage().take_at(&copy.path()).await?;
    let footage = Footage::for_viewing(library.worker(), &take, &clip.metadata).await?;
    // Another copy of a damaged clip may be whole.
    let is_the_clip = clip.error.is_none() && !library.has_changed(copy).await;
    Ok(if is_the_clip { footage.keeping_index(library.index_file(clip)) } else { footage })
}

/// The first copy of a clip with sound alone that has all its files.
pub(super) async fn open_sound(library: &Library, clip: &Clip) -> Result<SoundFiles> {
    let open = async |copy: &Location| {
        let take = library.storage().take_at(&copy.path()).await?;
        if !library.storage().has_stamp(&take, copy.stamp).await {
            let cause = "it has gone or changed since it was scanned";
            return Err(Error::new(ErrorKind::Unavailable, cause, "Scan it again"));
        }
        Ok(SoundFiles::of(&take, &clip.metadata)?)
    };
    let mut files = open(first_reachable(clip)?).await;
    for copy in clip.reachable_copies().skip(1) {
        if files.is_err() {
            files = open(copy).await.or(files);
        }
    }
    files
}
