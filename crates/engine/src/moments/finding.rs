//! Finding moments by words.

use rushes_catalog::{AnalysisKind, MomentSearch, Sought};

use super::found::{FoundMoments, run};
use crate::error::{Error, Result};
use crate::library::Library;

/// As long as a query may be.
const MAX_TEXT_BYTES: usize = 8192;

/// That some clips' pictures are not searched, if that is so.
pub(super) fn outdated_notice(clips: usize) -> Option<String> {
    let clips = match clips {
        0 => return None,
        1 => "1 clip".into(),
        _ => format!("{clips} clips"),
    };
    Some(format!(
        "the pictures of {clips} were not searched, as another model analysed them. Analyse them again"
    ))
}

impl Library {
    /// The moments that are sought, from `offset` on, and at most `limit` of them. Offline clips are
    /// searched too. If pictures cannot be, speech still is, and the notice says why.
    pub async fn find_moments(
        &self,
        Sought { phrases, descriptions, filter, .. }: Sought,
        only: Option<AnalysisKind>,
        offset: usize,
        limit: usize,
    ) -> Result<FoundMoments> {
        if phrases.iter().any(|it| it.text.len() > MAX_TEXT_BYTES) {
            return Err(Error::request("the text is too long", "Search for a few words"));
        }
        let (mut search, mut notice, mut has_failed) = (MomentSearch::default(), None, false);
        if only != Some(AnalysisKind::Pictures) {
            search.phrases = phrases;
        }
        // Whoever has only ever read subtitles or speech need not hear of a model at every search.
        if only != Some(AnalysisKind::Speech)
            && !descriptions.is_empty()
            && (search.phrases.is_empty() || self.with_catalog(|it| it.has_seen_with(None)).await?)
        {
            match Box::pin(self.probes(&descriptions)).await {
                Ok((probes, counts)) => {
                    (search.probes, notice) = (probes, outdated_notice(counts.outdated_clips))
                }
                Err(error) => {
                    notice = Some(format!("pictures were not searched: {error}"));
                    has_failed = search.phrases.is_empty();
                }
            }
        }
        Ok(FoundMoments { notice, has_failed, ..run(self, search, filter, (offset, limit)).await? })
    }
}
