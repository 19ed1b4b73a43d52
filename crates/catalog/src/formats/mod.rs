//! The schema, as the steps from each format version to the next.

/// Each brings a catalog from the format of its index to the next. Released ones never change.
pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
    include_str!("4.sql"),
    include_str!("5.sql"),
    include_str!("6.sql"),
    include_str!("7.sql"),
    include_str!("8.sql"),
    include_str!("9.sql"),
    include_str!("10.sql"),
    include_str!("11.sql"),
    include_str!("12.sql"),
];

/// The format that this release writes, kept in `PRAGMA user_version`.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

/// What they all add up to. A new catalog is made from this, as the steps take ten times as long.
pub(crate) const CURRENT: &str = include_str!("current.sql");

#[cfg(test)]
mod tests {
    use rusqlite::Connection;
    use rusqlite::types::Value;

    use super::*;

    /// Every table, index and trigger, and every row, as SQL without its comments and layout.
    fn contents(scripts: &[&str]) -> Vec<String> {
        let sql = Connection::open_in_memory().unwrap();
        scripts.iter().for_each(|script| sql.execute_batch(script).unwrap());
        let select = "SELECT type, name, coalesce(sql, '') FROM sqlite_schema ORDER BY name";
        let (mut select, mut contents) = (sql.prepare(select).unwrap(), Vec::new());
        for row in select.query_map((), |row| row.try_into()).unwrap() {
            let (kind, name, text): (String, String, String) = row.unwrap();
            let code = text.lines().map(|line| line.split("--").next().unwrap());
            contents.push(code.flat_map(str::split_whitespace).collect());
            // A sequence that stands at 0 is the same as none.
            let wanted = if name == "sqlite_sequence" { "seq > 0" } else { "1" };
            if kind == "table" {
                let mut rows =
                    sql.prepare(&format!("SELECT * FROM {name} WHERE {wanted}")).unwrap();
                let columns = rows.column_count();
                let values = |row: &rusqlite::Row<'_>| (0..columns).map(|at| row.get(at)).collect();
                let rows = rows.query_map((), values).unwrap();
                contents.extend(rows.map(|row: Result<Vec<Value>, _>| format!("{name} {row:?}")));
            }
        }
        contents
    }

    #[test]
    fn a_new_catalog_is_what_the_steps_make() {
        let (new, upgraded) = (contents(&[CURRENT]), contents(MIGRATIONS));
        new.iter().zip(&upgraded).for_each(|(new, upgraded)| assert_eq!(new, upgraded));
        assert_eq!(new.len(), upgraded.len());
    }
}
