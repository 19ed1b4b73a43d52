//! Finds the table in a CSV, TSV or ALE.

mod circled;
mod columns;
mod encoding;
mod index;
mod matcher;
mod names;
mod rolls;
mod row;
mod sound;
mod span;

use std::collections::HashSet;

use csv::StringRecord;

use crate::Refusal;
use columns::{Clue, Column, MAX_OTHER_COLUMNS};
pub(crate) use columns::{LOGGING_FIELDS, heading_key, is_reserved};
pub use encoding::Encoding;
pub use matcher::{Candidate, Match, Matcher};
pub use rolls::{reel_in_file_name, reel_in_folder_name};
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
    clues: Vec<Option<Clue>>,
    is_ale: bool,
    fps: Option<u32>,
}

/// A CSV, TSV or ALE that has been read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sheet {
    /// Those with a bad value too: [`Matcher::find`] gives the reason.
    pub rows: Vec<Row>,
    /// If the sheet does not say its encoding, some of its text to check the given one by.
    pub encoding_sample: Option<String>,
}

impl Sheet {
    /// Tells the kind of sheet by its content. A byte-order mark or valid UTF-8 overrules `encoding`.
    pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Self, Refusal> {
        if bytes.len() > MAX_SHEET_BYTES {
            let limit_mib = MAX_SHEET_BYTES >> 20;
            return Err(Refusal(format!("the sheet is over {limit_mib} MiB. Split it")));
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(Refusal("this is a workbook, not text. Save the sheet as CSV".into()));
        }
        let (text, needed_encoding) = encoding.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let layout = find_layout(&text)?;
        check_width(&text, &layout)?;
        let mut rows = Vec::new();
        for (line, record) in body(&text, &layout) {
            if layout.is_ale && rows.is_empty() && is_alone(&record, "data") {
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
        let encoding_sample = needed_encoding.then(|| encoding::sample(&text, layout.delimiter));
        Ok(Self { rows, encoding_sample })
    }
}

/// The rows of [`Sheet::read`], with the default encoding.
pub fn read_sheet(bytes: &[u8]) -> Result<Vec<Row>, Refusal> {
    Ok(Sheet::read(bytes, Encoding::default())?.rows)
}

/// The rows below the headings, which a report of several pages repeats.
fn body(text: &str, layout: &Layout) -> impl Iterator<Item = (usize, StringRecord)> {
    records(text, layout.delimiter)
        .filter(|(line, record)| *line > layout.line && *record != layout.headings)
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
            let clues: Vec<_> = headings.iter().take(MAX_COLUMNS).map(Clue::of).collect();
            let names_clips = columns.iter().any(|column| matches!(column, Column::Name { .. }))
                || columns.contains(&Column::Reel) && columns.contains(&Column::Start)
                || clues.contains(&Some(Clue::Roll)) && clues.contains(&Some(Clue::ClipNumber));
            let known = columns.iter().filter(|column| column.is_known()).count();
            if !names_clips {
                is_ale |= is_alone(&headings, "column");
                if columns.first() == Some(&Column::Fps) {
                    fps = headings.get(1).and_then(row::whole_fps);
                }
            } else if best.as_ref().is_none_or(|(most, _)| known > *most) {
                best = Some((
                    known,
                    Layout { delimiter, line, headings, columns, clues, is_ale, fps },
                ));
            }
        }
    }
    let (_, layout) = best.ok_or_else(|| {
        Refusal(
            "no row of headings says which clip is meant. Head a column Name or File, or two \
             columns Reel and Start, or Roll and Clip"
                .into(),
        )
    })?;
    if layout.headings.iter().skip(MAX_COLUMNS).any(|heading| !heading.trim().is_empty()) {
        return Err(Refusal(format!("the sheet has over {MAX_COLUMNS} columns. Remove some")));
    }
    Ok(layout)
}

/// Counts only columns with a value, as a logging tool writes every column that it knows.
fn check_width(text: &str, layout: &Layout) -> Result<(), Refusal> {
    let is_own = |at: &usize| matches!(layout.columns.get(*at), Some(Column::Other(_)));
    if layout.is_ale || (0..layout.columns.len()).filter(is_own).count() <= MAX_OTHER_COLUMNS {
        return Ok(());
    }
    let mut filled = HashSet::new();
    for (_, record) in body(text, layout) {
        let cells = record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty());
        filled.extend(cells.map(|(at, _)| at).filter(is_own));
    }
    if filled.len() > MAX_OTHER_COLUMNS {
        return Err(Refusal(format!(
            "the sheet has values in {} columns of its own, and at most {MAX_OTHER_COLUMNS} are \
             kept as fields. Remove those that are not needed",
            filled.len()
        )));
    }
    Ok(())
}
