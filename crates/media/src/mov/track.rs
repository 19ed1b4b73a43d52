//! A `trak` box: its headers, and where its tables are.

use super::atom::{Atom, Children, Kind, boxes_in};
use crate::Result;
use crate::bytes::{array_at, u32_at, u64_at};
use crate::window::Window;

/// What `mvhd` and `mdhd` share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub(super) created: u64,
    pub(super) timescale: u32,
    pub(super) duration: u64,
}

impl Clock {
    pub(super) fn read(file: &mut Window<'_>, atom: Atom) -> Result<Self> {
        let bytes = atom.head(file, 32)?;
        let parse = || {
            let (created, timescale, duration) = if *bytes.first()? == 1 {
                (u64_at(bytes, 4)?, u32_at(bytes, 20)?, u64_at(bytes, 24)?)
            } else {
                (u32_at(bytes, 4)?.into(), u32_at(bytes, 12)?, u32_at(bytes, 16)?.into())
            };
            let is_unknown = duration == u64::MAX || duration == u64::from(u32::MAX);
            let duration = if is_unknown { 0 } else { duration };
            Some(Self { created, timescale: timescale.max(1), duration })
        };
        parse().ok_or(atom.malformed("a movie or media header is too short"))
    }

    pub(super) fn seconds(self, ticks: u64) -> f64 {
        ticks as f64 / f64::from(self.timescale)
    }
}

/// The upper left of the display matrix that starts at `at`, row by row.
pub(super) fn matrix_at(bytes: &[u8], at: usize) -> Option<[f64; 4]> {
    let cell =
        |index: usize| Some(f64::from(u32_at(bytes, at + 4 * index)?.cast_signed()) / 65536.);
    Some([cell(0)?, cell(1)?, cell(3)?, cell(4)?])
}

pub(super) struct Track {
    pub(super) id: u32,
    pub(super) enabled: bool,
    pub(super) matrix: [f64; 4],
    /// Width and height as shown, in 16.16 fixed point.
    pub(super) shown_size: (u32, u32),
    /// The matrix and that size, as they are stored.
    pub(super) placement: Vec<u8>,
    pub(super) handler: Kind,
    /// The `hdlr` box, which also has a name.
    pub(super) handler_box: Atom,
    /// The `tref` box, which names other tracks.
    pub(super) references: Option<Atom>,
    pub(super) clock: Clock,
    pub(super) edit_list: Option<Atom>,
    /// The type of the first sample description, its content, and where that lies in the file.
    pub(super) format: Kind,
    pub(super) description: Vec<u8>,
    pub(super) description_offset: u64,
    pub(super) tables: Children,
}

impl Track {
    /// `None` for a track that describes no samples.
    pub(super) fn read(file: &mut Window<'_>, trak: Atom) -> Result<Option<Self>> {
        let children = trak.children(file)?;
        let media = children.require(file, b"mdia", "a track has no media")?.children(file)?;
        let (Some(handler), Some(information)) = (media.find(b"hdlr"), media.find(b"minf")) else {
            return Ok(None);
        };
        let Some(tables) = information.children(file)?.find(b"stbl") else { return Ok(None) };
        let tables = tables.children(file)?;
        let Some(descriptions) = tables.find(b"stsd") else { return Ok(None) };
        let entries = descriptions.content(file)?.get(8..).unwrap_or_default();
        let Some((format, description)) = boxes_in(entries).next() else { return Ok(None) };
        let description = description.to_vec();

        let media_header = media.require(file, b"mdhd", "a track has no media header")?;
        let header = children.require(file, b"tkhd", "a track has no header")?;
        let bytes = header.head(file, 96)?;
        let (id_at, matrix_start) = if bytes.first() == Some(&1) { (20, 52) } else { (12, 40) };
        let size = u32_at(bytes, matrix_start + 36).zip(u32_at(bytes, matrix_start + 40));
        let (Some(id), Some(matrix), Some(shown_size)) =
            (u32_at(bytes, id_at), matrix_at(bytes, matrix_start), size)
        else {
            return Err(header.malformed("a track header is too short"));
        };
        Ok(Some(Self {
            id,
            enabled: bytes[3] & 1 == 1,
            matrix,
            shown_size,
            placement: bytes[matrix_start..][..44].into(),
            handler: array_at(handler.head(file, 12)?, 8).unwrap_or_default(),
            handler_box: handler,
            references: children.find(b"tref"),
            clock: Clock::read(file, media_header)?,
            edit_list: match children.find(b"edts") {
                Some(edits) => edits.children(file)?.find(b"elst"),
                None => None,
            },
            format,
            description,
            description_offset: descriptions.start + 16,
            tables,
        }))
    }
}
