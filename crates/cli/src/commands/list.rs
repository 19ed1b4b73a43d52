//! `list`.

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;
use rushes_engine::{ClipId, Library, Page, Query, Sort};

use super::Context;
use crate::arguments::{Arguments, List};
use crate::table;

const CLIPS_AT_ONCE: usize = 512;

/// Every clip that matches as the drives are now.
pub(super) async fn search(library: &Library, query: &Query, sort: Sort) -> Result<Page> {
    if query.asks_for_proxies() {
        library.check_proxies(None).await?;
    }
    Ok(library.search(query.clone(), sort, 0, usize::MAX).await?)
}

/// The same among some clips.
pub(super) async fn search_among(
    library: &Library,
    clips: Vec<ClipId>,
    query: &Query,
    sort: Sort,
) -> Result<Vec<ClipId>> {
    if query.asks_for_proxies() {
        library.check_proxies(Some(&clips)).await?;
    }
    Ok(library.search_among(clips, query.clone(), sort).await?)
}

impl Context<'_> {
    /// A query, within a collection or a saved search if one is named.
    pub(super) async fn narrowed(
        &self,
        library: &Library,
        query: Query,
        name: Option<&str>,
    ) -> Result<Query> {
        let Some(name) = name else { return Ok(query) };
        Ok(query.and(library.collection(name).await?.query.parse()?))
    }

    pub(super) async fn list(
        &self,
        List { query, more, collection, sort, format }: List,
    ) -> Result<()> {
        let text = Vec::from_iter(query.into_iter().chain(more)).join(" ");
        let wrong_usage = |error| Arguments::command().error(ErrorKind::InvalidValue, error).exit();
        let query: Query = text.parse().unwrap_or_else(wrong_usage);
        let library = self.open_library_for_reading().await?;
        library.check_sources_promptly().await?;
        let query = self.narrowed(&library, query, collection.as_deref()).await?;
        let Page { ids, totals, .. } = search(&library, &query, sort).await?;
        if !query.asks_for_proxies() {
            library.check_proxies(Some(&ids)).await?;
        }
        match (format.json, ids.len(), text.is_empty() && collection.is_none()) {
            (true, ..) => {}
            (_, 0, true) => self.console.say(format_args!(
                "The library is empty. Add footage with `rushes scan FOLDER`. It is in {}.",
                self.library_folder()?.display()
            )),
            (_, 0, false) => self.console.say("No clip matches."),
            _ => drop(self.console.print(table::HEADINGS)),
        }
        let line =
            |clip| if format.json { serde_json::to_string(&clip) } else { Ok(table::row(&clip)) };
        for ids in ids.chunks(CLIPS_AT_ONCE) {
            let lines: Result<Vec<_>, _> =
                library.describe_found(ids, &query).await?.into_iter().map(line).collect();
            if !self.console.print(&lines?.join("\n")) {
                return Ok(());
            }
        }
        if !format.json && !ids.is_empty() {
            self.console.say(table::sum(ids.len(), totals));
        }
        Ok(())
    }
}
