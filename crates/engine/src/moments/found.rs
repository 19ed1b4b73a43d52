//! Running a search for moments, and describing what it finds.

use std::collections::{HashMap, HashSet};

use rushes_catalog::{Moment, MomentPage, MomentSearch, Query, Sort};
use serde::Serialize;

use crate::cuts::Cut;
use crate::error::Result;
use crate::files::ClipInfo;
use crate::library::Library;

/// A moment, and where its clip lies.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FoundMoment {
    /// What was found.
    #[serde(flatten)]
    pub moment: Moment,
    /// That of the copy that the search means.
    pub path: String,
    /// That of its clip. The path of one that is `missing` may by now be another file's.
    pub status: &'static str,
}

/// Some of the moments that a search finds.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FoundMoments {
    /// How many there are in all.
    pub total: usize,
    /// What is said, by clip and time, and then what is seen, the best first.
    pub moments: Vec<FoundMoment>,
    /// Their clips, each once.
    pub clips: Vec<ClipInfo>,
    /// What was not searched, why, and what to do about it.
    pub notice: Option<String>,
    /// Whether that is all that was asked for.
    #[serde(skip)]
    pub has_failed: bool,
}

/// Runs a search among the clips that match `filter`.
pub(super) async fn run(
    library: &Library,
    mut search: MomentSearch,
    filter: Query,
    (offset, limit): (usize, usize),
) -> Result<FoundMoments> {
    if search.phrases.is_empty() && search.probes.is_empty() {
        return Ok(FoundMoments::default());
    }
    if !filter.is_empty() {
        let mut clips = library.search(filter.clone(), Sort::default(), 0, usize::MAX).await?.ids;
        clips.sort_unstable();
        search.clips = Some(clips);
    }
    let MomentPage { total, moments, .. } = library
        .with_moments(move |index, catalog| index.search(catalog, &search, offset, limit))
        .await?;
    let mut seen = HashSet::new();
    let ids = Vec::from_iter(moments.iter().map(|it| it.id).filter(|&id| seen.insert(id)));
    let clips = library.describe_found(&ids, &filter).await?;
    let by_id = HashMap::<_, _>::from_iter(clips.iter().filter_map(|it| Some((it.id?, it))));
    let with_path = |moment: Moment| {
        let ClipInfo { path, status, .. } = by_id.get(&moment.id)?;
        Some(FoundMoment { moment, path: path.clone(), status })
    };
    let moments = moments.into_iter().filter_map(with_path).collect();
    Ok(FoundMoments { total, moments, clips, ..FoundMoments::default() })
}

impl Library {
    /// Moments as cuts, each of the copy that `filter` names.
    pub async fn cuts_of_moments(
        &self,
        moments: &[FoundMoment],
        filter: &Query,
    ) -> Result<Vec<Cut>> {
        let clips =
            self.found_by(filter, &Vec::from_iter(moments.iter().map(|it| it.moment.id))).await?;
        Ok(Vec::from_iter(clips.into_iter().zip(moments).map(
            |(clip, FoundMoment { moment, .. })| Cut {
                clip,
                first_frame: moment.first_frame,
                last_frame: Some(moment.last_frame),
                text: moment.text.clone().unwrap_or_default(),
            },
        )))
    }
}
