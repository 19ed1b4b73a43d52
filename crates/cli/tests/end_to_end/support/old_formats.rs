//! Catalogs of earlier formats, filled from one of today's.

use std::path::Path;

use rusqlite::Connection;

/// Copies the rows of `tables` from the catalog at `new`, in the columns that both formats have.
pub(crate) fn copy_tables(old: &Connection, new: &Path, tables: &[&str]) {
    old.execute("ATTACH ? AS new", [new.to_str()]).unwrap();
    for table in tables {
        let names = "SELECT group_concat(name) FROM pragma_table_info(?1, 'main')
                     WHERE name IN (SELECT name FROM pragma_table_info(?1, 'new'))";
        let names: String = old.query_row(names, [table], |row| row.get(0)).unwrap();
        let copy = format!("INSERT INTO {table} ({names}) SELECT {names} FROM new.{table}");
        old.execute(&copy, ()).unwrap();
    }
    old.execute("DETACH new", ()).unwrap();
}
