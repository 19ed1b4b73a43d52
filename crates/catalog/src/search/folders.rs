//! How many clips each source and folder shows when it is opened. Two copies in one count once.

use std::collections::{BTreeMap, HashMap};

use super::entry::Folder;
use super::index::Index;
use crate::ids::SourceId;
use crate::text::natural_order;

/// A folder, and the clips in it and below it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FolderCount {
    /// Its name.
    pub name: String,
    /// Its clips.
    pub clips: usize,
    /// Whether any lie in folders of their own.
    pub has_children: bool,
}

/// A folder's group, and whether it lies below that group's top.
type Grouping = Option<(usize, bool)>;

impl Index {
    /// For each source that has clips, how many, and whether any lie in folders of their own.
    pub fn clips_by_source(&self) -> HashMap<SourceId, (usize, bool)> {
        let mut groups = HashMap::new();
        let counts = self.count_clips(|folder| {
            let next = groups.len();
            // Its words start with the source's own name.
            Some((
                *groups.entry(folder.source).or_insert(next),
                folder.words.matches('/').count() > 2,
            ))
        });
        groups.into_iter().map(|(source, group)| (source, counts[group])).collect()
    }

    /// The folders with clips that are directly inside an absolute path, in one source or in any.
    pub fn subfolders(&self, path: &str, source: Option<SourceId>) -> Vec<FolderCount> {
        let (prefix, mut groups) = (format!("{}/", path.trim_end_matches('/')), BTreeMap::new());
        let counts = self.count_clips(|folder| {
            let rest = folder
                .path
                .strip_prefix(&prefix)
                .filter(|_| source.is_none_or(|it| it == folder.source))?;
            let ((name, below), next) = (rest.split_once('/')?, groups.len());
            Some((*groups.entry(name).or_insert(next), !below.is_empty()))
        });
        let describe = |(name, group): (&str, usize)| {
            let (clips, has_children) = counts[group];
            (clips > 0).then(|| FolderCount { name: name.into(), clips, has_children })
        };
        let mut children = Vec::from_iter(groups.into_iter().filter_map(describe));
        children.sort_by(|a, b| natural_order(&a.name.to_lowercase(), &b.name.to_lowercase()));
        children
    }

    /// For each group, its clips and whether any lies below its top.
    fn count_clips<'a>(
        &'a self,
        group_of: impl FnMut(&'a Folder) -> Grouping,
    ) -> Vec<(usize, bool)> {
        let groupings = Vec::from_iter(self.folders.iter().map(group_of));
        // Each with the last clip that was counted in it.
        let mut counts = vec![(0, false, None); groupings.len()];
        for entry in &self.entries {
            for (group, is_below) in
                entry.places.iter().filter_map(|at| groupings[at.folder as usize])
            {
                let (clips, has_children, last) = &mut counts[group];
                *clips += usize::from(last.replace(entry.id) != Some(entry.id));
                *has_children |= is_below;
            }
        }
        counts.into_iter().map(|(clips, has_children, _)| (clips, has_children)).collect()
    }
}
