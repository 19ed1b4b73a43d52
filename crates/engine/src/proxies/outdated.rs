//! Proxies that were made before a correction, or before one was taken back.

use rushes_catalog::{Clip, Proxy};

use super::layout::spec_for;
use super::request::{Editor, ProxyRequest};

/// Whether its reel, timecode or date is not one that a proxy of the clip would be given now.
/// Its pictures still serve.
pub(crate) fn is_outdated(clip: &Clip, proxy: &Proxy) -> bool {
    let labels = proxy.file.as_ref().and_then(|file| file.mark.labels.as_ref());
    // A proxy does not say which editor it was made for.
    let suits = |editor| {
        let request = ProxyRequest { editor, ..ProxyRequest::default() };
        spec_for(clip, &request).mark().labels.as_ref() == labels
    };
    (clip.is_corrected() || labels.is_some())
        && ![None, Some(Editor::Resolve), Some(Editor::Premiere), Some(Editor::Fcp)]
            .into_iter()
            .any(suits)
}
