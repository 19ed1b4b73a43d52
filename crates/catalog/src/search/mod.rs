//! Search: a query language, and an index in memory that answers it.
//!
//! Search as you type needs a count, a sorted page and facet counts for every keystroke, and the
//! first keystrokes match nearly everything, where a text index saves nothing. One pass over small
//! rows in memory gives all three, and no text from a user ever reaches SQL.

mod among;
mod block;
mod click;
mod content;
mod copies;
mod entry;
mod facets;
mod folders;
mod hold;
mod index;
mod list;
mod logged;
mod marks;
mod matching;
mod near;
mod order;
mod page;
mod pairs;
mod places;
mod query;
mod question;
mod refresh;
mod rows;
mod safety;
mod selection;
mod slate;
mod sort;
mod stored;
mod syntax;
mod tally;
#[cfg(test)]
mod tests;
mod values;

pub use content::Sought;
pub(crate) use entry::{traits_of, words_of};
pub use facets::{FacetValue, Facets};
pub use folders::FolderCount;
pub use hold::Hold;
pub use index::Index;
pub use list::ClipList;
pub use page::{Page, Totals};
pub use query::{Query, QueryError};
pub use question::Phrase;
pub(crate) use question::Question;
pub use safety::DriveSafety;
pub use selection::Selection;
pub use sort::{Sort, SortKey};
pub(crate) use stored::{has_backlog, pack_stale};
