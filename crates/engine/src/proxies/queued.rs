//! What the queue already holds that bears on a new batch.

use std::collections::HashSet;

use rushes_catalog::{Catalog, Clip, ClipId, NamedCopy, SourceId};

use super::request::ProxyRequest;
use crate::error::Result;
use crate::library::Library;

pub(super) const HAS_RIVAL: &str = "the queue has another kind of proxy of it for the same name, and the later replaces the earlier";

/// The clips that have unfinished jobs.
#[derive(Default)]
pub(crate) struct QueuedClips {
    /// Jobs of the same request, each with the source that it names.
    alike: HashSet<(ClipId, Option<SourceId>)>,
    /// Jobs of other requests that write at the same paths.
    pub(super) rivals: HashSet<ClipId>,
}

impl QueuedClips {
    pub(crate) async fn for_request(library: &Library, request: &ProxyRequest) -> Result<Self> {
        let (mut batch, request) = (request.clone().into_batch(library).await?, request.clone());
        let read = move |catalog: &Catalog| {
            let (alike, mut rivals) = (catalog.queued_clips(&batch)?, HashSet::new());
            for options in catalog.other_queued_options(&batch)? {
                batch.options = options;
                if ProxyRequest::of_batch(&batch).is_ok_and(|it| share_paths(&it, &request)) {
                    rivals.extend(catalog.queued_clips(&batch)?.into_iter().map(|(clip, _)| clip));
                }
            }
            Ok(Self { alike, rivals })
        };
        library.with_catalog(read).await
    }

    /// Whether the same job is there, for the named copy or for any.
    pub(super) fn has(&self, clip: &Clip, named: &NamedCopy) -> bool {
        let sources = clip.locations.iter().map(|copy| copy.source.id);
        let meant = sources.filter(|&source| named.source.is_none_or(|named| named == source));
        meant.map(Some).chain([named.source, None]).any(|it| self.alike.contains(&(clip.id, it)))
    }
}

/// For two requests with one `out`.
fn share_paths(a: &ProxyRequest, b: &ProxyRequest) -> bool {
    let place = |it: &ProxyRequest| {
        let is_in_library = !it.beside && it.out.is_none();
        (it.beside, it.subfolder(), is_in_library.then_some(it.preset))
    };
    place(a) == place(b)
}
