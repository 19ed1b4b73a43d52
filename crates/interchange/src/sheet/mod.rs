//! Finds the table in a CSV, TSV or ALE.

mod columns;
mod matcher;
mod names;
mod row;
mod span;

use csv::StringRecord;

use crate::Refusal;
use columns::{Column, MAX_OTHER_COLUMNS};
pub(crate) use columns::{LOGGING_FIELDS, heading_key, is_reserved};
pub use matcher::{Candidate, Match, Matcher};
pub use row::Row;

/// The largest sheet that is read.
pub const MAX_SHEET_BYTES: usize = 32 << 20;
const MAX_ROWS: usize = 200_000;
const MAX_COLUMNS: usize = 2000;
/// Titles, or an ALE's headings, may fill this many rows above the table.
const MAX_ROWS_ABOVE: usize = 100;

/// What the top of a sheet says about its rows.
struct Layout {
    delimiter: u8,
    line: usize,
    headings: StringRecord,
    columns: Vec<Column>,
    is_ale: bool,
    fps: Option<u32>,
}

/// Reads a CSV, TSV or ALE, told apart by content.
///
/// A row with a bad value is returned too: [`Matcher::find`] gives the reason.
pub fn read_sheet(bytes: &[u8]) -> Result<Vec<Row>, Refusal> {
    if bytes.len() > MAX_SHEET_BYTES {
        let limit_mib = MAX_SHEET_BYTES >> 20;
        return Err(Refusal(format!("the sheet is over {limit_mib} MiB. Split it")));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(Refusal("this is a workbook, not text. Save the sheet as CSV".into()));
    }
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let layout = find_layout(&text)?;
    let mut rows = Vec::new();
    for (line, record) in records(&text, layout.delimiter) {
        let is_data_sign = layout.is_ale && rows.is_empty() && is_alone(&record, "data");
        // A report of several pages repeats its headings.
        if line <= layout.line || is_data_sign || record == layout.headings {
            continue;
        }
        if rows.len() == MAX_ROWS {
            return Err(Refusal(format!("the sheet has over {MAX_ROWS} rows. Split it")));
        }
        if has_open_quote(&text, &record) {
            return Err(Refusal(format!(
                "a quotation mark on line {line} is never closed, and hides the rows below it. \
                 Close or remove it"
            )));
        }
        rows.push(Row::read(line, &record, &layout));
    }
    Ok(rows)
}

fn decode(bytes: &[u8]) -> String {
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(bytes, true);
    detector.guess(None, true).decode(bytes).0.into_owned()
}

/// The rows that are not blank, with the line on which each starts.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let has_ale_start =
        text.trim_start().get(..7).is_some_and(|word| word.eq_ignore_ascii_case("heading"));
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(!(has_ale_start && delimiter == b'\t'))
        .from_reader(text.as_bytes());
    let filled = reader.into_records().flatten();
    filled.filter(|record| record.iter().any(|cell| !cell.trim().is_empty())).filter_map(|record| {
        // The reader counts from before the empty lines that it skipped.
        let position = record.position()?;
        let rest = text.as_bytes().get(position.byte() as usize..)?;
        let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
        Some((position.line() as usize + skipped, record))
    })
}

/// Whether the last cell took in other lines, up to the very end of the sheet.
fn has_open_quote(text: &str, record: &StringRecord) -> bool {
    let last_cell = record.iter().next_back().unwrap_or_default();
    last_cell.trim_end().contains('\n')
        && (text.strip_suffix(&last_cell.replace('"', "\"\"")))
            .is_some_and(|before| before.ends_with('"'))
}

fn is_alone(record: &StringRecord, word: &str) -> bool {
    let mut cells = record.iter().map(str::trim);
    cells.next().is_some_and(|cell| cell.eq_ignore_ascii_case(word)) && cells.all(str::is_empty)
}

/// Takes the delimiter and the row that give the most known headings.
fn find_layout(text: &str) -> Result<Layout, Refusal> {
    let mut best: Option<(usize, Layout)> = None;
    for delimiter in *b"\t,;|" {
        let (mut is_ale, mut fps) = (false, None);
        for (line, headings) in records(text, delimiter).take(MAX_ROWS_ABOVE + 1) {
            let columns: Vec<_> = headings.iter().take(MAX_COLUMNS).map(Column::of).collect();
            let names_clips = columns.iter().any(|column| matches!(column, Column::Name { .. }))
                || columns.contains(&Column::Reel) && columns.contains(&Column::Start);
            let known = columns.iter().filter(|column| column.is_known()).count();
            if !names_clips {
                is_ale |= is_alone(&headings, "column");
                if columns.first() == Some(&Column::Fps) {
                    fps = headings.get(1).and_then(row::whole_fps);
                }
            } else if best.as_ref().is_none_or(|(most, _)| known > *most) {
                best = Some((known, Layout { delimiter, line, headings, columns, is_ale, fps }));
            }
        }
    }
    let (_, layout) = best.ok_or_else(|| {
        Refusal(
            "no row of headings says which clip is meant. Head a column Name or File, or two \
             columns Reel and Start"
                .into(),
        )
    })?;
    if layout.headings.len() > MAX_COLUMNS {
        return Err(Refusal(format!("the sheet has over {MAX_COLUMNS} columns. Remove some")));
    }
    let others = layout.columns.iter().filter(|column| matches!(column, Column::Other(_))).count();
    if !layout.is_ale && others > MAX_OTHER_COLUMNS {
        return Err(Refusal(format!(
            "the sheet has {others} columns of its own, and at most {MAX_OTHER_COLUMNS} are kept \
             as fields. Remove those that are not needed"
        )));
    }
    Ok(layout)
}
