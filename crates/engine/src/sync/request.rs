//! What can be asked of a sync, and how the queue keeps that.

use std::str::FromStr;

use rushes_catalog::Catalog;
use rushes_catalog::jobs::{Added, BatchRequest, JobKind};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::library::{FoundClip, Library, StoredClip};

/// They are all in memory, as any picture may go with any sound.
pub(super) const MOST_CLIPS: usize = 50_000;

/// The one way in which to pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SyncBy {
    /// Nothing is listened to, so no drive need be there.
    Timecode,
    /// Timecodes and dates are ignored.
    Waveform,
}

impl FromStr for SyncBy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match &*name.to_ascii_lowercase() {
            "timecode" => Ok(Self::Timecode),
            "waveform" => Ok(Self::Waveform),
            _ => Err("the ways are timecode and waveform"),
        }
    }
}

/// How to pair pictures with sound.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SyncRequest {
    /// Without one, by timecode, checked by waveform, and otherwise by waveform.
    pub by: Option<SyncBy>,
    /// Sets aside what earlier syncs have confirmed, and what people have paired, slipped or parted.
    pub force: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) request: SyncRequest,
    pub(super) clips: Vec<StoredClip>,
}

/// Adds one job, in place of any that does the same. With an owner, it is kept for that process.
pub(crate) async fn queue_sync(
    library: &Library,
    clips: &[FoundClip],
    request: SyncRequest,
    owner: Option<String>,
) -> Result<Added> {
    if clips.len() > MOST_CLIPS {
        let cause = format!("that is {} clips, and one sync holds {MOST_CLIPS}", clips.len());
        return Err(Error::request(cause, "Choose a day or a folder"));
    }
    let order = Order { request, clips: clips.iter().map(Into::into).collect() };
    let batch = BatchRequest::new(JobKind::Sync, serde_json::json!(order).to_string());
    let webhook = library.settings().webhook_url();
    let add = move |it: &Catalog| it.queue_media_job(&batch, webhook.as_deref(), owner.as_deref());
    library.change_jobs(add).await
}
