//! `models`.

use anyhow::Result;
use bytesize::ByteSize;
use rushes_engine::{InstallProgress, InstallRequest, InstallStage, Installing, ModelCredit};
use rushes_runtime::{Snapshot, heartbeat};

use super::Context;
use crate::arguments::{ModelsAction, ModelsCommand};
use crate::console::printable;

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

impl Context<'_> {
    pub(super) async fn models(
        &self,
        ModelsCommand { action, format }: ModelsCommand,
    ) -> Result<()> {
        if let Some(ModelsAction::Install { from, only }) = action {
            let skips = |kind: &str| only.as_ref().is_some_and(|it| !it.eq_ignore_ascii_case(kind));
            let mut request = InstallRequest::default();
            (request.from, request.skip_speech, request.skip_pictures) =
                (from, skips("speech"), skips("pictures"));
            self.install_models(request).await?;
        }
        let models = self.engine.models(None).await?;
        if format.json {
            self.console.print(&serde_json::to_string(&models)?);
            return Ok(());
        }
        for (name, is_here) in [("Speech", models.speech), ("Pictures", models.pictures)] {
            self.console.print(&format!("{name:10}{}installed", if is_here { "" } else { "not " }));
        }
        self.console.print(&format!("{:10}{}\n", "Folder", printable(&models.folder)));
        for ModelCredit { name, purpose, maker, licence, url, .. } in &models.credits {
            self.console.print(&format!("{purpose}: {name}, by {maker} ({licence}), {url}"));
        }
        if models.download_bytes > 0 {
            let (download, kept) = (size(models.download_bytes), size(models.installed_bytes));
            self.console.say(format_args!(
                "`rushes models install` downloads {download}. Installed, they all take {kept}."
            ));
        }
        Ok(())
    }

    async fn install_models(&self, request: InstallRequest) -> Result<()> {
        let progress = InstallProgress::default();
        let show = || {
            let Installing { stage, done_bytes: done, total_bytes: found, .. } =
                progress.snapshot();
            let title =
                if stage == InstallStage::Downloading { "Downloading" } else { "Preparing" };
            let detail = format!("{} of {}", size(done), size(found));
            let mut bytes = Snapshot::default();
            (bytes.found, bytes.done) = (found, done);
            self.console.show_share(title, bytes, detail);
        };
        let has_installed = heartbeat(self.engine.install_models(request, &progress), show).await?;
        self.console.hide_progress();
        self.console.say(if has_installed {
            "Installed."
        } else {
            "There was nothing to install."
        });
        Ok(())
    }
}
