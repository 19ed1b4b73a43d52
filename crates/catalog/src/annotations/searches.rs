//! Searches that have been given a name.

use rusqlite::Connection;

use crate::connection::Catalog;
use crate::error::Result;
use crate::text::{find_named, fold};

/// A query and its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedSearch {
    /// What it is called.
    pub name: String,
    /// As it was typed.
    pub query: String,
}

fn all(sql: &Connection) -> Result<Vec<SavedSearch>> {
    let mut select = sql.prepare_cached("SELECT name, query FROM searches ORDER BY name")?;
    let rows =
        select.query_map((), |row| Ok(SavedSearch { name: row.get(0)?, query: row.get(1)? }))?;
    let mut searches: Vec<_> = rows.collect::<Result<_, _>>()?;
    searches.sort_by_cached_key(|search| fold(&search.name));
    Ok(searches)
}

/// The name as the search that has it spells it.
fn stored_name(sql: &Connection, name: &str) -> Result<Option<String>> {
    Ok(find_named(all(sql)?, name, |search| &search.name).map(|search| search.name))
}

fn insert(sql: &Connection, name: &str, query: &str) -> Result<bool> {
    Ok(sql.execute("INSERT INTO searches VALUES (?, ?)", (name, query))? > 0)
}

impl Catalog {
    /// Every saved search, by name.
    pub fn saved_searches(&self) -> Result<Vec<SavedSearch>> {
        self.read(all)
    }

    /// Saves a search in place of any of that name or, with no query, deletes it. Returns whether
    /// anything was saved or deleted.
    pub fn save_search(&self, name: &str, query: Option<&str>) -> Result<bool> {
        self.save(|write| {
            let old = stored_name(write.sql, name)?;
            let deleted = write.sql.execute("DELETE FROM searches WHERE name = ?", [old])?;
            query.map_or(Ok(deleted > 0), |query| insert(write.sql, name, query))
        })
    }

    /// Saves a search, unless one has that name. Returns whether it did.
    pub fn add_search(&self, name: &str, query: &str) -> Result<bool> {
        self.save(|write| {
            Ok(stored_name(write.sql, name)?.is_none() && insert(write.sql, name, query)?)
        })
    }

    /// Renames a search, unless another has the new name. Returns whether it did.
    pub fn rename_search(&self, name: &str, to: &str) -> Result<bool> {
        self.save(|write| {
            let (old, holder) = (stored_name(write.sql, name)?, stored_name(write.sql, to)?);
            let rename = "UPDATE searches SET name = ? WHERE name = ?";
            Ok((holder.is_none() || holder == old) && write.sql.execute(rename, (to, old))? > 0)
        })
    }
}
