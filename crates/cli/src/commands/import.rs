//! `import`.

use anyhow::Result;
use rushes_engine::{Effect, ImportReport, ImportRequest, ImportedRow};

use super::Context;
use crate::arguments::Import;
use crate::console::{count, printable};

impl Context<'_> {
    pub(super) async fn import(&self, import: Import) -> Result<()> {
        let Import { sheet, query, encoding, no_selects, dry_run, format } = import;
        let (library, bytes) = (self.open_library().await?, self.engine.read_sheet(&sheet).await?);
        let mut request = ImportRequest::default();
        (request.name, request.within) = (sheet, query.unwrap_or_default());
        request.encoding = encoding.unwrap_or_default();
        (request.no_selects, request.is_dry_run) = (no_selects, dry_run);
        let report = library.import(&request, bytes).await?;

        for row in &report.rows {
            if format.json {
                self.console.print(&serde_json::to_string(row)?);
            } else if let Some(path) = &row.path {
                self.console.print(&describe_row(row, path));
            }
        }
        let sheet = request.name.display();
        for ImportedRow { line, label, error, .. } in &report.rows {
            if let Some(reason) = error {
                self.console.fail(format_args!("{sheet}, line {line}: {label}: {reason}"));
            }
        }
        if let Some(sample) = report.encoding_sample.as_ref().filter(|_| encoding.is_none()) {
            self.console.say(format_args!(
                "warning: {sheet} is not UTF-8, so it was read as {}, which gives \"{sample}\". \
                 If that is wrong, name its encoding, as in --encoding macintosh",
                request.encoding
            ));
        }
        self.console.say(summary(&report, dry_run));
        Ok(())
    }
}

/// The row and its clip, with a line below for each effect.
fn describe_row(row: &ImportedRow, path: &str) -> String {
    let mut effects = Vec::from_iter(row.effects.iter().map(describe));
    if effects.is_empty() {
        effects.push("changes nothing".into());
    }
    let heading = printable(format_args!("{:>5}  {}  ->  {path}", row.line, row.label));
    effects.iter().fold(heading, |lines, effect| {
        lines + "\n         " + &printable(effect.replace('\n', " ↵ "))
    })
}

fn describe(effect: &Effect) -> String {
    fn was(old: Option<impl std::fmt::Display>) -> String {
        old.map(|old| format!(" (was {old})")).unwrap_or_default()
    }
    match effect {
        Effect::Rating { stars: Some(stars), was: old } => format!("rating {stars}{}", was(*old)),
        Effect::Rating { stars: None, was: old } => format!("no rating{}", was(*old)),
        Effect::Keywords { keywords } => format!("keywords: {}", keywords.join(", ")),
        Effect::Field { name, value, was: old } => format!("{name} = {value}{}", was(old.as_ref())),
        Effect::Note { text } => format!("note: {text}"),
        Effect::Select { frame, last_frame, text, is_new } => {
            let what = if *is_new { "new select" } else { "adds to the select" };
            let colon = if text.is_empty() { "" } else { ": " };
            format!("{what}, frames {frame} to {last_frame}{colon}{text}")
        }
        other => format!("{other:?}"),
    }
}

fn summary(report: &ImportReport, is_dry_run: bool) -> String {
    let matched = report.rows.iter().filter(|row| row.clip.is_some()).count();
    let clips = count(report.changed_clips as u64, "clip", "clips");
    let ending = match (report.changed_clips, is_dry_run) {
        (0, true) => "No clip would change. Nothing was changed".into(),
        (_, true) => format!("{clips} would change. Nothing was changed"),
        (0, false) => "Nothing was changed".into(),
        (_, false) => format!("Changed {clips}. `rushes undo` takes it back"),
    };
    format!("{matched} of {} matched. {ending}.", count(report.rows.len() as u64, "row", "rows"))
}
