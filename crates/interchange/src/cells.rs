//! How text is put in a table's cell, each way beside its inverse.

use std::mem;

/// Apostrophes are looked past, so that text which already seems guarded survives the round trip.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Keeps a spreadsheet from running `text`.
pub(crate) fn guard(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}

pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
}

/// An ALE has no quoting, so line breaks and tabs become signs for them.
pub(crate) fn fold_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace(['\r', '\n'], "↵").replace('\t', "⇥")
}

pub(crate) fn unfold_lines(cell: &str) -> String {
    cell.replace('↵', "\n").replace('⇥', "\t")
}

/// Joins with commas, quoting a keyword that holds a separator.
pub(crate) fn join_keywords(keywords: &[String]) -> String {
    let quoted = keywords.iter().map(|keyword| {
        if keyword.contains([',', ';', '"']) {
            format!("\"{}\"", keyword.replace('"', "\"\""))
        } else {
            keyword.clone()
        }
    });
    quoted.collect::<Vec<_>>().join(", ")
}

pub(crate) fn split_keywords(cell: &str) -> Vec<String> {
    let (mut keywords, mut keyword, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut letters = cell.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' if is_quoted && letters.next_if_eq(&'"').is_some() => keyword.push('"'),
            '"' if is_quoted || keyword.trim_start().is_empty() => is_quoted = !is_quoted,
            ',' | ';' | '\n' if !is_quoted => keywords.push(mem::take(&mut keyword)),
            _ => keyword.push(letter),
        }
    }
    keywords.push(keyword);
    keywords.iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
}
