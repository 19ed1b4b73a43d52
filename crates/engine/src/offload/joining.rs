//! An offload's copies join the library, with the checksums that they have been proven by.

use rushes_catalog::checks::CheckedFile;
use rushes_catalog::{Catalog, Verdict};
use rushes_worker::offload::Offloaded;

use super::order::Order;
use super::verdict::is_verified;
use crate::analysis::{AnalysisRequest, queue_analyses};
use crate::checks::{CheckedTakes, SourceMap, is_kept};
use crate::error::{Notify, Result};
use crate::ingest::{ScanRequest, scan_as_job};
use crate::jobs::ActiveJob;
use crate::library::{FoundClip, Library};

const FILES_AT_ONCE: usize = 2048;

/// Gives the clips of the first copy that is whole. A scan reads only their headers.
pub(super) async fn join_library(
    job: &ActiveJob,
    order: &Order,
    offloaded: &Offloaded,
    notify: Notify<'_>,
) -> Result<Vec<FoundClip>> {
    let copies = order.copies.iter().zip(&offloaded.copies);
    let mut usable =
        Vec::from_iter(copies.filter(|(_, it)| {
            it.problems.fatal.is_none() && it.verified.iter().any(Option::is_some)
        }));
    usable.sort_by_key(|(_, copy)| !is_verified(copy));
    let paths = Vec::from_iter(usable.iter().map(|(spot, _)| spot.folder.clone()));
    let Some(first) = paths.first().cloned() else { return Ok(Vec::new()) };
    let mut request = ScanRequest { paths, skip_thumbnails: true, ..ScanRequest::default() };
    scan_as_job(job, &request, notify).await?;

    let (library, sources) = (&job.library, SourceMap::of(&job.library).await?);
    let round = library.with_catalog(Catalog::new_round).await?;
    for (spot, copy) in usable {
        let kept = offloaded.tree.files().filter(|(_, it)| is_kept(&it.path) && !it.is_exempt);
        let mut checks = kept.filter_map(|(number, entry)| {
            let (verified, (source, path)) =
                (copy.verified[number]?, sources.key(&spot.folder.join(&entry.path))?);
            let (stamp, digests) = (verified.stamp, offloaded.digests[number].as_ref()?);
            // A true copy of a damaged file is damaged too.
            let damage =
                entry.recorded.as_ref().filter(|it| !it.matches(stamp.size_bytes, digests));
            let (verdict, xxh64) = match damage {
                Some(recorded) => {
                    (Verdict::Changed, recorded.digest().and_then(|it| it.as_xxh64()))
                }
                None => (Verdict::Verified, Some(verified.xxh64)),
            };
            let mut file = CheckedFile::new(verdict, stamp.brief(), stamp.changed_ns, xxh64, round);
            file.is_proven = true;
            Some((source, path, Some(file)))
        });
        while let some = Vec::from_iter(checks.by_ref().take(FILES_AT_ONCE))
            && !some.is_empty()
        {
            library.with_catalog(move |catalog| catalog.record_checks(round, &some)).await?;
        }
        for (source, under) in sources.parts_of(&spot.folder, true) {
            CheckedTakes::default().check(library, source, under).await?;
        }
    }
    (request.paths, request.skip_thumbnails) = (vec![first], order.request.skip_thumbnails);
    scan_as_job(job, &request, notify).await
}

/// Queues the proxies and analyses that were asked for.
pub(super) async fn queue_further_work(
    library: &Library,
    order: &Order,
    clips: &[FoundClip],
) -> Result<()> {
    if let Some(request) = order.request.proxies.clone() {
        let (batch, webhook) =
            (request.into_batch(library).await?, library.settings().webhook_url());
        let clips = Vec::from_iter(clips.iter().map(|clip| (clip.id, clip.copy.clone())));
        library
            .change_jobs(move |it| it.queue_clip_jobs(&batch, webhook.as_deref(), None, clips))
            .await?;
    }
    if order.request.analyse {
        queue_analyses(library, clips, AnalysisRequest::default(), None).await?;
    }
    Ok(())
}
