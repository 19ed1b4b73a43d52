//! Entries of string-outs whose take is missing, while another has their pictures.
//!
//! A take that is moved, and gains or loses chapters on the way, is a new clip. Scans may see its
//! going and its coming in either order.

use rushes_media::TakePart;

use super::succession::{parts_of_clip, takes_sharing};
use crate::annotations::string_outs::{has_entries, rescue};
use crate::clips::{Clip, Loader};
use crate::connection::Write;
use crate::error::Result;
use crate::ids::ClipId;
use crate::status::Status;

fn is_missing(clip: &Clip) -> bool {
    clip.location().status == Status::Missing
}

/// For a clip that has just lost a copy.
pub(super) fn rescue_entries_of(write: &Write<'_>, id: ClipId) -> Result<()> {
    if !has_entries(write.sql, id)? {
        return Ok(());
    }
    let Some(clip) = Loader::new(write.sql).clip(id)?.filter(is_missing) else { return Ok(()) };
    let parts = parts_of_clip(write.sql, &clip, &clip.location().relative_path)?;
    let takes = takes_sharing(write.sql, id, &parts)?;
    let mut present = takes.iter().filter(|(take, _)| !is_missing(take));
    present.try_for_each(|(take, own)| rescue(write, [id, take.id], [&parts, own]))
}

/// For a clip that has just been found.
pub(super) fn rescue_entries_into(write: &Write<'_>, id: ClipId, parts: &[TakePart]) -> Result<()> {
    let takes = takes_sharing(write.sql, id, parts)?;
    let mut missing = takes.iter().filter(|(take, _)| is_missing(take));
    missing.try_for_each(|(take, own)| rescue(write, [take.id, id], [own, parts]))
}
