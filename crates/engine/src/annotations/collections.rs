//! Collections and saved searches.

use rushes_catalog::{Catalog, Edit, Query, Sort};
use rushes_worker::ErrorKind;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::library::Library;

const MOST_NAME_CHARS: usize = 256;

/// A named set of clips, or a saved search.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Collection {
    /// What it is called.
    pub name: String,
    /// The search that finds its clips.
    pub query: String,
    /// How many it has. A saved search is not counted.
    pub clips: Option<usize>,
}

impl Library {
    /// The collections, then the saved searches, each by name.
    pub async fn collections(&self) -> Result<Vec<Collection>> {
        let (sets, searches) = (
            self.with_index(|it| it.collections()).await?,
            self.with_catalog(Catalog::saved_searches).await?,
        );
        let sets = sets.into_iter().map(|it| Collection {
            query: format!("collection:{}", it.value),
            name: it.label,
            clips: Some(it.count),
        });
        Ok(sets
            .chain(searches.into_iter().map(|it| Collection {
                name: it.name,
                query: it.query,
                clips: None,
            }))
            .collect())
    }

    /// The collection or saved search of this name, in any letter case.
    pub async fn collection(&self, name: &str) -> Result<Collection> {
        let is_it = |it: &Collection| it.name.to_lowercase() == name.trim().to_lowercase();
        self.collections().await?.into_iter().find(is_it).ok_or_else(|| {
            Error::new(
                ErrorKind::Unknown,
                format!("there is no collection {name}"),
                "`rushes collections` lists them",
            )
        })
    }

    /// Saves a search, in place of any of that name.
    pub async fn save_search(&self, name: &str, query: &str) -> Result<()> {
        query.parse::<Query>().map_err(|error| Error::without_remedy(ErrorKind::Request, error))?;
        let (name, query) = (name.trim().to_owned(), query.trim().to_owned());
        if !(1..=MOST_NAME_CHARS).contains(&name.chars().count()) {
            return Err(Error::request(
                format!("a name has 1 to {MOST_NAME_CHARS} characters"),
                "Choose another",
            ));
        }
        if self.collection(&name).await.is_ok_and(|it| it.clips.is_some()) {
            return Err(Error::request(
                format!("a collection is called {name}"),
                "Choose another name",
            ));
        }
        self.with_catalog(move |catalog| catalog.save_search(&name, Some(&query))).await.map(drop)
    }

    /// Deletes a saved search, or takes every clip out of a collection, which can be undone.
    pub async fn delete_collection(&self, name: &str) -> Result<()> {
        let Collection { name, query, clips } = self.collection(name).await?;
        if clips.is_none() {
            return self
                .with_catalog(move |catalog| catalog.save_search(&name, None))
                .await
                .map(drop);
        }
        let query = query.parse().map_err(|_| {
            Error::without_remedy(ErrorKind::Request, "its name is too long to search for")
        })?;
        let mut edit = Edit::default();
        edit.remove_from.push(name);
        self.edit(self.search(query, Sort::default(), 0, usize::MAX).await?.ids, edit)
            .await
            .map(drop)
    }
}
