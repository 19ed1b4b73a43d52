//! The command line of `correct`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rushes_engine::{CorrectionRequest, Query, ReelSource};

use crate::arguments::Json;

#[derive(Args)]
pub(crate) struct Correct {
    /// Clips or folders, which may be offline
    #[arg(value_name = "PATH", required_unless_present = "query")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only the clips that match
    #[arg(long, allow_hyphen_values = true, value_name = "Q")]
    pub(crate) query: Option<Query>,
    /// Set the reel
    #[arg(long, value_name = "R")]
    reel: Option<String>,
    /// Take each clip's reel from its name (A001C002_…) or from its card's folder
    #[arg(long, value_name = "name|folder", conflicts_with = "reel")]
    reel_from: Option<ReelSource>,
    /// Set the first frame's timecode (01:00:00:00), or shift it (+12, -1h, +00:00:02:12)
    #[arg(long, allow_hyphen_values = true, value_name = "TC")]
    timecode: Option<String>,
    /// Set the date (2024-03-09, 2024-03-09T14:02:11+01:00), or shift it (+1h, -2d, +1y)
    #[arg(long, allow_hyphen_values = true, value_name = "D")]
    date: Option<String>,
    /// Go back to what the file says [default: all]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', num_args = 0..=1, default_missing_value = "all")]
    reset: Vec<Label>,
    /// List each clip before and after, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub(crate) format: Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Label {
    Reel,
    Timecode,
    Date,
    All,
}

impl Correct {
    /// `--reset` alone leaves out what is being set. An error is wrong usage.
    pub(crate) fn request(&self) -> Result<CorrectionRequest, String> {
        let text = |label, flag: &str, given: &Option<String>, is_set: bool| {
            if is_set && self.reset.contains(&label) {
                return Err(format!("the {flag} cannot be both set and reset. Choose one"));
            }
            // It is more likely a script's empty variable than a wish.
            if given.as_ref().is_some_and(|text| text.trim().is_empty()) {
                return Err(format!(
                    "--{flag} is empty. To go back to the file's, use --reset {flag}"
                ));
            }
            let resets = !is_set && [label, Label::All].iter().any(|it| self.reset.contains(it));
            Ok(given.clone().or(resets.then(String::new)))
        };
        let Self { reel, reel_from, timecode, date, dry_run, .. } = self;
        let mut request = CorrectionRequest::default();
        request.reel = text(Label::Reel, "reel", reel, reel.is_some() || reel_from.is_some())?;
        request.timecode = text(Label::Timecode, "timecode", timecode, timecode.is_some())?;
        request.date = text(Label::Date, "date", date, date.is_some())?;
        (request.reel_from, request.dry_run) = (*reel_from, *dry_run);
        Ok(request)
    }
}
