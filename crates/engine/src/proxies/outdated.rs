//! Proxies that were made before a correction, or before one was taken back, and dailies whose
//! sound has since moved.

use rushes_catalog::{Clip, Proxy};

use super::layout::spec_for;
use super::request::{Editor, ProxyRequest};
use crate::library::{MediaFile, restore_timecode};
use crate::sound_choice::SoundChoice;

/// Whether its reel, timecode, date or synced sound is not one that a proxy of the clip would be
/// given now. Its pictures still serve.
pub(crate) fn is_outdated(clip: &Clip, proxy: &Proxy) -> bool {
    has_other_labels(clip, proxy) || has_other_sound(clip, proxy)
}

fn has_other_sound(clip: &Clip, proxy: &Proxy) -> bool {
    let Some(own) = proxy.file.as_ref().and_then(|it| it.mark.daily.as_ref()) else { return false };
    [SoundChoice::Mix, SoundChoice::Tracks].into_iter().all(|sound| {
        let request = ProxyRequest { sound, ..ProxyRequest::default() };
        spec_for(clip, &MediaFile::whole(clip, None), &request).mark().daily.as_ref() != Some(own)
    })
}

fn has_other_labels(clip: &Clip, proxy: &Proxy) -> bool {
    let labels = proxy.file.as_ref().and_then(|file| file.mark.labels.as_ref());
    // A proxy does not say which editor it was made for.
    let suits = |editor| {
        let mut clip = clip.clone();
        restore_timecode(&mut clip, editor);
        let mut files =
            MediaFile::chapters(&clip, editor).into_iter().chain([MediaFile::whole(&clip, editor)]);
        let file = files.find(|file| file.chapter == proxy.chapter());
        file.is_some_and(|it| {
            spec_for(&clip, &it, &ProxyRequest::default()).mark().labels.as_ref() == labels
        })
    };
    (clip.is_corrected() || labels.is_some()) && !suits(None) && !suits(Some(Editor::Fcp))
}
