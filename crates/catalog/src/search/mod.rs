//! Search: a query language, and an index in memory that answers it.
//!
//! Search as you type needs a count, a sorted page and facet counts for every keystroke, and the
//! first keystrokes match nearly everything, where a text index saves nothing. One pass over small
//! rows in memory gives all three, and no text from a user ever reaches SQL.

mod among;
mod block;
mod copies;
mod entry;
mod facets;
mod folders;
mod index;
mod logged;
mod marks;
mod matching;
mod page;
mod pairs;
mod places;
mod query;
mod refresh;
mod rows;
mod sort;
mod stored;
mod tally;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use entry::{traits_of, words_of};
pub use facets::{FacetValue, Facets};
pub use folders::FolderCount;
pub use index::Index;
pub use page::Page;
pub use query::{Query, QueryError};
pub use sort::{Sort, SortKey};
pub(crate) use stored::{has_backlog, pack_stale};
