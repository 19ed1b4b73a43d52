//! The picture that stands for a moment.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use rushes_catalog::ClipId;
use rushes_worker::StillFormat;
use rushes_worker::decode::FrameRequest;

use crate::error::Result;
use crate::library::Library;
use crate::viewing::{ClipView, Still};

/// A JPEG for a moment.
pub enum MomentPicture {
    /// The very frame.
    Decoded(Still),
    /// The nearest that the library has, at its own size, as no copy or proxy could give that.
    Stored(Still),
}

/// Of those that analysis kept and the tiles of the filmstrip.
async fn nearest_stored(library: &Library, id: ClipId, frame: u64) -> Result<Option<Still>> {
    let kept = library.with_catalog(move |catalog| catalog.picture_near(id, frame)).await?;
    let tiles = library.filmstrip(id).await?.into_iter().flatten();
    let tile = tiles.min_by_key(|tile| tile.frame.abs_diff(frame));
    let tile = tile.and_then(|it| Some((it.frame, BASE64_STANDARD.decode(it.jpeg).ok()?)));
    let nearest = kept.into_iter().chain(tile).min_by_key(|(at, _)| at.abs_diff(frame));
    Ok(nearest.map(|(frame, bytes)| Still { bytes, frame, time_s: None, is_from_proxy: false }))
}

impl ClipView {
    /// A picture for a list of moments. Unlike a [`still`](Self::still), it leaves the viewer's
    /// decoders be, and a clip that is away has one too.
    pub async fn moment_picture(&self, frame: u64, width: Option<u32>) -> Result<MomentPicture> {
        let (library, mut request) = (&self.library, FrameRequest::new(frame, StillFormat::Jpeg));
        request.width = width;
        let decoded = self.with_footage(false, |(footage, lut), is_proxy| async move {
            let (frame, bytes) = footage.picture(library.worker(), request, lut.as_ref()).await?;
            let time_s = footage.index_so_far().time_s(frame);
            Ok(Still { bytes, frame, time_s, is_from_proxy: is_proxy || footage.is_stand_in() })
        });
        let turn = library.picture_turns.acquire().await;
        let decoded = Box::pin(decoded).await;
        drop(turn);
        match decoded {
            Ok(still) => Ok(MomentPicture::Decoded(still)),
            Err(error) if error.kind() == rushes_worker::ErrorKind::Request => Err(error),
            Err(error) => nearest_stored(library, self.clip.id, frame)
                .await?
                .map(MomentPicture::Stored)
                .ok_or(error),
        }
    }
}
