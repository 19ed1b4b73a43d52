//! The command line of string-outs.

use clap::{ArgGroup, Args, Subcommand};
use rushes_engine::EntryId;

use crate::arguments::{CutChoice, Json};

#[derive(Args)]
pub(crate) struct StringOuts {
    #[command(subcommand)]
    pub(crate) action: Option<StringOutAction>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Subcommand)]
pub(crate) enum StringOutAction {
    /// List the string-outs
    List,
    /// List one's entries, with the number by which each is known
    Show { name: String },
    /// Make one, which is empty unless clips are chosen
    #[command(mut_arg("paths", |paths| paths.help("Clips or folders")))]
    Create {
        name: String,
        #[command(flatten)]
        addition: Addition,
    },
    /// Add the selects of some clips, and the whole of those that have none
    #[command(mut_arg("paths", |paths| paths.help("Clips or folders")))]
    #[command(group = ArgGroup::new("source").required(true).multiple(true)
        .args(["paths", "query", "collection", "string_out"]))]
    Add {
        name: String,
        #[command(flatten)]
        addition: Addition,
        /// Put them before this entry [default: at the end]
        #[arg(long, value_name = "ENTRY")]
        before: Option<EntryId>,
    },
    /// Move entries, which keep their order
    #[command(group = ArgGroup::new("place").required(true).args(["before", "to_end"]))]
    Move {
        name: String,
        #[arg(required = true, value_name = "ENTRY")]
        entries: Vec<EntryId>,
        /// Put them before this entry
        #[arg(long, value_name = "ENTRY")]
        before: Option<EntryId>,
        /// Put them last
        #[arg(long)]
        to_end: bool,
    },
    /// Set where an entry starts or ends. Its clip's selects stay as they are
    #[command(group = ArgGroup::new("ends").required(true).multiple(true).args(["at", "to"]))]
    Trim {
        name: String,
        entry: EntryId,
        /// Its first frame, counted from 0, or as a source timecode
        #[arg(long, value_name = "FRAME")]
        at: Option<String>,
        /// Its last frame
        #[arg(long, value_name = "FRAME")]
        to: Option<String>,
    },
    /// Take entries out
    Remove {
        name: String,
        #[arg(required = true, value_name = "ENTRY")]
        entries: Vec<EntryId>,
    },
    /// Rename one
    Rename {
        name: String,
        #[arg(value_name = "NEW_NAME")]
        to: String,
    },
    /// Delete one. Its clips and their selects stay
    Delete { name: String },
}

#[derive(Args)]
pub(crate) struct Addition {
    #[command(flatten)]
    pub(crate) choice: CutChoice,
    /// Each clip whole, whatever selects it has
    #[arg(long, conflicts_with_all = ["string_out", "matching_marks", "at", "to"])]
    pub(crate) whole: bool,
    /// Only one clip from this frame on, counted from 0 or as a source timecode
    #[arg(long, value_name = "FRAME", conflicts_with_all = ["string_out", "matching_marks"])]
    pub(crate) at: Option<String>,
    /// Only one clip up to and with this frame
    #[arg(long, value_name = "FRAME", conflicts_with_all = ["string_out", "matching_marks"])]
    pub(crate) to: Option<String>,
    /// What the new entries say [default: what their selects say]
    #[arg(long, allow_hyphen_values = true)]
    pub(crate) text: Option<String>,
}
