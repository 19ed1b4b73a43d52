//! Searches that have been given a name.

use crate::connection::Catalog;
use crate::error::Result;
use crate::text::fold;

/// A query and its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedSearch {
    /// What it is called.
    pub name: String,
    /// As it was typed.
    pub query: String,
}

impl Catalog {
    /// Every saved search, by name.
    pub fn saved_searches(&self) -> Result<Vec<SavedSearch>> {
        self.read(|sql| {
            let mut select =
                sql.prepare_cached("SELECT name, query FROM searches ORDER BY name_key")?;
            let rows = select
                .query_map((), |row| Ok(SavedSearch { name: row.get(0)?, query: row.get(1)? }))?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// Saves a search in place of any of that name or, with no query, deletes it. Returns whether
    /// anything was saved or deleted.
    pub fn save_search(&self, name: &str, query: Option<&str>) -> Result<bool> {
        self.save(|write| {
            let rows = match query {
                Some(query) => write
                    .sql
                    .execute("REPLACE INTO searches VALUES (?, ?, ?)", (fold(name), name, query)),
                None => write.sql.execute("DELETE FROM searches WHERE name_key = ?", [fold(name)]),
            };
            Ok(rows? > 0)
        })
    }
}
