//! Keeping a clip's words up to date with the subtitles beside it and in it. It needs no model.

mod origins;
mod reading;
mod refresh;

pub(crate) use self::refresh::refresh_subtitles;
