//! The command line of logging, importing and exporting.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};
use rushes_engine::{CollectionKind, Editor, Encoding, ExportFormat, Query};

use crate::arguments::{CutChoice, Json};

#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true)
    .args(["rating", "keyword", "remove_keyword", "note", "field", "collection", "remove_from"]))]
pub(crate) struct Tag {
    /// Clips or folders, which may be offline
    #[arg(value_name = "PATH", required_unless_present = "query")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// 1 to 5, or 0 for none
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=5))]
    pub(crate) rating: Option<u8>,
    /// Add a keyword. May be repeated
    #[arg(long, allow_hyphen_values = true, value_name = "K")]
    pub(crate) keyword: Vec<String>,
    /// Remove one
    #[arg(long, allow_hyphen_values = true, value_name = "K")]
    pub(crate) remove_keyword: Vec<String>,
    /// Set the note. Empty text clears it
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub(crate) note: Option<String>,
    /// Set a field, such as Scene=12A. An empty value removes it. Reel, Timecode and Date correct the clip
    #[arg(long, value_name = "NAME=VALUE", value_parser = field)]
    pub(crate) field: Vec<(String, String)>,
    /// Add them to a collection
    #[arg(long, value_name = "NAME")]
    pub(crate) collection: Vec<String>,
    /// Take them out of one
    #[arg(long, value_name = "NAME")]
    pub(crate) remove_from: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Mark {
    /// The clip, which may be offline
    pub(crate) file: PathBuf,
    /// A frame counted from 0, or a source timecode
    #[arg(long, value_name = "FRAME", required_unless_present = "remove")]
    pub(crate) at: Option<String>,
    /// Make it a select that ends with this frame
    #[arg(long, value_name = "FRAME", requires = "at")]
    pub(crate) to: Option<String>,
    /// What it says
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    pub(crate) text: String,
    /// Remove that mark or, without --at, all of them
    #[arg(long, conflicts_with = "text")]
    pub(crate) remove: bool,
}

#[derive(Args)]
pub(crate) struct Collections {
    #[command(subcommand)]
    pub(crate) action: Option<CollectionAction>,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Subcommand)]
pub(crate) enum CollectionAction {
    /// Save a search, in place of any of that name
    Save {
        name: String,
        #[arg(allow_hyphen_values = true)]
        query: String,
    },
    /// Rename a collection or a saved search
    Rename {
        #[command(flatten)]
        which: NamedCollection,
        #[arg(value_name = "NEW_NAME")]
        to: String,
    },
    /// Delete a collection or a saved search. Its clips stay
    Delete {
        #[command(flatten)]
        which: NamedCollection,
    },
}

#[derive(Args)]
pub(crate) struct NamedCollection {
    pub(crate) name: String,
    /// collection or search, if one of each has that name
    #[arg(long)]
    pub(crate) kind: Option<CollectionKind>,
}

#[derive(Args)]
pub(crate) struct Import {
    /// A CSV, TSV or ALE file
    pub(crate) sheet: PathBuf,
    /// Match its rows only to these clips
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// Its encoding if it is not Unicode, such as macintosh or shift_jis [default: windows-1252]
    #[arg(long, value_name = "NAME")]
    pub(crate) encoding: Option<Encoding>,
    /// Make no selects: a row that times part of a clip is about the whole clip
    #[arg(long)]
    pub(crate) no_selects: bool,
    /// Show what each row would do, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Args)]
pub(crate) struct Export {
    /// csv, ale, edl, fcpxml, xmeml (for Premiere), otio or html
    #[arg(long, value_name = "F")]
    pub(crate) format: ExportFormat,
    /// The editor that will read it: resolve, premiere or fcp
    #[arg(long = "for", value_name = "EDITOR")]
    pub(crate) editor: Option<Editor>,
    #[command(flatten)]
    pub(crate) choice: CutChoice,
    /// The name of the bin, sequence or report [default: the string-out's, the collection's or the file's]
    #[arg(long)]
    pub(crate) title: Option<String>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    pair.map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}
