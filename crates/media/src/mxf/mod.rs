//! MXF (SMPTE ST 377-1).
//!
//! A file is a run of items (`klv`), grouped into partitions. Its metadata is `sets`, which make
//! `packages`, whose tracks are its `streams`. Of the essence, only the start of the first frame
//! is ever read.

mod atom;
mod codec;
mod colour;
mod describe;
mod essence;
mod frames;
mod index;
mod klv;
mod maker;
mod order;
mod origin;
mod p2;
mod packages;
mod partition;
mod picture;
mod sets;
mod sound;
mod streams;

use std::io::{Read, Seek};

pub use self::atom::Atom;
use self::describe::Header;
pub use self::order::StoredFrame;
pub use self::p2::read_p2_xml;
use self::packages::Packages;
use self::partition::Partition;
use self::sets::Sets;
use self::streams::streams;
use crate::window::Window;
use crate::{Error, Result};

/// `None` if this is no MXF file. Without `may_have_run_in`, one must start at its first byte.
pub(crate) fn read(mut input: impl Read + Seek, may_have_run_in: bool) -> Result<Option<Header>> {
    let file = &mut Window::new(&mut input)?;
    let header = Partition::header(file)?.filter(|it| it.start == 0 || may_have_run_in);
    let Some(header) = header else { return Ok(None) };
    let sets = Sets::latest(file, &header)?;
    describe::describe(file, &header, &Packages::new(&sets)?).map(Some)
}

/// Each edit unit of the picture in stored order, from the index alone: no essence is read.
///
/// Where an index gives no order, as FFmpeg's does not for H.264, it follows from the kinds of
/// picture. I- and P-frames then have their exact places, and each run of B-frames has the right
/// places, though perhaps not in the right order.
///
/// `None` if this is no MXF file with a picture and a complete, consistent index, or if it starts
/// with pictures that cannot be decoded.
pub fn stored_frames(mut input: impl Read + Seek) -> Result<Option<Vec<StoredFrame>>> {
    unless_malformed(|| {
        let file = &mut Window::new(&mut input)?;
        let Some(header) = Partition::header(file)? else { return Ok(None) };
        let sets = Sets::latest(file, &header)?;
        let packages = Packages::new(&sets)?;
        let Some(picture) = streams(&packages).into_iter().find(|it| it.is_picture()) else {
            return Ok(None);
        };
        Ok(index::read(file, &header, &picture)?.as_ref().and_then(order::frames_of))
    })
}

/// Whether it may say what any of its sound channels is for (ST 377-4). Few files do.
pub fn has_channel_labels(mut input: impl Read + Seek) -> Result<bool> {
    const AUDIO_CHANNEL_LABEL: u8 = 0x6B;
    let file = &mut Window::new(&mut input)?;
    let Some(header) = Partition::header(file)? else { return Ok(true) };
    Ok(Sets::latest(file, &header)?.of_class(AUDIO_CHANNEL_LABEL).next().is_some())
}

/// `None` unless this is an OP-Atom file of picture or sound. Any other MXF file costs one read.
pub fn read_atom(mut input: impl Read + Seek) -> Result<Option<Atom>> {
    unless_malformed(|| {
        let file = &mut Window::new(&mut input)?;
        let Some(header) = Partition::header(file)?.filter(|it| it.is_atom) else {
            return Ok(None);
        };
        let sets = Sets::latest(file, &header)?;
        let packages = Packages::new(&sets)?;
        Ok(Atom::of(&packages, &streams(&packages)))
    })
}

fn unless_malformed<T>(read: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    match read() {
        Err(Error::Malformed { .. }) => Ok(None),
        result => result,
    }
}
