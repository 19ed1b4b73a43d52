//! What a proxy says that its clip's header does not.

use rushes_catalog::{Clip, ClipLabels};

/// Proxies on users' disks carry a digest of these, so their wording never changes.
pub(super) fn corrected_labels(clip: &Clip) -> Vec<String> {
    let [now, own] = [&clip.metadata, clip.header()].map(ClipLabels::from);
    let label = |what, now: Option<String>, own| {
        now.as_ref().filter(|_| now != own).map(|value| format!("{what} {value}"))
    };
    let labels = [
        label("reel", now.reel, own.reel),
        label("timecode", now.timecode, own.timecode),
        label("date", now.created, own.created),
    ];
    labels.into_iter().flatten().collect()
}
