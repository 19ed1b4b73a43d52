//! Sources that are verified every so many months.

use std::num::NonZero;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use rushes_catalog::{Catalog, Source, SourceId};

use super::request::{VerifyRequest, queue_verify};
use crate::error::{Error, Result};
use crate::library::Library;
use crate::sources;

const MOST_MONTHS: u16 = 120;

impl Library {
    /// Sets how often a source is verified by itself: by the app, or when the queue is run.
    pub async fn set_verifying(
        &self,
        id: SourceId,
        every_months: Option<NonZero<u16>>,
    ) -> Result<()> {
        let (source, months) = (sources::by_id(self, id).await?, every_months.map(NonZero::get));
        if months > Some(MOST_MONTHS) {
            return Err(Error::request(
                "that is too many months",
                format!("Give at most {MOST_MONTHS}"),
            ));
        } else if months.is_some() && !source.whole {
            return Err(Error::request(
                "only single files in it were added",
                "Scan the folder first",
            )
            .at(&source.root));
        }
        self.with_catalog(move |catalog| catalog.set_verifying(id, months)).await
    }
}

fn is_due(source: &Source) -> bool {
    let next = |months, last_s| {
        let last = Timestamp::from_second(last_s).ok()?.to_zoned_datetime(TimeZone::UTC);
        Some(last.checked_add(Span::new().try_months(months).ok()?).ok()?.timestamp())
    };
    let is_due =
        |months| source.verified_at_s.and_then(|it| next(months, it)) <= Some(Timestamp::now());
    source.online && source.verify_every_months.is_some_and(is_due)
}

/// One whose drive is away is queued when that is back.
pub(crate) async fn queue_due_verifications(library: &Library) -> Result<()> {
    for Source { id, root, .. } in
        library.with_catalog(Catalog::sources).await?.into_iter().filter(is_due)
    {
        queue_verify(
            library,
            VerifyRequest { paths: vec![root], ..VerifyRequest::default() },
            None,
        )
        .await?;
        library.with_catalog(move |catalog| catalog.note_verified(id)).await?;
    }
    Ok(())
}
