//! What every search for things said or seen shares: the index of moments, and descriptions as vectors.

use std::collections::HashMap;

use rushes_catalog::{Catalog, MomentIndex, PictureCounts, Probe, Query};
use rushes_worker::ErrorKind;
use rushes_worker::models::{ModelKind, least_score};

use super::Library;
use crate::error::{Error, Result};

impl Library {
    pub(crate) async fn with_moments<T: Send + 'static>(
        &self,
        work: impl FnOnce(&MomentIndex, &Catalog) -> Result<T, rushes_catalog::Error> + Send + 'static,
    ) -> Result<T> {
        let index = self.moment_index.clone();
        self.with_catalog(move |catalog| work(&index, catalog)).await
    }

    /// A query that knows which clips pass its terms about what is said or seen.
    pub(crate) async fn answered(&self, mut query: Query) -> Result<Query> {
        if !query.asks_for_content() {
            return Ok(query);
        }
        let descriptions = Vec::from_iter(query.descriptions().map(String::from));
        let probes = match descriptions.is_empty() {
            true => HashMap::new(),
            false => {
                let (probes, _) = Box::pin(self.probes(&descriptions)).await?;
                descriptions.into_iter().zip(probes).collect()
            }
        };
        self.with_moments(move |index, catalog| {
            index.answer(catalog, &mut query, &probes).map(|()| query)
        })
        .await
    }

    /// The picture model that is installed.
    pub(crate) async fn picture_model(&self) -> Result<String> {
        self.worker().models().id(ModelKind::Pictures).await.map_err(|mut error| {
            // Nothing is amiss with a machine that has no models.
            error.kind = ErrorKind::Unavailable;
            Error::from(error)
        })
    }

    pub(crate) async fn count_pictures(&self, model: &str) -> Result<PictureCounts> {
        let model = model.to_owned();
        self.with_moments(move |index, catalog| index.count_pictures(catalog, &model)).await
    }

    /// One for each description or, if there is nothing to compare them with, none.
    pub(crate) async fn probes(
        &self,
        descriptions: &[String],
    ) -> Result<(Vec<Probe>, PictureCounts)> {
        let model = self.picture_model().await?;
        let encode = async {
            let (own, mut vectors) = (model.clone(), Vec::new());
            if self.with_catalog(move |catalog| catalog.has_seen_with(Some(&own))).await? {
                for description in descriptions {
                    vectors.push(self.worker().warm_models().encode_text(description).await?);
                }
            }
            Ok(vectors)
        };
        // The first time, each takes a while.
        let (vectors, counts) = tokio::try_join!(encode, self.count_pictures(&model))?;
        let least_score = least_score(counts.vectors);
        let probe = |vector| Probe { model: model.clone(), vector, least_score };
        Ok((vectors.into_iter().map(probe).collect(), counts))
    }
}
