//! `import` and `export`.

use anyhow::Result;

use super::Context;
use crate::arguments::{Export, Import};
use crate::console::{count, printable};

impl Context<'_> {
    pub(super) async fn import(
        &self,
        Import { sheet, query, dry_run, format }: Import,
    ) -> Result<()> {
        let (library, bytes) = (self.open_library().await?, self.engine.read_sheet(&sheet).await?);
        let rows = library.import_sheet(&sheet, bytes, query.unwrap_or_default(), dry_run).await?;
        for row in &rows {
            if format.json {
                self.console.print(&serde_json::to_string(row)?);
            } else if let Some(path) = &row.path {
                self.console
                    .print(&printable(format_args!("{:>5}  {}  ->  {path}", row.line, row.label)));
            }
        }
        for (row, reason) in rows.iter().filter_map(|row| Some((row, row.error.as_ref()?))) {
            self.console.fail(format_args!(
                "{}, line {}: {}: {reason}",
                sheet.display(),
                row.line,
                row.label
            ));
        }
        let matched = rows.iter().filter(|row| row.clip.is_some()).count();
        let ending = match (dry_run, matched) {
            (true, _) | (_, 0) => "Nothing was changed",
            _ => "`rushes undo` takes it back",
        };
        self.console.say(format_args!(
            "{matched} of {} matched. {ending}.",
            count(rows.len() as u64, "row", "rows")
        ));
        Ok(())
    }

    pub(super) async fn export(&self, export: Export) -> Result<()> {
        let library = self.open_library_for_reading().await?;
        let query = self
            .narrowed(&library, export.query.unwrap_or_default(), export.collection.as_deref())
            .await?;
        let clips = self.find_clips(&library, export.paths, query, export.sort).await?;
        let stem = || export.output.file_stem().unwrap_or_default().to_string_lossy().into();
        let title = export.title.or(export.collection).unwrap_or_else(stem);
        let made = library.export_found(export.format, &title, &clips).await?;
        library.save_export(made.bytes, &export.output).await?;
        made.warnings
            .iter()
            .for_each(|warning| self.console.say(format_args!("warning: {warning}")));
        self.console.say(format_args!(
            "{} in {}.",
            count(made.clips as u64, "clip", "clips"),
            export.output.display()
        ));
        Ok(())
    }
}
