//! MXF (SMPTE ST 377-1).

mod index;
mod klv;
mod order;
mod packages;
mod partition;
mod sets;
mod streams;

use std::io::{Read, Seek};

pub use self::order::StoredFrame;
use self::packages::Packages;
use self::partition::Partition;
use self::sets::Sets;
use self::streams::streams;
use crate::window::Window;
use crate::{Error, Result};

/// Each edit unit of the picture in stored order, from the index alone: no essence is read.
///
/// Where an index gives no order, as FFmpeg's does not for H.264, it follows from the kinds of
/// picture. I- and P-frames then have their exact places, and each run of B-frames has the right
/// places, though perhaps not in the right order.
///
/// `None` if this is no MXF file with a picture and a complete, consistent index, or if it starts
/// with pictures that cannot be decoded.
pub fn stored_frames(mut input: impl Read + Seek) -> Result<Option<Vec<StoredFrame>>> {
    let file = &mut Window::new(&mut input)?;
    let mut read = || {
        let Some(header) = Partition::header(file)? else { return Ok(None) };
        let sets = Sets::latest(file, &header)?;
        let packages = Packages::new(&sets)?;
        let Some(picture) = streams(&packages).into_iter().find(|it| it.is_picture()) else {
            return Ok(None);
        };
        Ok(index::read(file, &header, &picture)?.as_ref().and_then(order::frames_of))
    };
    match read() {
        Err(Error::Malformed { .. }) => Ok(None),
        result => result,
    }
}
