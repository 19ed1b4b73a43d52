//! What string-outs there are, and what each holds.

use std::collections::{HashMap, HashSet};

use rushes_catalog::{
    Catalog, Clip, ClipId, Entry, Gap, NamedCopy, StringOut, StringOutId, StringOutRefusal,
    find_named,
};
use rushes_worker::ErrorKind;
use serde::Serialize;

use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::files::ClipInfo;
use crate::library::{FoundClip, Library};
use crate::search::describe_copy;

/// A string-out with all that it takes to show it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StringOutContents {
    /// Its number.
    pub id: StringOutId,
    /// What it is called.
    pub name: String,
    /// In order.
    pub entries: Vec<Entry>,
    /// Their clips, each once, by the copy that its first entry means.
    pub clips: Vec<ClipInfo>,
}

/// A string-out's entries, every one of which has its clip.
pub(super) struct Loaded {
    pub(super) name: String,
    pub(super) entries: Vec<Entry>,
    pub(super) clips: HashMap<ClipId, Clip>,
}

pub(super) async fn load(library: &Library, id: StringOutId) -> Result<Loaded> {
    let read = move |catalog: &Catalog| {
        let unknown = rushes_catalog::Error::StringOut(StringOutRefusal::NoStringOut(id));
        // A scan may join clips between the two reads, and their entries then have other frames.
        let mut seen = catalog.string_out(id)?;
        while let Some((string_out, entries)) = &seen {
            let ids = HashSet::<_>::from_iter(entries.iter().map(|it| it.clip));
            let clips = catalog.clips(&Vec::from_iter(ids))?;
            let again = catalog.string_out(id)?;
            if again == seen {
                let clips = HashMap::from_iter(clips.into_iter().map(|it| (it.id, it)));
                let entries = entries.iter().filter(|it| clips.contains_key(&it.clip)).cloned();
                return Ok(Loaded {
                    name: string_out.name.clone(),
                    entries: entries.collect(),
                    clips,
                });
            }
            seen = again;
        }
        Err(unknown)
    };
    library.with_catalog(read).await
}

impl Library {
    /// Every string-out, by name.
    pub async fn string_outs(&self) -> Result<Vec<StringOut>> {
        self.with_catalog(Catalog::string_outs).await
    }

    /// The string-out of this name, in any letter case.
    pub async fn string_out_named(&self, name: &str) -> Result<StringOut> {
        find_named(self.string_outs().await?, name.trim(), |it| &it.name).ok_or_else(|| {
            let cause = format!("there is no string-out {name}");
            Error::new(ErrorKind::Unknown, cause, "`rushes string-out list` shows them")
        })
    }

    /// A string-out's entries and their clips. It reads no footage.
    pub async fn string_out_contents(&self, id: StringOutId) -> Result<StringOutContents> {
        let Loaded { name, entries, mut clips } = load(self, id).await?;
        let mut described = Vec::with_capacity(clips.len());
        for entry in &entries {
            if let Some(clip) = clips.remove(&entry.clip) {
                let copy = entry.named_copy(&clip);
                described.push(describe_copy(self, clip, &copy).await);
            }
        }
        Ok(StringOutContents { id, name, entries, clips: described })
    }

    /// A string-out's entries as cuts, in order. It fails if it has none, or if the frames of one are
    /// all missing, as what was made of the rest would pass for the whole.
    pub async fn string_out_cuts(&self, name: &str) -> Result<Vec<Cut>> {
        let Loaded { name, entries, clips } =
            load(self, self.string_out_named(name).await?.id).await?;
        if entries.is_empty() {
            return Err(Error::request(format!("{name} is empty"), "Add selects or clips to it"));
        }
        let cut_of = |entry: Entry| {
            let clip = &clips[&entry.clip];
            let copy: NamedCopy = entry.named_copy(clip);
            if entry.gap == Some(Gap::Total) {
                let cause = format!("an entry of {name} is on a part of it that is missing");
                let remedy = "Put that part back and scan it, or remove the entry";
                let path = clip.clone().seen_as(&copy).location().path();
                return Err(Error::new(ErrorKind::Unavailable, cause, remedy).at(&path));
            }
            let Entry { first_frame, last_frame, text, .. } = entry;
            let clip = FoundClip { id: clip.id, copy, thumbnail: clip.thumbnail };
            Ok(Cut { clip, first_frame, last_frame, text })
        };
        entries.into_iter().map(cut_of).collect()
    }
}
