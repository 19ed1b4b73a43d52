//! Which of a clip's copies a request is about.

use std::path::Path;
use std::sync::Arc;

use crate::annotations::string_outs::Entry;
use crate::clips::{Clip, Location};
use crate::ids::SourceId;
use crate::proxies::Proxy;
use crate::status::Status;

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

    /// Whether it names a source, and a copy is neither in that nor under its path.
    pub fn rules_out(&self, copy: &Location) -> bool {
        self.source.is_some() && self.tests(copy) == [false; 2]
    }

    /// Whether a copy is both in its source and under its path.
    pub fn includes(&self, copy: &Location) -> bool {
        self.tests(copy) == [true; 2]
    }

    /// Whether a copy is in its source, and whether it is under its path.
    fn tests(&self, copy: &Location) -> [bool; 2] {
        let is_under = self.under.as_ref().is_some_and(|under| copy.path().starts_with(under));
        [self.source == Some(copy.source.id), is_under]
    }
}

impl From<&Location> for NamedCopy {
    fn from(location: &Location) -> Self {
        Self::new(Some(location.source.id), Some(location.path().into()))
    }
}

/// Whether a proxy has the name that one made from a copy would have, for any editor.
pub(crate) fn is_named_after(proxy: &Path, copy: &Location) -> bool {
    let [own, original] = [proxy, &copy.relative_path]
        .map(|it| it.file_stem().unwrap_or_default().as_encoded_bytes());
    matches!(own.strip_prefix(original), Some(b"" | b"_Proxy"))
}

impl Clip {
    /// Puts the named copy first, even if it is offline, with its source's LUT and its proxies.
    /// One that has moved within its source is still the one. If there is none, nothing changes.
    #[must_use]
    pub fn seen_as(mut self, named: &NamedCopy) -> Self {
        let ranked = self.locations.iter().enumerate().filter_map(|(at, location)| {
            let [is_in_source, is_under] = named.tests(location);
            // The lowest path, so that every run chooses the same of several copies.
            let rank = || (!is_in_source, !is_under, location.rank(), location.path(), at);
            (is_in_source || is_under).then(rank)
        });
        let Some((.., at)) = ranked.min() else { return self };
        self.locations[..=at].rotate_right(1);
        let copy = &self.locations[0];
        if !self.is_lut_its_own {
            self.lut.clone_from(&copy.lut);
        }
        self.proxies.sort_by_key(|Proxy { path, .. }| {
            (!path.starts_with(&copy.source.root), !is_named_after(path, copy))
        });
        self.chapter_proxies.sort_by_key(|proxy| !proxy.path.starts_with(&copy.source.root));
        self
    }
}

impl Entry {
    /// The copy of its clip that was meant, or else another in that source. A missing one is not.
    pub fn named_copy(&self, clip: &Clip) -> NamedCopy {
        let copies = || clip.locations.iter().filter(|it| it.status != Status::Missing);
        let same = copies().find(|it| Some(it.id) == self.location);
        let copy = same.or_else(|| copies().find(|it| Some(it.source.id) == self.source));
        copy.map(Into::into).unwrap_or_default()
    }
}
