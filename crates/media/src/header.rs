//! Picks the header reader for a file.

use std::io::{Read, Seek};
use std::path::Path;

use crate::cards::has_extension;
use crate::envelope::is_cut_short;
use crate::{Error, Metadata, Result, dng, has_sound_extension, mov, mxf, r3d, wav};

/// What [`read_header`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Header {
    /// The clip's description.
    pub metadata: Metadata,
    /// How much of the description is filled in.
    pub coverage: Coverage,
}

/// How much of a file the readers here could describe.
#[derive(Debug)]
#[non_exhaustive]
pub enum Coverage {
    /// All of it.
    Complete,
    /// The codec's name, bit depth, colour and field order need a look at the frames. In MXF, so
    /// may the sound's codec.
    NeedsDecoder,
    /// No reader here knows the container. Only [`Metadata::cut_short`] is set.
    UnknownContainer,
    /// It is a QuickTime, MP4 or MXF file that breaks the rules, and at most
    /// [`Metadata::cut_short`] is set. Many writers bend them, so a more lenient reader may succeed.
    /// If none does, this is the error to report.
    Malformed(Error),
}

/// Reads a file's header with the reader that suits it.
///
/// The content decides, except that a DNG is known by the extension of `name`, as any TIFF starts
/// the same way, and only a file that is named as sound is tried as WAV. An error is final: it is not worth asking another reader.
pub fn read_header(mut file: impl Read + Seek, name: &Path) -> Result<Header> {
    if has_sound_extension(name)
        && let Some(metadata) = wav::describe(&mut file)?
    {
        return Ok(Header { metadata, coverage: Coverage::Complete });
    }
    let (metadata, coverage) = match mov::read(&mut file) {
        Ok(Some(movie)) if movie.needs_decoder => (movie.metadata, Coverage::NeedsDecoder),
        Ok(Some(movie)) => (movie.metadata, Coverage::Complete),
        Ok(None) if has_extension(name, &["dng"]) => {
            (dng::read(file)?.ok_or(Error::NotDng)?, Coverage::Complete)
        }
        Ok(None) => match r3d::read(&mut file)? {
            Some(metadata) => (metadata, Coverage::Complete),
            None => read_mxf_or_length(file, name)?,
        },
        Err(error @ Error::Malformed { .. }) => (Metadata::default(), Coverage::Malformed(error)),
        Err(error) => return Err(error),
    };
    Ok(Header { metadata, coverage })
}

fn read_mxf_or_length(mut file: impl Read + Seek, name: &Path) -> Result<(Metadata, Coverage)> {
    let coverage = match mxf::read(&mut file, has_extension(name, &["mxf"])) {
        Ok(Some(mxf)) if mxf.needs_decoder => return Ok((mxf.metadata, Coverage::NeedsDecoder)),
        Ok(Some(mxf)) => return Ok((mxf.metadata, Coverage::Complete)),
        Ok(None) => Coverage::UnknownContainer,
        Err(error @ Error::Malformed { .. }) => Coverage::Malformed(error),
        Err(error) => return Err(error),
    };
    Ok((Metadata { cut_short: is_cut_short(file)?, ..Metadata::default() }, coverage))
}
