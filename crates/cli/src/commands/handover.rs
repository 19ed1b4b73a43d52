//! `export`.

use anyhow::Result;
use rushes_engine::{Cut, ExportRequest};

use super::Context;
use crate::arguments::Export;
use crate::console::count;

impl Context<'_> {
    pub(super) async fn export(&self, export: Export) -> Result<()> {
        let library = self.open_library_for_reading().await?;
        let stem = || export.output.file_stem().unwrap_or_default().to_string_lossy().into();
        let title = export.title.or(export.choice.title()).unwrap_or_else(stem);
        let mut request = ExportRequest::new(export.format, title);
        request.editor = export.editor;
        let (made, clips) = if export.choice.is_of_clips() {
            let (clips, _) = self.chosen_clips(&library, export.choice).await?;
            (library.export_clips(&request, &clips).await?, clips)
        } else {
            let cuts = self.cuts(&library, export.choice).await?;
            (library.export_cuts(&request, &cuts).await?, Cut::clips_of(&cuts))
        };
        library.save_export(made.bytes, &export.output).await?;
        made.warnings
            .iter()
            .for_each(|warning| self.console.say(format_args!("warning: {warning}")));
        self.advise_corrections(&library, &clips, Some(export.format)).await?;
        self.console.say(format_args!(
            "{} in {}.",
            count(made.clips as u64, "clip", "clips"),
            export.output.display()
        ));
        Ok(())
    }
}
