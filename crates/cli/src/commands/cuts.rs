//! Finding the cuts that a command has chosen.

use anyhow::Result;
use rushes_engine::{Cut, FoundClip, Gap, Library, Query};

use super::Context;
use crate::arguments::CutChoice;
use crate::console::count;

impl Context<'_> {
    /// In order. There is at least one.
    pub(super) async fn cuts(&self, library: &Library, choice: CutChoice) -> Result<Vec<Cut>> {
        if let Some(name) = &choice.string_out {
            return self.cuts_of_string_out(library, name).await;
        }
        let only_matching = choice.matching_marks;
        let (clips, query) = self.chosen_clips(library, choice).await?;
        Ok(match only_matching {
            true => library.matching_marks_of(&clips, &query).await?,
            false => library.selects_of(&clips).await?,
        })
    }

    /// The clips of a choice that names no string-out, and the whole query that found them.
    pub(super) async fn chosen_clips(
        &self,
        library: &Library,
        CutChoice { paths, query, collection, sort, .. }: CutChoice,
    ) -> Result<(Vec<FoundClip>, Query)> {
        let query =
            self.narrowed(library, query.unwrap_or_default(), collection.as_deref()).await?;
        Ok((self.find_clips(library, paths, query.clone(), sort).await?, query))
    }

    async fn cuts_of_string_out(&self, library: &Library, name: &str) -> Result<Vec<Cut>> {
        library.check_sources_promptly().await?;
        let cuts = library.string_out_cuts(name).await?;
        let contents =
            library.string_out_contents(library.string_out_named(name).await?.id).await?;
        let short = contents.entries.iter().filter(|it| it.gap == Some(Gap::Partial)).count();
        if short > 0 {
            self.console.say(format_args!(
                "warning: {} cut short, as part of a take is missing. `rushes string-out show` marks them",
                count(short as u64, "entry is", "entries are")
            ));
        }
        Ok(cuts)
    }
}
