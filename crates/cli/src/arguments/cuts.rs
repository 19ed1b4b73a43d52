//! The choice of cuts, for every command that takes some.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use rushes_engine::{Query, Sort};

/// Unless it says otherwise: each clip's selects, or the whole clip if it has none.
#[derive(Args)]
#[command(group = ArgGroup::new("search").multiple(true).args(["query", "collection"]))]
pub(crate) struct CutChoice {
    /// Clips or folders [default: the whole library]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// Only those of a collection or a saved search
    #[arg(long, value_name = "NAME")]
    pub(crate) collection: Option<String>,
    /// Their order, as for list
    #[arg(long, default_value = "path", allow_hyphen_values = true, value_name = "KEY")]
    pub(crate) sort: Sort,
    /// The entries of a string-out, in its order
    #[arg(long, value_name = "NAME", conflicts_with_all = ["paths", "search", "sort", "matching_marks"])]
    pub(crate) string_out: Option<String>,
    /// Only the marks that the search matches. A marker comes with 2 seconds on each side
    #[arg(long, requires = "search")]
    pub(crate) matching_marks: bool,
}

impl CutChoice {
    /// Whether it chooses clips, and leaves the cuts to their logs.
    pub(crate) fn is_of_clips(&self) -> bool {
        self.string_out.is_none() && !self.matching_marks
    }

    /// Whether anything was given. If not, it is of the whole library.
    pub(crate) fn is_given(&self) -> bool {
        !self.paths.is_empty() || self.query.is_some() || self.title().is_some()
    }

    /// The name of its string-out or collection, as it was typed.
    pub(crate) fn title(&self) -> Option<String> {
        self.string_out.clone().or_else(|| self.collection.clone())
    }
}
