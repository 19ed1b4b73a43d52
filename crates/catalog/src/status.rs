//! Whether a file can be had.

use serde::Serialize;

/// Whether a clip, one copy of it or a proxy can be had. Better states sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is there.
    Online,
    /// It is there, but damaged or not a clip.
    Unreadable,
    /// Its source is away.
    Offline,
    /// Its source is there and it is not.
    Missing,
}

impl Status {
    pub(crate) const ALL: [Self; 4] =
        [Self::Online, Self::Unreadable, Self::Offline, Self::Missing];

    pub(crate) fn of(is_present: bool, source_online: bool, is_unreadable: bool) -> Self {
        match (is_present, source_online, is_unreadable) {
            (false, ..) => Self::Missing,
            (true, false, _) => Self::Offline,
            (true, true, true) => Self::Unreadable,
            (true, true, false) => Self::Online,
        }
    }

    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        ["online", "unreadable", "offline", "missing"][self as usize]
    }
}
