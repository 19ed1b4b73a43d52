//! What a person should know of clips' labels before those go to an editor.

use rushes_catalog::Clip;
use rushes_interchange::Format;

use crate::error::{Error, Result};
use crate::files::suggested_reel;
use crate::library::{FoundClip, Library};
use crate::proxies::is_outdated;

const CLIPS_AT_ONCE: usize = 1024;

impl Library {
    /// Warns of clips whose proxies are from before a correction, and of those whose names have the
    /// reels that they lack. With a format, only of the reels that an export in that needs, as an
    /// export speaks of proxies itself.
    pub async fn correction_advice(
        &self,
        found: &[FoundClip],
        format: Option<Format>,
    ) -> Result<Vec<Error>> {
        let links_by_reel = matches!(format, None | Some(Format::Edl | Format::Ale));
        let (mut reels, mut outdated) = (Vec::new(), 0);
        for some in found.chunks(CLIPS_AT_ONCE) {
            // A recorder's `A101_001.WAV` only looks like a camera's name, and sound has no proxies.
            for clip in self.found_clips(some).await?.into_iter().filter(|it| !it.is_sound_file()) {
                reels.extend(suggested_reel(&clip).filter(|_| links_by_reel));
                outdated += usize::from(format.is_none() && has_outdated_proxy(&clip));
            }
        }
        let of_reels = reels.first().map(|example| {
            let cause = format!(
                "the reel of {} of the clips is only in the name, as {example} is",
                reels.len()
            );
            Error::request(cause, "Correct them with the reel from the name")
                .with_flag("--reel-from name, of `rushes correct`")
        });
        let of_proxies = (outdated > 0).then(|| {
            let cause = format!(
                "the proxies of {outdated} of the clips have an earlier reel, timecode or date, and may not link"
            );
            Error::request(cause, "Make them again")
        });
        Ok(of_reels.into_iter().chain(of_proxies).collect())
    }
}

fn has_outdated_proxy(clip: &Clip) -> bool {
    clip.proxies.iter().chain(&clip.chapter_proxies).any(|proxy| is_outdated(clip, proxy))
}
