//! Thumbnails: which are due, making them, and keeping them.

mod due;
mod make;

pub(crate) use self::due::make_due_thumbnails;
pub(crate) use self::make::make_other_look;
