//! Footage that stays open between frames.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_media::Content;
use rushes_runtime::{Demand, Priority, lock};
use tokio::time::Instant;

use super::footage::{Footage, FrameRequest};
use super::warm::{OPEN_FOR, WarmDecoder};
use crate::error::Result;
use crate::picture::{Lut, Size, StillFormat};
use crate::worker::Worker;

const INDEX_KEPT_FOR: Duration = Duration::from_secs(60);
const MOST_FOOTAGE: usize = 4;
/// One for each of two windows.
const MOST_DECODERS: usize = 2;

/// The clips viewed last, so that a step costs neither reading an index nor starting a decoder.
#[derive(Clone, Default)]
pub struct RecentFootage(Arc<Mutex<Recent>>);

/// In each list, the last to be used is first.
#[derive(Default)]
struct Recent {
    viewed: Vec<Viewed>,
    decoders: Vec<Arc<WarmDecoder>>,
}

struct Viewed {
    key: (Content, PathBuf),
    footage: Arc<Footage>,
    at: Instant,
}

impl Recent {
    fn forget_idle(&mut self) {
        for viewed in self.viewed.iter_mut().filter(|it| it.footage.is_index_awaited()) {
            viewed.at = Instant::now();
        }
        self.viewed.retain(|Viewed { footage, at, .. }| {
            let holds_no_file = !footage.is_raw() && footage.index_so_far().is_whole();
            at.elapsed() < if holds_no_file { INDEX_KEPT_FOR } else { OPEN_FOR }
        });
        self.viewed.truncate(MOST_FOOTAGE);
        self.decoders.retain(|decoder| self.viewed.iter().any(|it| decoder.is_of(&it.footage)));
    }
}

impl RecentFootage {
    /// A clip's footage at a path, if it is still open.
    pub fn get(&self, key: &(Content, PathBuf)) -> Option<Arc<Footage>> {
        let viewed = &mut lock(&self.0).viewed;
        let at = viewed.iter().position(|viewed| viewed.key == *key)?;
        viewed[..=at].rotate_right(1);
        viewed[0].at = Instant::now();
        Some(viewed[0].footage.clone())
    }

    /// Keeps footage open for a while, and returns it. If another request was quicker to open the
    /// same, that is returned instead.
    pub fn insert(&self, key: (Content, PathBuf), footage: Footage) -> Arc<Footage> {
        let mut recent = lock(&self.0);
        if let Some(viewed) = recent.viewed.iter().find(|viewed| viewed.key == key) {
            return viewed.footage.clone();
        }
        if recent.viewed.is_empty() {
            tokio::spawn(self.clone().forget_when_idle());
        }
        let footage = Arc::new(footage);
        recent.viewed.insert(0, Viewed { key, footage: footage.clone(), at: Instant::now() });
        recent.forget_idle();
        footage
    }

    /// As [`Footage::picture`], with a decoder that stays open if a person may be stepping.
    pub async fn picture(
        &self,
        worker: &Worker,
        footage: &Arc<Footage>,
        wanted: FrameRequest,
        lut: Option<&Lut>,
    ) -> Result<(u64, Vec<u8>)> {
        const PRIORITY: Priority = Priority::Interactive;
        if footage.is_raw() || wanted.format != StillFormat::Jpeg || wanted.may_be_near {
            return footage.picture(worker, wanted, lut).await;
        }
        let size = Size::shown(&footage.video, wanted.width)?;
        let frame = footage.find(worker, wanted.index, false, PRIORITY).await?;
        let _core = worker.budget.admit(Demand { cores: 1, bytes: 0 }, PRIORITY).await;
        let decoder = {
            let decoders = &mut lock(&self.0).decoders;
            let decoder = match decoders.iter().position(|it| it.gives(footage, size, lut)) {
                Some(at) => decoders.remove(at),
                None => Arc::new(WarmDecoder::new(worker, footage.clone(), size, lut.cloned())),
            };
            decoders.insert(0, decoder.clone());
            decoders.truncate(MOST_DECODERS);
            decoder
        };
        Ok((frame, decoder.jpeg(frame).await?))
    }

    async fn forget_when_idle(self) {
        loop {
            tokio::time::sleep(OPEN_FOR / 5).await;
            let mut recent = lock(&self.0);
            recent.forget_idle();
            if recent.viewed.is_empty() {
                return;
            }
        }
    }
}
