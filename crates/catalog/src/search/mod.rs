//! Search: a query language, and an index in memory that answers it.
//!
//! Search as you type needs a count, a sorted page and facet counts for every keystroke, and the
//! first keystrokes match nearly everything, where a text index saves nothing. One pass over small
//! rows in memory gives all three, and no text from a user ever reaches SQL.

mod entry;
mod facets;
mod index;
mod logged;
mod matching;
mod pairs;
mod places;
mod query;
mod sort;
mod tally;
mod values;

use unicode_normalization::UnicodeNormalization;

pub(crate) use entry::{traits_of, words_of};
pub use facets::{FacetValue, Facets, FolderCount};
pub use index::{Index, Page};
pub use query::{Query, QueryError};
pub use sort::{Sort, SortKey};

/// Text as search compares it: lower case, without accents, however it was composed.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |character: &char| ('\u{300}'..='\u{36F}').contains(character);
    text.nfkd().filter(|character| !is_accent(character)).flat_map(char::to_lowercase).collect()
}
