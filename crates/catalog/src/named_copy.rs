//! Which of a clip's copies a request is about.

use std::path::Path;
use std::sync::Arc;

use crate::clips::{Clip, Location};
use crate::ids::SourceId;

/// Names one copy of a clip, by as much as is known of it. The default names none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedCopy {
    /// Its source, which tells apart drives that have taken turns at a path.
    pub source: Option<SourceId>,
    /// Its path, or that of a folder above it.
    pub under: Option<Arc<Path>>,
}

impl NamedCopy {
    /// The copy in a source, at or under a path.
    pub fn new(source: Option<SourceId>, under: Option<Arc<Path>>) -> Self {
        Self { source, under }
    }
}

impl From<&Location> for NamedCopy {
    fn from(location: &Location) -> Self {
        Self::new(Some(location.source.id), Some(location.path().into()))
    }
}

impl Clip {
    /// Puts the named copy first, even if it is offline, with its source's LUT and its proxies.
    /// One that has moved within its source is still the one. If there is none, nothing changes.
    #[must_use]
    pub fn seen_as(mut self, named: &NamedCopy) -> Self {
        let ranked = self.locations.iter().enumerate().filter_map(|(at, location)| {
            let path = location.path();
            let is_in_source = named.source == Some(location.source.id);
            let is_under = named.under.as_ref().is_some_and(|under| path.starts_with(under));
            // The lowest path, so that every run chooses the same of several copies.
            (is_in_source || is_under).then_some((
                !is_in_source,
                !is_under,
                location.status,
                path,
                at,
            ))
        });
        let Some((.., path, at)) = ranked.min() else { return self };
        self.locations[..=at].rotate_right(1);
        let Location { source, lut, .. } = &self.locations[0];
        if !self.is_lut_its_own {
            self.lut.clone_from(lut);
        }
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        self.proxies.sort_by_key(|proxy| {
            let name = proxy.path.file_name().unwrap_or_default().as_encoded_bytes();
            (!proxy.path.starts_with(&source.root), !name.starts_with(stem))
        });
        self
    }
}
