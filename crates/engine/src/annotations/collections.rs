//! Collections and saved searches.

use std::str::FromStr;

use rushes_catalog::{Catalog, ClipId, Edit, Query, Sort, find_named};
use rushes_worker::ErrorKind;
use serde::{Deserialize, Serialize};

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
    /// Which of the two it is.
    pub kind: CollectionKind,
}

/// Tells apart the two things that can have one name, as clips can be put in a collection of any name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CollectionKind {
    /// A set of clips.
    Collection,
    /// A saved search.
    Search,
}

impl FromStr for CollectionKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "collection" => Ok(Self::Collection),
            "search" => Ok(Self::Search),
            _ => Err("the kinds are collection and search"),
        }
    }
}

impl CollectionKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Collection => "collection",
            Self::Search => "saved search",
        }
    }

    fn find<'a>(self, all: &'a [Collection], name: &str) -> Option<&'a Collection> {
        find_named(all.iter().filter(|it| it.kind == self), name.trim(), |it| &it.name)
    }

    fn unknown(self, name: &str) -> Error {
        let cause = format!("there is no {} {name}", self.noun());
        Error::new(ErrorKind::Unknown, cause, "`rushes collections` lists them")
    }

    fn has_taken(self, name: &str, kind: ErrorKind) -> Error {
        Error::new(kind, format!("a {} is called {name}", self.noun()), "Choose another name")
    }
}

/// What is to be changed must not be guessed.
fn the_one<'a>(
    all: &'a [Collection],
    name: &str,
    kind: Option<CollectionKind>,
) -> Result<&'a Collection> {
    use CollectionKind::{Collection, Search};
    match (kind, Collection.find(all, name), Search.find(all, name)) {
        (Some(kind), ..) => kind.find(all, name).ok_or_else(|| kind.unknown(name)),
        (None, Some(_), Some(_)) => Err(Error::request(
            format!("a collection and a saved search are both called {name}"),
            "Give its kind too: collection or search",
        )),
        (None, set, search) => set.or(search).ok_or_else(|| Collection.unknown(name)),
    }
}

pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    if !(1..=MOST_NAME_CHARS).contains(&name.chars().count()) {
        let cause = format!("a name has 1 to {MOST_NAME_CHARS} characters");
        return Err(Error::request(cause, "Choose another"));
    }
    Ok(name.into())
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
            kind: CollectionKind::Collection,
        });
        let searches = searches.into_iter().map(|it| Collection {
            name: it.name,
            query: it.query,
            clips: None,
            kind: CollectionKind::Search,
        });
        Ok(sets.chain(searches).collect())
    }

    /// The collection or else the saved search of this name, in any letter case.
    pub async fn collection(&self, name: &str) -> Result<Collection> {
        find_named(self.collections().await?, name.trim(), |it| &it.name)
            .ok_or_else(|| CollectionKind::Collection.unknown(name))
    }

    /// Saves a search, in place of any of that name.
    pub async fn save_search(&self, name: &str, query: &str) -> Result<()> {
        let (name, query) = self.checked_search(name, query).await?;
        self.with_catalog(move |catalog| catalog.save_search(&name, Some(&query))).await.map(drop)
    }

    /// Saves a search. It fails with [`ErrorKind::Taken`] if one has that name.
    pub async fn add_search(&self, name: &str, query: &str) -> Result<()> {
        let (name, query) = self.checked_search(name, query).await?;
        let taken = CollectionKind::Search.has_taken(&name, ErrorKind::Taken);
        self.with_catalog(move |it| it.add_search(&name, &query)).await?.then_some(()).ok_or(taken)
    }

    /// Deletes a saved search, or takes every clip out of a collection, which can be undone. It fails
    /// if one of each has that name.
    pub async fn delete_collection(&self, name: &str) -> Result<()> {
        self.delete_collection_of_kind(name, None).await
    }

    /// The same, for only the one of a kind if that is given.
    pub async fn delete_collection_of_kind(
        &self,
        name: &str,
        kind: Option<CollectionKind>,
    ) -> Result<()> {
        let it = the_one(&self.collections().await?, name, kind)?.clone();
        if it.kind == CollectionKind::Search {
            return self.with_catalog(move |all| all.save_search(&it.name, None)).await.map(drop);
        }
        let (clips, mut edit) = (self.clips_in(&it).await?, Edit::default());
        edit.remove_from.push(it.name);
        self.edit(clips, edit).await.map(drop)
    }

    /// Renames a saved search, or a collection as one change that can be undone, and returns it as it
    /// now is. It fails with [`ErrorKind::Taken`] if another of either kind has the new name.
    pub async fn rename_collection(
        &self,
        name: &str,
        kind: Option<CollectionKind>,
        to: &str,
    ) -> Result<Collection> {
        let (to, mut all) = (checked_name(to)?, self.collections().await?);
        let old = the_one(&all, name, kind)?.clone();
        // Its own kind first, so that a name which it shares already can be spelt another way.
        all.sort_by_key(|it| it.kind != old.kind);
        let holder = find_named(&all, &to, |it| &it.name);
        if let Some(other) = holder.filter(|it| (it.kind, &it.name) != (old.kind, &old.name)) {
            return Err(other.kind.has_taken(&other.name, ErrorKind::Taken));
        }
        let (kind, name) = (old.kind, to.clone());
        if kind == CollectionKind::Search {
            if !self.with_catalog(move |it| it.rename_search(&old.name, &to)).await? {
                return Err(kind.has_taken(&name, ErrorKind::Taken));
            }
        } else {
            let (clips, mut edit) = (self.clips_in(&old).await?, Edit::default());
            let description = format!("renaming {} to {to}", old.name);
            (edit.remove_from, edit.add_to) = (vec![old.name], vec![to]);
            edit.fault().map_or(Ok(()), |it| Err(Error::without_remedy(ErrorKind::Request, it)))?;
            let edits =
                move |it: &Catalog| it.edit(&description, clips.iter().map(|&id| (id, &edit)));
            self.with_catalog(edits).await?;
        }
        the_one(&self.collections().await?, &name, Some(kind)).cloned()
    }

    /// Its name and query as they are to be stored.
    async fn checked_search(&self, name: &str, query: &str) -> Result<(String, String)> {
        query.parse::<Query>().map_err(|error| Error::without_remedy(ErrorKind::Request, error))?;
        let name = checked_name(name)?;
        match CollectionKind::Collection.find(&self.collections().await?, &name) {
            Some(it) => Err(it.kind.has_taken(&it.name, ErrorKind::Request)),
            None => Ok((name, query.trim().into())),
        }
    }

    async fn clips_in(&self, collection: &Collection) -> Result<Vec<ClipId>> {
        let query = collection.query.parse().map_err(|_| {
            Error::without_remedy(ErrorKind::Request, "its name is too long to search for")
        })?;
        Ok(self.search(query, Sort::default(), 0, usize::MAX).await?.ids)
    }
}
