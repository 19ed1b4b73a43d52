//! Filmstrips: a few small frames of each clip, kept in the library for skimming and for when its
//! drive is away.

mod background;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::{StreamExt, TryStreamExt, stream};
use rushes_catalog::{ClipId, Thumbnail};
use rushes_runtime::{Progress, spawn_local_io};
use rushes_worker::ErrorKind;
use rushes_worker::decode::{self, Tile};
use serde::{Deserialize, Serialize};

pub(crate) use self::background::make_filmstrips_when_idle;
use crate::error::{Error, Notice, Notify, Result};
use crate::library::{Derived, FoundClip, Library, luts};
use crate::viewing::open_copy;

/// One picture of a filmstrip.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FilmstripTile {
    /// Exactly which frame it shows.
    pub frame: u64,
    /// When that frame starts.
    pub time_s: f64,
    /// The picture, in Base64.
    pub jpeg: String,
}

impl Library {
    /// A clip's filmstrip, in order, if it has been made. One that cannot be decoded is empty.
    pub async fn filmstrip(&self, id: ClipId) -> Result<Option<Vec<FilmstripTile>>> {
        let json = self.load_derived(&self.clip(id).await?, Derived::Filmstrip).await;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    /// Makes the filmstrips that these clips lack, for those that have thumbnails and are at hand.
    pub async fn make_filmstrips(
        &self,
        clips: &[FoundClip],
        progress: &Progress,
        notify: Notify<'_>,
    ) -> Result<()> {
        progress.add_found(clips.len() as u64);
        progress.complete_discovery();
        let make = async |id| {
            let library = self.clone();
            if spawn_local_io(move || library.is_filmstrip_due(id)).await == Some(true) {
                make_and_keep(self, id, notify).await?;
            }
            progress.add_done(1);
            Ok(())
        };
        let ids = Vec::from_iter(clips.iter().map(|clip| clip.id));
        stream::iter(ids).map(make).buffer_unordered(self.worker().threads()).try_collect().await
    }
}

/// An error is the library's; a clip's is a notice.
async fn make_and_keep(library: &Library, id: ClipId, notify: Notify<'_>) -> Result<()> {
    let clip = library.clips(&[id]).await?.pop();
    let Some(clip) = clip.filter(|it| it.thumbnail == Thumbnail::Made) else { return Ok(()) };
    let mut tiles = None;
    for copy in clip.reachable_copies() {
        let make = async {
            let footage = open_copy(library, &clip, copy).await?;
            let lut = luts::table(library, clip.lut.as_ref()).await?;
            Result::<_>::Ok(decode::filmstrip(library.worker(), &footage, lut).await?)
        };
        match Box::pin(make).await.map_err(|error| error.at(&copy.path())) {
            Ok(made) => tiles = Some(made),
            Err(error) if error.kind() == ErrorKind::Damaged => {
                notify(Notice::Warning(error));
                tiles = Some(Vec::new());
            }
            Err(error) => notify(Notice::Failure(error)),
        }
        if tiles.as_ref().is_some_and(|it| !it.is_empty()) {
            break;
        }
    }
    let Some(tiles) = tiles else { return Ok(()) };
    let stored = |Tile { frame, time_s, jpeg }| FilmstripTile {
        frame,
        time_s,
        jpeg: BASE64_STANDARD.encode(jpeg),
    };
    let json = serde_json::to_vec(&Vec::from_iter(tiles.into_iter().map(stored)));
    let json = json.map_err(|error| Error::without_remedy(ErrorKind::Internal, error))?;
    // Its look may have changed meanwhile, or it may have been removed.
    let now = library.clips(&[id]).await?.pop();
    if now.is_some_and(|now| now.lut == clip.lut && now.content() == clip.content()) {
        library.save_derived(&clip, Derived::Filmstrip, json).await?;
    }
    Ok(())
}
