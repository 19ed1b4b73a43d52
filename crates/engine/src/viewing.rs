//! What a person at a screen asks of a library: frames, thumbnails and originals, at once.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_catalog::{Clip, ClipId, Fingerprint, LutLabel};
use rushes_runtime::{Drive, Priority, lock, spawn_local_io};
use tokio::time::Instant;

use crate::error::Result;
use crate::footage::{Footage, FrameRequest};
use crate::proxy::{BURNT_IN, reachable};
use crate::raw::Extent;
use crate::{Error, ErrorKind, Library, fingerprint};

/// An open file would keep its drive from being ejected, so none stays open for long.
const OPEN_FOR: Duration = Duration::from_secs(5);
const MOST_OPEN: usize = 4;

/// The clips viewed last, so that scrubbing does not read an index for every frame.
#[derive(Clone, Default)]
pub(crate) struct Recent(Arc<Mutex<Vec<Viewed>>>);

struct Viewed {
    key: (Fingerprint, PathBuf),
    footage: Arc<Footage>,
    at: Instant,
}

impl Recent {
    fn get(&self, key: &(Fingerprint, PathBuf)) -> Option<Arc<Footage>> {
        let mut recent = lock(&self.0);
        let viewed = recent.iter_mut().find(|viewed| viewed.key == *key)?;
        viewed.at = Instant::now();
        Some(viewed.footage.clone())
    }

    fn insert(&self, key: (Fingerprint, PathBuf), footage: Arc<Footage>) {
        let mut recent = lock(&self.0);
        if recent.is_empty() {
            tokio::spawn(self.clone().close_when_idle());
        }
        recent.insert(0, Viewed { key, footage, at: Instant::now() });
        recent.truncate(MOST_OPEN);
    }

    async fn close_when_idle(self) {
        loop {
            tokio::time::sleep(OPEN_FOR).await;
            let mut recent = lock(&self.0);
            recent.retain(|viewed| viewed.at.elapsed() < OPEN_FOR);
            if recent.is_empty() {
                return;
            }
        }
    }
}

/// A clip's own file, open for reading.
pub struct Original {
    /// Its length.
    pub size_bytes: u64,
    /// Its container, by FFmpeg's name.
    pub container: String,
    file: Arc<Mutex<File>>,
    drive: Drive,
}

impl Original {
    /// Exactly `len` bytes from `offset` on.
    pub async fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let file = self.file.clone();
        let read = move || {
            let (mut file, mut bytes) = (lock(&file), vec![0; len]);
            file.seek(SeekFrom::Start(offset))
                .and_then(|_| file.read_exact(&mut bytes))
                .map(|()| bytes)
        };
        self.drive.run(read).await?.map_err(Error::reading)
    }
}

impl Library {
    /// One frame of a clip as a picture file, ahead of all background work. If the clip is
    /// offline, the frame comes from its proxy.
    pub async fn frame(&self, id: ClipId, request: FrameRequest) -> Result<Vec<u8>> {
        let clip = self.clip(id).await?;
        let take = async {
            let (footage, lut) = match reachable(clip.location()) {
                Ok(()) => (self.footage(&clip, clip.location().path()).await?, clip.lut.as_ref()),
                Err(away) => self.proxy_footage(&clip).await.ok_or(away)?,
            };
            footage.picture(&self.engine, request, self.lut(lut).await?.as_ref()).await
        };
        take.await.map_err(|error| error.at(&clip.location().path()))
    }

    /// A proxy that can show a clip as it now looks, and the LUT that is still to be applied.
    pub(crate) async fn proxy_footage<'a>(
        &self,
        clip: &'a Clip,
    ) -> Option<(Arc<Footage>, Option<&'a LutLabel>)> {
        let mut proxies = Vec::from_iter(&clip.proxies);
        proxies.sort_by_key(|proxy| proxy.preset.ends_with(BURNT_IN));
        for proxy in proxies {
            let lut = clip.lut.as_ref().filter(|_| proxy.lut.is_none());
            if (proxy.lut.is_none() || proxy.lut == clip.lut.as_ref().map(|lut| lut.id))
                && let Ok(footage) = self.footage(clip, proxy.path.clone()).await
            {
                return Some((footage, lut));
            }
        }
        None
    }

    /// Opens a clip's take or one of its proxies.
    pub(crate) async fn footage(&self, clip: &Clip, path: PathBuf) -> Result<Arc<Footage>> {
        let (engine, key) = (&self.engine, (clip.fingerprint, path));
        if let Some(footage) = self.recent.get(&key) {
            return Ok(footage);
        }
        let (take, metadata) = match (&clip.error, &clip.metadata.video) {
            _ if key.1 != clip.location().path() => engine.open_file(&key.1).await?,
            (Some(reason), None) => return Err(Error::new(ErrorKind::Damaged, reason)),
            _ => (engine.take_at(&engine.drive_of(&key.1), &key.1).await?, clip.metadata.clone()),
        };
        if take.parts().len() != metadata.parts.max(1) {
            return Err(Error::new(
                ErrorKind::Unavailable,
                "its files have changed since it was scanned. Scan it again",
            ));
        }
        let footage = Arc::new(Footage::open(engine, &take, &metadata, Extent::SomeFrames).await?);
        self.recent.insert(key, footage.clone());
        Ok(footage)
    }

    /// A clip's thumbnail as a JPEG, if it has been made.
    pub async fn thumbnail(&self, id: ClipId) -> Option<Vec<u8>> {
        let path = self.thumbnail_path(id);
        spawn_local_io(move || std::fs::read(path).ok()).await
    }

    /// Makes, ahead of all background work, whichever of these clips' thumbnails are still due.
    pub async fn hurry_thumbnails(&self, ids: &[ClipId]) -> Result<()> {
        // A failure that may pass is left for the scan to meet and report.
        self.make_group(ids, 0, Priority::Interactive, &drop).await.map(drop)
    }

    /// Where a clip is now.
    pub async fn path_of(&self, id: ClipId) -> Result<PathBuf> {
        let clip = self.clip(id).await?;
        let path = clip.location().path();
        reachable(clip.location()).map_err(|error| error.at(&path))?;
        Ok(path)
    }

    /// Opens a clip's own file.
    pub async fn original(&self, id: ClipId) -> Result<Original> {
        let (container, path) = (self.clip(id).await?.metadata.container, self.path_of(id).await?);
        if container.is_empty() {
            return Err(
                Error::new(ErrorKind::Damaged, "it is not a video file. Copy it again").at(&path)
            );
        }
        let drive = self.engine.drive_of(&path);
        let open = move || {
            let opened = fingerprint::stamp_of(&path)
                .and_then(|stamp| Ok((stamp.size_bytes, File::open(&path)?)));
            opened.map_err(|error| Error::reading(error).at(&path))
        };
        let (size_bytes, file) = drive.run(open).await??;
        Ok(Original { size_bytes, container, file: Arc::new(Mutex::new(file)), drive })
    }
}
