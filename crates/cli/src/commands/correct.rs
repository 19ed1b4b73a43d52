//! `correct`.

use anyhow::Result;
use rushes_engine::{CorrectedClip, CorrectionReport, ExportFormat, FoundClip, Library, Sort};

use super::Context;
use crate::arguments::Correct;
use crate::console::{WrongUsage, count, printable, with_flag};

const NOTHING_ASKED: &str =
    "there is nothing to correct. Give --reel, --reel-from, --timecode, --date or --reset";

impl Context<'_> {
    pub(super) async fn correct(&self, correct: Correct) -> Result<()> {
        let request = correct.request().map_err(WrongUsage)?;
        let asked = request.checked().map_err(|error| WrongUsage(error.to_string()))?;
        let Correct { paths, query, format, .. } = correct;
        let library = self.open_library().await?;
        let clips =
            self.find_clips(&library, paths, query.unwrap_or_default(), Sort::default()).await?;
        if asked.is_empty() {
            self.advise_corrections(&library, &clips, None).await?;
            return Err(WrongUsage(NOTHING_ASKED.into()).into());
        }
        let report = library.correct(&clips, &request).await?;
        for clip in &report.clips {
            if format.json {
                self.console.print(&serde_json::to_string(clip)?);
            } else if request.dry_run && clip.error.is_none() {
                self.console.print(&describe(clip));
            }
            if let Some(reason) = &clip.error {
                self.console.fail(format_args!("{}: {reason}", clip.path));
            }
        }
        self.console.say(summary(&report));
        if request.dry_run { Ok(()) } else { self.advise_corrections(&library, &clips, None).await }
    }

    pub(super) async fn advise_corrections(
        &self,
        library: &Library,
        clips: &[FoundClip],
        format: Option<ExportFormat>,
    ) -> Result<()> {
        for advice in library.correction_advice(clips, format).await? {
            self.console.say(format_args!("warning: {}", with_flag(&advice)));
        }
        Ok(())
    }
}

/// The clip, with a line below for each value that changes.
fn describe(CorrectedClip { path, before, after, .. }: &CorrectedClip) -> String {
    let values = [
        ("reel", &before.reel, &after.reel),
        ("timecode", &before.timecode, &after.timecode),
        ("date", &before.created, &after.created),
    ];
    let mut lines = vec![printable(path)];
    for (name, before, after) in values.into_iter().filter(|(_, before, after)| before != after) {
        let [before, after] = [before, after].map(|it| it.as_deref().unwrap_or("none"));
        lines.push(printable(format_args!("  {name:9} {before}  ->  {after}")));
    }
    if lines.len() == 1 {
        lines.push("  changes nothing".into());
    }
    lines.join("\n")
}

fn summary(CorrectionReport { clips, change, .. }: &CorrectionReport) -> String {
    let changed = clips.iter().filter(|clip| clip.before != clip.after).count();
    let share = format!("{changed} of {}", count(clips.len() as u64, "clip", "clips"));
    match change {
        None => format!("{share} would change. Nothing was changed."),
        Some(change) if change.clips == 0 => "Nothing was changed.".into(),
        Some(change) => {
            format!("Corrected {share}: {}. `rushes undo` takes it back.", change.description)
        }
    }
}
