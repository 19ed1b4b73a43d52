//! `string-out`.

use anyhow::{Context as _, Result, bail};
use rushes_engine::{
    ClipId, Cut, EntryId, Gap, Library, StringOutChange, StringOutEdit, TimedEntry,
};

use super::Context;
use crate::arguments::{Addition, StringOutAction, StringOuts};
use crate::console::{count, printable};

const HEADINGS: &str = "  ENTRY    STARTS AT  SOURCE IN    SOURCE OUT    FRAMES       LENGTH  PATH";

/// As in `1:02:03.040`.
pub(super) fn clock(seconds: f64) -> String {
    let ms = (seconds * 1000.0).round() as u64;
    format!("{}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

fn row(timed: &TimedEntry) -> String {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let notes = [
        timed.entry.text.lines().next(),
        Some(timed.status).filter(|&status| status != "online"),
        timed.entry.gap.map(|gap| match gap {
            Gap::Partial => "cut short by a missing part",
            Gap::Total => "on a missing part",
        }),
    ];
    printable(format_args!(
        "{:>7} {:>12}  {:12} {:12} {:>7} {:>12}  {}{}",
        timed.entry.id,
        clock(timed.start_s),
        or_dash(timed.source_in.clone()),
        or_dash(timed.source_out.clone()),
        or_dash(timed.frames.map(|frames| frames.to_string())),
        or_dash(timed.duration_s.map(clock)),
        timed.path,
        String::from_iter(notes.into_iter().flatten().map(|note| format!("  ({note})"))),
    ))
}

async fn frame_named(library: &Library, clip: ClipId, text: Option<String>) -> Result<Option<u64>> {
    let Some(text) = text else { return Ok(None) };
    Ok(Some(library.frame_named(clip, &text).await?))
}

async fn clip_of(library: &Library, name: &str, entry: EntryId) -> Result<ClipId> {
    let contents = library.string_out_contents(library.string_out_named(name).await?.id).await?;
    let found = contents.entries.iter().find(|it| it.id == entry).map(|it| it.clip);
    found.with_context(|| {
        format!("{name} has no entry {entry}. `rushes string-out show` lists them")
    })
}

impl Context<'_> {
    pub(super) async fn string_outs(
        &self,
        StringOuts { action, format }: StringOuts,
    ) -> Result<()> {
        use StringOutAction::{Add, Create, Delete, List, Move, Remove, Rename, Show, Trim};
        let action = action.unwrap_or(List);
        let library = match action {
            List | Show { .. } => self.open_library_for_reading().await?,
            _ => self.open_library().await?,
        };
        let id_of = async |name: &str| library.string_out_named(name).await.map(|it| it.id);
        let edit = async |name: &str, edit| library.edit_string_out(id_of(name).await?, edit).await;
        let change = match action {
            List => return self.list_string_outs(&library, format.json).await,
            Show { name } => return self.show_string_out(&library, &name, format.json).await,
            Create { name, addition } => {
                library.create_string_out(&name, &self.cuts_to_add(&library, addition).await?).await
            }
            Add { name, addition, before } => {
                let (id, cuts) = (id_of(&name).await?, self.cuts_to_add(&library, addition).await?);
                library.add_to_string_out(id, &cuts, before).await
            }
            Move { name, entries, before, .. } => {
                edit(&name, StringOutEdit::Move { entries, before }).await
            }
            Trim { name, entry, at, to } => {
                let clip = clip_of(&library, &name, entry).await?;
                let first_frame = frame_named(&library, clip, at).await?;
                let last_frame = frame_named(&library, clip, to).await?;
                edit(&name, StringOutEdit::Trim { entry, first_frame, last_frame }).await
            }
            Remove { name, entries } => edit(&name, StringOutEdit::Remove { entries }).await,
            Rename { name, to } => edit(&name, StringOutEdit::Rename { to }).await,
            Delete { name } => edit(&name, StringOutEdit::Delete {}).await,
        };
        self.report_change(&change?, format.json)
    }

    async fn cuts_to_add(&self, library: &Library, addition: Addition) -> Result<Vec<Cut>> {
        let Addition { choice, whole, at, to, text } = addition;
        let has_frames = at.is_some() || to.is_some();
        let mut cuts = if !choice.is_given() {
            if whole || has_frames || text.is_some() {
                bail!("no clip is chosen. Give a path, --query or --collection");
            }
            Vec::new()
        } else if whole || has_frames {
            self.chosen_clips(library, choice).await?.0.into_iter().map(Cut::whole).collect()
        } else {
            self.cuts(library, choice).await?
        };
        if has_frames {
            let [cut] = &mut cuts[..] else {
                bail!("{} clips are chosen, and frames are those of one. Name one", cuts.len())
            };
            cut.first_frame = frame_named(library, cut.clip.id, at).await?.unwrap_or(0);
            cut.last_frame = frame_named(library, cut.clip.id, to).await?;
        }
        if let Some(text) = text {
            cuts.iter_mut().for_each(|cut| cut.text.clone_from(&text));
        }
        Ok(cuts)
    }

    pub(super) fn report_change(&self, change: &StringOutChange, as_json: bool) -> Result<()> {
        if as_json {
            self.console.print(&serde_json::to_string(change)?);
        }
        match &change.description {
            Some(what) => {
                self.console.say(format_args!("Done: {what}. `rushes undo` takes it back."))
            }
            None => self.console.say("It was so already."),
        }
        Ok(())
    }

    async fn list_string_outs(&self, library: &Library, as_json: bool) -> Result<()> {
        let all = library.string_outs().await?;
        if all.is_empty() && !as_json {
            self.console.say("There is none yet. Make one with `rushes string-out create NAME`.");
        }
        for it in all {
            let entries = count(it.entries as u64, "entry", "entries");
            self.console.print(&match as_json {
                true => serde_json::to_string(&it)?,
                false => printable(format_args!("{:24} {entries}", it.name)),
            });
        }
        Ok(())
    }

    async fn show_string_out(&self, library: &Library, name: &str, as_json: bool) -> Result<()> {
        let id = library.string_out_named(name).await?.id;
        library.check_sources_promptly().await?;
        let entries = library.timed_entries(id).await?;
        if !as_json && !entries.is_empty() {
            self.console.print(HEADINGS);
        }
        for entry in &entries {
            self.console.print(&if as_json { serde_json::to_string(entry)? } else { row(entry) });
        }
        if !as_json {
            let length = clock(entries.iter().filter_map(|it| it.duration_s).sum());
            let entries = count(entries.len() as u64, "entry", "entries");
            self.console.say(format_args!("{entries}, {length} long."));
        }
        Ok(())
    }
}
