//! Room for entries between their neighbours.

use rusqlite::Connection;

use crate::error::Result;
use crate::ids::StringOutId;

/// Between neighbours that have just been spread. It is more than a string-out has entries.
const SPACING: i64 = 1 << 24;

/// Positions for some entries between two versions of others, or an end of the string-out.
pub(super) fn between(
    sql: &Connection,
    string_out: StringOutId,
    neighbours: [Option<i64>; 2],
    count: usize,
) -> Result<impl Iterator<Item = i64> + use<>> {
    let mut select =
        sql.prepare_cached("SELECT position FROM string_out_entries WHERE version = ?")?;
    let steps = count as i64 + 1;
    loop {
        let [low, high] = neighbours.map(|version| {
            version.map(|it| select.query_row([it], |row| row.get::<_, i64>(0))).transpose()
        });
        let (low, step) = match (low?, high?) {
            (Some(low), Some(high)) => (low, (high - low) / steps),
            (None, Some(high)) => (high - steps * SPACING, SPACING),
            (low, None) => (low.unwrap_or(0), SPACING),
        };
        if step > 0 {
            return Ok((1..steps).map(move |at| low + at * step));
        }
        spread(sql, string_out)?;
    }
}

/// Every version keeps its order among all the others, so this is no change, and needs no undoing.
fn spread(sql: &Connection, string_out: StringOutId) -> Result<()> {
    const UPDATE: &str = "UPDATE string_out_entries SET position = ranked.rank * ?2
        FROM (SELECT version, dense_rank() OVER (ORDER BY position) AS rank
              FROM string_out_entries WHERE string_out_id = ?1) AS ranked
        WHERE ranked.version = string_out_entries.version";
    Ok(sql.execute(UPDATE, (string_out, SPACING)).map(drop)?)
}
