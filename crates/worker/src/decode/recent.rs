//! Footage that stays open between frames.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rushes_media::Content;
use rushes_runtime::lock;
use tokio::time::Instant;

use super::footage::Footage;

/// An open file would keep its drive from being ejected, so none stays open for long.
const OPEN_FOR: Duration = Duration::from_secs(5);
const MOST_OPEN: usize = 4;

/// The clips viewed last, so that scrubbing does not read an index for every frame.
#[derive(Clone, Default)]
pub struct RecentFootage(Arc<Mutex<Vec<Viewed>>>);

struct Viewed {
    key: (Content, PathBuf),
    footage: Arc<Footage>,
    at: Instant,
}

impl RecentFootage {
    /// A clip's footage at a path, if it is still open.
    pub fn get(&self, key: &(Content, PathBuf)) -> Option<Arc<Footage>> {
        let mut recent = lock(&self.0);
        let viewed = recent.iter_mut().find(|viewed| viewed.key == *key)?;
        viewed.at = Instant::now();
        Some(viewed.footage.clone())
    }

    /// Keeps footage open for a few seconds more.
    pub fn insert(&self, key: (Content, PathBuf), footage: Arc<Footage>) {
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
