//! The analyses that a watched source's clips get by themselves.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use rushes_catalog::{Catalog, SourceId};

use super::request::AnalysisRequest;
use crate::error::{Error, Result};
use crate::library::Library;
use crate::sources::{self, with_automatic_work};

impl Library {
    /// Sets whether a source's clips are analysed by themselves while it is watched, and queues those
    /// that are due. Without the models, they wait for a scan after those are installed.
    pub async fn set_analysing(&self, id: SourceId, analyses: bool) -> Result<()> {
        let source = sources::by_id(self, id).await?;
        if analyses && !source.whole {
            let cause = "only single files in it were added";
            return Err(Error::request(cause, "Scan the folder first").at(&source.root));
        }
        self.with_catalog(move |catalog| catalog.set_analysing(id, analyses)).await?;
        queue_automatic_analyses(self, &[source.root]).await
    }
}

/// Queues those that are due after a scan of these paths, or with none, of every source.
pub(crate) async fn queue_automatic_analyses(library: &Library, scanned: &[PathBuf]) -> Result<()> {
    let (all, request) =
        (library.with_catalog(Catalog::sources).await?, AnalysisRequest::default());
    for (source, _) in with_automatic_work(&all, scanned, |it| it.analyses) {
        let Ok(models) = request.models(library).await else { break };
        // Should another build hash otherwise, it only looks at each clip once more.
        let round = BuildHasherDefault::<DefaultHasher>::new().hash_one(&models).cast_signed();
        let (source, webhook) = (source.clone(), library.settings().webhook_url());
        let add = move |catalog: &Catalog| {
            let batch = request.into_batch();
            catalog.queue_due_analyses(&source, (&models, round), &batch, webhook.as_deref())
        };
        library.change_jobs(add).await?;
    }
    Ok(())
}
