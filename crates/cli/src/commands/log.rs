//! `tag`, `mark`, `undo` and `redo`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use rushes_engine::{ClipId, Direction, Edit, FoundClip, Library, Query, Sort};

use super::Context;
use super::list::{search, search_among};
use crate::arguments::{Mark, Tag};
use crate::console::count;

impl Context<'_> {
    /// The clips that match, in order. If there are paths, only those at them, offline ones too.
    pub(super) async fn find_clips(
        &self,
        library: &Library,
        paths: Vec<PathBuf>,
        query: Query,
        sort: Sort,
    ) -> Result<Vec<FoundClip>> {
        let mut clips = Vec::new();
        if paths.is_empty() {
            library.check_sources_promptly().await?;
            clips.extend(search(library, &query, sort).await?.ids.into_iter().map(FoundClip::from));
        } else {
            let mut named = self.clips_at(library, paths).await?;
            let ids = Vec::from_iter(named.keys().copied());
            library.check_sources_of(&ids).await?;
            let ids = search_among(library, ids, &query, sort).await?;
            clips.extend(ids.iter().filter_map(|id| named.remove(id)));
        }
        library.narrow_copies(&mut clips, &query).await?;
        if clips.is_empty() {
            bail!("no clip matches. `rushes list` shows what the library has");
        }
        Ok(clips)
    }

    pub(super) async fn find_one_clip(&self, library: &Library, file: &Path) -> Result<FoundClip> {
        let mut clips =
            self.find_clips(library, vec![file.into()], Query::default(), Sort::default()).await?;
        if clips.len() > 1 {
            bail!("{} holds {} clips. Name one", file.display(), clips.len())
        }
        Ok(clips.remove(0))
    }

    /// Each with the first copy that was found.
    async fn clips_at(
        &self,
        library: &Library,
        paths: Vec<PathBuf>,
    ) -> Result<HashMap<ClipId, FoundClip>> {
        library.check_sources_near(&paths).await?;
        let (mut named, mut to_scan) = (Vec::new(), Vec::new());
        for path in paths {
            match library.offline_copies_at(&path).await? {
                Some(clips) => named.extend(clips),
                None => to_scan.push(path),
            }
        }
        if !to_scan.is_empty() {
            named.extend(self.choose_clips(library, to_scan, None).await?);
            self.console.hide_progress();
        }
        Ok(named.into_iter().rev().map(|clip| (clip.id, clip)).collect())
    }

    pub(super) async fn tag(&self, tag: Tag) -> Result<()> {
        let (library, mut edit) = (self.open_library().await?, Edit::default());
        (edit.rating, edit.note, edit.fields) =
            (tag.rating, tag.note, tag.field.into_iter().collect());
        (edit.add_keywords, edit.remove_keywords) = (tag.keyword, tag.remove_keyword);
        (edit.add_to, edit.remove_from) = (tag.collection, tag.remove_from);
        let clips = self
            .find_clips(&library, tag.paths, tag.query.unwrap_or_default(), Sort::default())
            .await?;
        self.apply(&library, clips, edit).await
    }

    pub(super) async fn mark(&self, Mark { file, at, to, text, remove }: Mark) -> Result<()> {
        let (library, mut edit) = (self.open_library().await?, Edit::default());
        let found = self.find_one_clip(&library, &file).await?;
        let clip = found.id;
        let mut frames = Vec::new();
        for text in at.iter().chain(&to) {
            frames.push(library.frame_named(clip, text).await?);
        }
        let mark = frames.first().map(|&frame| rushes_engine::Mark {
            frame,
            last_frame: frames.get(1).copied(),
            text,
        });
        edit.clear_marks = mark.is_none();
        if remove { &mut edit.remove_marks } else { &mut edit.add_marks }.extend(mark);
        self.apply(&library, vec![found], edit).await
    }

    async fn apply(&self, library: &Library, clips: Vec<FoundClip>, edit: Edit) -> Result<()> {
        let clips = Vec::from_iter(clips.iter().map(|clip| clip.id));
        let (chosen, change) = (clips.len() as u64, library.edit(clips, edit).await?);
        let undo = if change.clips > 1 { " `rushes undo` takes it back." } else { "" };
        self.console.say(format_args!(
            "Changed {} of {}: {}.{undo}",
            change.clips,
            count(chosen, "clip", "clips"),
            change.description
        ));
        Ok(())
    }

    pub(super) async fn step(&self, direction: Direction) -> Result<()> {
        let (verb, did) =
            if direction == Direction::Undo { ("undo", "Undid") } else { ("redo", "Redid") };
        let change = self.open_library().await?.step(direction).await?;
        let change = change.with_context(|| format!("there is nothing to {verb}"))?;
        let clips = match change.clips as u64 {
            0 => String::new(),
            clips => format!(" on {}", count(clips, "clip", "clips")),
        };
        self.console.say(format_args!("{did} {}{clips}.", change.description));
        Ok(())
    }
}
