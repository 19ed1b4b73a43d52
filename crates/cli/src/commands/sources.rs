//! `sources`, `watch`, `remove`, `purge` and `backup`.

use std::path::Path;

use anyhow::{Result, bail};
use rushes_engine::{AnalysisRequest, FolderInfo, Library, Query, SourceId, SourceInfo, Unwanted};

use super::Context;
use crate::arguments::Watch;
use crate::console::{count, printable};

const HEADINGS: &str = "  ID  STATUS     CLIPS  WATCHED  PROXIES  ANALYSED  DRIVE             PATH";

fn row(folder: &FolderInfo) -> Option<String> {
    let source = folder.source.as_ref()?;
    Some(printable(format_args!(
        "{:>4}  {:8} {:>7}  {:8} {:8} {:9} {:17} {}",
        source.id,
        if folder.online? { "online" } else { "offline" },
        folder.clips,
        match (source.watched, &source.watch_fault) {
            (false, _) => "no",
            (true, None) => "yes",
            (true, Some(_)) => "timer",
        },
        source.proxies.as_ref().map_or("-", |request| request.preset.name()),
        if source.analyses { "yes" } else { "-" },
        source.drive,
        folder.path,
    )))
}

/// A source by its folder or its number.
pub(super) async fn source_named(library: &Library, name: &Path) -> Result<SourceId> {
    match (&library.sources_at(name).await?[..], name.to_str().and_then(|it| it.parse().ok())) {
        (&[id], _) | ([], Some(id)) => Ok(id),
        ([], None) => bail!("{} is not a source. `rushes sources` lists them", name.display()),
        _ => bail!(
            "several drives have been at {}. Give the number from `rushes sources`",
            name.display()
        ),
    }
}

impl Context<'_> {
    pub(super) async fn sources(&self, as_json: bool) -> Result<()> {
        let library = self.open_library_for_reading().await?;
        library.check_sources_promptly().await?;
        if !as_json {
            self.console.print(HEADINGS);
        }
        for folder in library.sources().await? {
            let line = if as_json { Some(serde_json::to_string(&folder)?) } else { row(&folder) };
            self.console.print(&line.unwrap_or_default());
            if let Some(fault) = folder.source.and_then(|source| source.watch_fault) {
                self.console
                    .say(format_args!("{} is scanned on a timer, as {fault}.", folder.path));
            }
        }
        Ok(())
    }

    pub(super) async fn watch(&self, watch: Watch) -> Result<()> {
        let (Watch { source, off, proxies, no_proxies, analyse, no_analyse, options }, library) =
            (watch, self.open_library().await?);
        let id = source_named(&library, &source).await?;
        let before =
            library.sources().await?.into_iter().filter_map(|it| it.source).find(|it| it.id == id);
        let analyses = analyse || (!no_analyse && before.as_ref().is_some_and(|it| it.analyses));
        // Turning watching or analysing off or on changes nothing else.
        let is_kept =
            |it: &SourceInfo| !no_proxies && (off || !it.watched || analyse || no_analyse);
        let kept = before.filter(is_kept).and_then(|it| it.proxies);
        let request = proxies.map(|preset| options.request(preset)).or(kept);
        let proxies = request.as_ref().map(|request| request.preset);
        library.set_watching(id, !off, request).await?;
        library.set_analysing(id, analyses).await?;
        self.console.say(match (off, proxies) {
            (true, _) => "It is not watched.".into(),
            (_, None) => "It is watched while the app runs, and gets no proxies by itself.".into(),
            (_, Some(preset)) => {
                format!(
                    "It is watched while the app runs, and its clips get {} proxies.",
                    preset.name()
                )
            }
        });
        if analyses && !off {
            self.console.say(match library.check_models_for(AnalysisRequest::default()).await {
                Ok(()) => "Its clips are analysed.".into(),
                Err(error) => format!("Its clips are to be analysed, but {error}."),
            });
        }
        Ok(())
    }

    /// Forgets a source or, with none, the missing clips.
    pub(super) async fn forget(
        &self,
        source: Option<&Path>,
        query: Option<Query>,
        is_confirmed: bool,
    ) -> Result<()> {
        let library = self.open_library().await?;
        let unwanted = match source {
            Some(name) => Unwanted::Source(source_named(&library, name).await?),
            None => Unwanted::Missing,
        };
        let within = &query.unwrap_or_default();
        let removal = match is_confirmed {
            true => library.forget_only(unwanted, within, None).await?,
            false => library.preview_forgetting_in(unwanted, within).await?,
        };
        removal.named.iter().for_each(|clip| _ = self.console.print(&printable(&clip.path)));
        self.console.say(format_args!(
            "{} {}{} ({} logged), with {} in the library. No footage is touched.{}",
            if is_confirmed { "Removed" } else { "This would remove" },
            if source.is_some() { "the source and " } else { "" },
            count(removal.clips.len() as u64, "clip", "clips"),
            removal.logged,
            count(removal.proxies as u64, "proxy", "proxies"),
            if is_confirmed { "" } else { " Add --yes to do it." },
        ));
        for it in &removal.string_outs {
            let loses = if is_confirmed { "has lost" } else { "would lose" };
            let entries = count(it.entries as u64, "entry", "entries");
            self.console.say(format_args!("The string-out {} {loses} {entries}.", it.name));
        }
        if removal.spared > 0 {
            let spared = count(removal.spared as u64, "more clip is", "more clips are");
            self.console.say(format_args!("{spared} missing since the list that you were shown, and kept. `rushes purge` lists them."));
        }
        if is_confirmed && library.has_work_on_farm().await? {
            self.visit_farm(&library).await;
            self.warn_of_unreached_farm(&library).await?;
        }
        Ok(())
    }

    pub(super) async fn backup(&self, folder: &Path) -> Result<()> {
        self.open_library_for_reading().await?.back_up(folder).await?;
        self.console.say(format_args!("The copy opens with --library {}", folder.display()));
        Ok(())
    }
}
