//! Choosing and opening what shows a clip: its own files, or a proxy.

use std::path::PathBuf;
use std::sync::Arc;

use rushes_catalog::{Clip, Location};
use rushes_worker::decode::Footage;
use rushes_worker::inspect::open_file;
use rushes_worker::{ErrorKind, Lut};

use crate::error::{Error, Result};
use crate::library::{Library, luts};

/// Footage, and the LUT that is still to be applied to it.
pub(super) type View = (Arc<Footage>, Option<Lut>);

pub(super) async fn of_original(library: &Library, clip: &Clip, copy: &Location) -> Result<View> {
    let footage = open(library, clip, copy.path()).await?;
    Ok((footage, luts::table(library, clip.lut.as_ref()).await?))
}

/// A proxy that can show a clip as it now looks, and if possible one with no text on it.
pub(super) async fn of_proxy(library: &Library, clip: &Clip) -> Result<Option<View>> {
    let mut proxies = Vec::from_iter(&clip.proxies);
    proxies.sort_by_key(|proxy| proxy.variant.has_burn_in);
    for proxy in proxies {
        if (proxy.lut.is_none() || proxy.lut == clip.lut.as_ref().map(|lut| lut.id))
            && let Ok(footage) = open(library, clip, proxy.path.clone()).await
        {
            let lut = clip.lut.as_ref().filter(|_| proxy.lut.is_none());
            return Ok(Some((footage, luts::table(library, lut).await?)));
        }
    }
    Ok(None)
}

async fn open(library: &Library, clip: &Clip, path: PathBuf) -> Result<Arc<Footage>> {
    let (worker, key) = (library.worker(), (clip.content(), path));
    if let Some(footage) = library.recent.get(&key) {
        return Ok(footage);
    }
    let (take, metadata) = match (&clip.error, &clip.metadata.video) {
        _ if clip.locations.iter().all(|copy| copy.path() != key.1) => {
            open_file(worker, &key.1).await?
        }
        (Some(reason), None) => return Err(Error::without_remedy(ErrorKind::Damaged, reason)),
        _ => (worker.storage().take_at(&key.1).await?, clip.metadata.clone()),
    };
    let footage = Arc::new(Footage::for_viewing(worker, &take, &metadata).await?);
    library.recent.insert(key, footage.clone());
    Ok(footage)
}
