//! Changing string-outs. Each call is one change that can be undone.

use std::collections::HashMap;

use rushes_catalog::{
    Edit, EntryId, MOST_ENTRIES, Mark, NamedCopy, NewEntry, StringOutChange, StringOutEdit,
    StringOutId,
};
use rushes_worker::ErrorKind;

use crate::annotations::{check_frame, checked_name};
use crate::cuts::Cut;
use crate::error::{Error, Result};
use crate::library::Library;

impl Library {
    /// Makes a string-out of some cuts, or of none. It fails with [`ErrorKind::Taken`] if one has
    /// that name.
    pub async fn create_string_out(&self, name: &str, cuts: &[Cut]) -> Result<StringOutChange> {
        let (name, entries) = (one_line_name(name)?, entries_of(self, cuts).await?);
        self.with_catalog(move |catalog| catalog.create_string_out(&name, &entries)).await
    }

    /// Adds cuts to a string-out, before one of its entries or else at its end.
    pub async fn add_to_string_out(
        &self,
        id: StringOutId,
        cuts: &[Cut],
        before: Option<EntryId>,
    ) -> Result<StringOutChange> {
        let entries = entries_of(self, cuts).await?;
        self.with_catalog(move |catalog| catalog.add_to_string_out(id, &entries, before)).await
    }

    /// Moves, trims or removes entries of a string-out, or renames or deletes it.
    pub async fn edit_string_out(
        &self,
        id: StringOutId,
        mut edit: StringOutEdit,
    ) -> Result<StringOutChange> {
        match &mut edit {
            StringOutEdit::Rename { to } => *to = one_line_name(to)?,
            &mut StringOutEdit::Trim { entry, first_frame, last_frame } => {
                let found = self.with_catalog(move |catalog| catalog.string_out(id)).await?;
                let entry = found.into_iter().flat_map(|(_, all)| all).find(|it| it.id == entry);
                // The catalog says which of the two is not there.
                if let Some((entry, frame)) = entry.zip(first_frame.max(last_frame)) {
                    check_frame(self, &mut self.clip(entry.clip).await?, frame).await?;
                }
            }
            _ => {}
        }
        self.with_catalog(move |catalog| catalog.edit_string_out(id, &edit)).await
    }
}

/// It becomes the title of a timeline, and the name of a file.
fn one_line_name(name: &str) -> Result<String> {
    let name = checked_name(name)?;
    if name.contains(char::is_control) {
        return Err(Error::request("a name is one line of text", "Choose another"));
    }
    Ok(name)
}

/// Each is checked as a select would be.
async fn entries_of(library: &Library, cuts: &[Cut]) -> Result<Vec<NewEntry>> {
    if cuts.len() > MOST_ENTRIES {
        let cause =
            format!("that is {} entries, and a string-out has at most {MOST_ENTRIES}", cuts.len());
        return Err(Error::request(cause, "Narrow the search"));
    }
    let mut ids = Vec::from_iter(cuts.iter().map(|cut| cut.clip.id));
    ids.sort_unstable();
    ids.dedup();
    let clips = library.clips(&ids).await?.into_iter().map(|clip| (clip.id, clip));
    let (mut clips, mut entries) = (HashMap::<_, _>::from_iter(clips), Vec::new());
    for Cut { clip: found, first_frame, last_frame, text } in cuts.iter().cloned() {
        let mut select = Edit::default();
        select.add_marks.push(Mark { frame: first_frame, last_frame, text: text.clone() });
        select.fault().map_or(Ok(()), |it| Err(Error::without_remedy(ErrorKind::Request, it)))?;
        let clip = clips.get_mut(&found.id).ok_or_else(|| Error::unknown("clip", found.id))?;
        // Any clip can be added whole, even one whose length is not known.
        if (first_frame, last_frame) != (0, None) {
            check_frame(library, clip, last_frame.unwrap_or(first_frame)).await?;
        }
        let entry = entries.push_mut(NewEntry::default());
        (entry.clip, entry.first_frame, entry.last_frame) = (found.id, first_frame, last_frame);
        entry.text = text;
        if found.copy != NamedCopy::default() {
            let clip = clip.clone().seen_as(&found.copy);
            entry.copy = Some((clip.location().source.id, clip.location().id));
        }
    }
    Ok(entries)
}
