//! What can be asked of a verification, and how the queue keeps that.

use std::path::PathBuf;

use rushes_catalog::checks::Round;
use rushes_catalog::jobs::{Added, BatchRequest, JobKind};
use rushes_catalog::{Catalog, Status};
use serde::{Deserialize, Serialize};

use crate::checks::ChecksumKind;
use crate::error::{Error, Result};
use crate::jobs::options_of;
use crate::library::{FoundClip, Library};
use crate::sources::real_path;

const CLIPS_AT_ONCE: usize = 1024;

/// What to verify.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// Folders, files and manifests. With neither these nor clips, every source that is there.
    pub paths: Vec<PathBuf>,
    /// Clips, in place of paths: the copy of each that was found or, if none was named, all that are there.
    pub clips: Option<Vec<FoundClip>>,
    /// Adds a generation with this checksum to the ASC MHL history of each folder, or starts one.
    pub manifest: Option<ChecksumKind>,
    /// Takes what is changed, missing or disputed as it is, so that it is no longer reported.
    pub accept: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct VerifyOptions {
    pub(super) manifest: Option<ChecksumKind>,
    pub(super) accept: bool,
    /// What this round or a later one has read need not be read again.
    pub(super) first_round: Round,
}

async fn paths_of(library: &Library, found: &[FoundClip]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for some in found.chunks(CLIPS_AT_ONCE) {
        let mut named = some.iter();
        for clip in library.found_clips(some).await? {
            let is_named =
                named.find(|it| it.id == clip.id).is_some_and(|it| it.copy.source.is_some());
            let copies = clip.locations.iter().take(if is_named { 1 } else { usize::MAX });
            paths.extend(
                copies
                    .filter(|it| it.source.online && it.status != Status::Offline)
                    .map(|it| it.path()),
            );
            let lost = clip.lost_copies.iter().filter(|it| it.source.online && !is_named);
            paths.extend(lost.map(|it| it.source.root.join(&it.relative_path)));
        }
    }
    match paths.is_empty() {
        true => Err(Error::request(
            "no copy of those clips is on a drive that is here",
            "Connect one, or choose other clips",
        )),
        false => Ok(paths),
    }
}

/// Adds one job, which carries on from any like it that has not ended. With an owner, it is kept for
/// that process.
pub(crate) async fn queue_verify(
    library: &Library,
    request: VerifyRequest,
    owner: Option<String>,
) -> Result<Added> {
    let VerifyRequest { paths, clips, manifest, accept } = request;
    let mut inputs = Vec::new();
    match clips {
        Some(_) if manifest.is_some() => {
            return Err(Error::request("a manifest is of a whole folder", "Name folders"));
        }
        Some(clips) => inputs = paths_of(library, &clips).await?,
        None => {
            for path in paths {
                inputs.push(real_path(library, &path).await?);
            }
        }
    }
    inputs.sort();
    inputs.dedup();
    let webhook = library.settings().webhook_url();
    let add = move |catalog: &Catalog| {
        let unfinished = catalog.unfinished_jobs(JobKind::Verify)?;
        let alike = unfinished
            .iter()
            .filter(|it| it.request.inputs == inputs)
            .filter_map(|it| options_of(&it.request).ok());
        let earlier = alike
            .into_iter()
            .find(|it: &VerifyOptions| (it.manifest, it.accept) == (manifest, accept));
        let first_round = earlier.map_or_else(|| catalog.new_round(), |it| Ok(it.first_round))?;
        let options = serde_json::json!(VerifyOptions { manifest, accept, first_round });
        let mut batch = BatchRequest::new(JobKind::Verify, options.to_string());
        batch.inputs = inputs;
        catalog.queue_media_job(&batch, webhook.as_deref(), owner.as_deref())
    };
    library.change_jobs(add).await
}
