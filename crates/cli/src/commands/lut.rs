//! `lut`.

use std::path::Path;

use anyhow::Result;
use rushes_engine::{Library, LutId};
use rushes_runtime::{Progress, heartbeat};

use super::Context;
use crate::arguments::Lut;
use crate::console::count;

impl Context<'_> {
    pub(super) async fn lut(&self, Lut { cube, paths, query }: Lut) -> Result<()> {
        let library = self.open_library().await?;
        let (is_off, is_filtered) = (cube.as_os_str().eq_ignore_ascii_case("off"), query.is_some());
        let lut = if is_off { None } else { self.add_lut(&library, &cube).await? };
        let (mut clips, mut to_scan) = (Vec::new(), Vec::new());
        library.check_sources().await?;
        for path in &paths {
            match library.offline_copies_at(path).await? {
                Some(offline) if !is_filtered => clips.extend(offline),
                _ => to_scan.push(path.clone()),
            }
        }
        if is_filtered || !to_scan.is_empty() {
            clips.extend(self.choose_clips(&library, to_scan, query).await?);
        }
        if self.tasks.token().is_cancelled() {
            return Ok(());
        }
        let mut are_all_sources = !is_filtered;
        for path in paths.iter().filter(|_| !is_filtered) {
            are_all_sources &= library.set_source_lut(path, lut).await?;
        }
        // A source's LUT shows only on clips that have no setting of their own.
        let ids = Vec::from_iter(clips.iter().map(|clip| clip.id));
        match is_off && !are_all_sources {
            true => library.exempt_from_luts(ids.clone()).await?,
            false => library.set_clip_lut(ids.clone(), lut.filter(|_| !are_all_sources)).await?,
        }

        let (clips, progress) =
            (Vec::from_iter(ids.into_iter().map(Into::into)), Progress::default());
        let notify = |notice| self.console.notify(notice);
        let show = || self.console.show_items("Thumbnails", progress.snapshot());
        self.until_cancelled(async {
            Ok(heartbeat(library.make_thumbnails(&clips, &progress, &notify), show).await?)
        })
        .await?;
        self.console.hide_progress();
        let verb = if lut.is_some() { "set" } else { "cleared" };
        self.console.say(format_args!(
            "The LUT is {verb} for {}.",
            count(clips.len() as u64, "clip", "clips")
        ));
        if lut.is_none() && !is_off && !are_all_sources {
            self.console
                .say("They show their source's LUT, if it has one. `rushes lut off` exempts them.");
        }
        Ok(())
    }

    /// `None` for the word `none`.
    pub(super) async fn add_lut(&self, library: &Library, cube: &Path) -> Result<Option<LutId>> {
        if cube.as_os_str().eq_ignore_ascii_case("none") {
            return Ok(None);
        }
        Ok(Some(library.add_lut(self.engine.read_lut(cube).await?).await?))
    }
}
