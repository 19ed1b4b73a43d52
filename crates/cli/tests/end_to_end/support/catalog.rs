//! The library's catalog, read and written behind the back of Rushes.

#![cfg(target_os = "linux")]

use serde_json::Value;

use super::Bench;
use super::processes::PATIENCE;

impl Bench {
    pub(crate) fn catalog(&self) -> rusqlite::Connection {
        let catalog = rusqlite::Connection::open(self.path("library/catalog.sqlite")).unwrap();
        catalog.busy_timeout(PATIENCE).unwrap();
        catalog
    }

    /// What a query of the catalog gives, as an array for each row.
    pub(crate) fn rows(&self, columns: &str, from: &str) -> Value {
        let query = format!("SELECT json_group_array(json_array({columns})) FROM {from}");
        let rows: String = self.catalog().query_row(&query, (), |row| row.get(0)).unwrap();
        serde_json::from_str(&rows).unwrap()
    }
}
