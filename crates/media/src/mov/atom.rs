//! Boxes: their headers, their children and the tables inside them (ISO 14496-12, section 4.2).

use crate::bytes::{array_at, u32_at, u64_at};
use crate::error::within;
use crate::limits::{MAX_BOX_BYTES, MAX_BOX_DEPTH, MAX_CHILD_BOXES};
use crate::window::Window;
use crate::{Error, Result};

pub(super) type Kind = [u8; 4];

/// A box's type and where its content lies in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Atom {
    pub(super) kind: Kind,
    pub(super) start: u64,
    pub(super) end: u64,
}

impl Atom {
    /// The box whose header is `header`, at `offset` in a parent that ends at `parent_end`.
    /// Its end is as declared, which may be past the parent's.
    fn parse(header: &[u8], offset: u64, parent_end: u64) -> Option<Self> {
        let (header_bytes, size) = match u32_at(header, 0)? {
            0 => (8, parent_end - offset),
            1 => (16, u64_at(header, 8)?),
            size => (8, size.into()),
        };
        let (start, end) = (offset + header_bytes, offset.checked_add(size)?);
        (start <= end.min(parent_end)).then_some(Self { kind: array_at(header, 4)?, start, end })
    }

    pub(super) fn at(file: &mut Window<'_>, offset: u64, parent_end: u64) -> Result<Option<Self>> {
        if offset >= parent_end {
            return Ok(None);
        }
        Ok(Self::parse(file.up_to(offset, 16)?, offset, parent_end))
    }

    pub(super) fn len(self) -> u64 {
        self.end - self.start
    }

    /// Its children. One that overruns is clipped, and padding or junk ends the list.
    pub(super) fn children(self, file: &mut Window<'_>) -> Result<Children> {
        let (mut children, mut offset) = (Vec::new(), self.start);
        while let Some(child) = Self::at(file, offset, self.end)? {
            children.push(Self { end: child.end.min(self.end), ..child });
            within(children.len() as u64, MAX_CHILD_BOXES as u64, "boxes inside one box")?;
            offset = child.end;
        }
        Ok(Children { parent: self, atoms: children })
    }

    pub(super) fn content<'w>(self, file: &'w mut Window<'_>) -> Result<&'w [u8]> {
        within(self.len(), MAX_BOX_BYTES, "bytes in a description box")?;
        file.exactly(self.start, self.len() as usize)
    }

    /// At most `len` bytes from the start of the content.
    pub(super) fn head<'w>(self, file: &'w mut Window<'_>, len: usize) -> Result<&'w [u8]> {
        file.up_to(self.start, self.len().min(len as u64) as usize)
    }

    pub(super) fn malformed(self, what: &'static str) -> Error {
        Error::Malformed { what, offset: self.start }
    }
}

pub(super) struct Children {
    pub(super) parent: Atom,
    pub(super) atoms: Vec<Atom>,
}

impl Children {
    pub(super) fn all(&self, kind: &Kind) -> impl Iterator<Item = Atom> {
        self.atoms.iter().copied().filter(move |atom| atom.kind == *kind)
    }

    pub(super) fn find(&self, kind: &Kind) -> Option<Atom> {
        self.all(kind).next()
    }

    /// Endless nesting in its place is over a limit, so that no other reader is asked to try.
    pub(super) fn require(
        &self,
        file: &mut Window<'_>,
        kind: &Kind,
        what: &'static str,
    ) -> Result<Atom> {
        if let Some(atom) = self.find(kind) {
            return Ok(atom);
        }
        for mut atom in self.atoms.iter().copied() {
            let mut depth = 1;
            // Zeros also read as boxes, but not as ones with names.
            while let Some(first) = Atom::at(file, atom.start, atom.end)?
                && first.kind.iter().all(u8::is_ascii_lowercase)
                && first.end <= atom.end
            {
                (atom, depth) = (first, depth + 1);
                within(depth, MAX_BOX_DEPTH, "levels of boxes")?;
            }
        }
        Err(self.parent.malformed(what))
    }
}

/// The boxes in a piece of memory, each with its content.
pub(super) fn boxes_in(bytes: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let atom = Atom::parse(bytes.get(offset..)?, offset as u64, bytes.len() as u64)?;
        offset = atom.end.min(bytes.len() as u64) as usize;
        Some((atom.kind, &bytes[atom.start as usize..offset]))
    })
}

pub(super) fn box_in<'a>(bytes: &'a [u8], kind: &Kind) -> Option<&'a [u8]> {
    boxes_in(bytes).find(|(found, _)| found == kind).map(|(_, content)| content)
}

/// Rows of equal size, read a block at a time so that a long table costs no more memory than a
/// short one.
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    start: u64,
    row_bytes: usize,
    pub(super) rows: u64,
    block_first_row: u64,
    block: Vec<u8>,
}

impl Table {
    /// The table whose row count is the four bytes before `rows_at` in the box's content.
    pub(super) fn new(
        file: &mut Window<'_>,
        atom: Atom,
        rows_at: usize,
        row_bytes: usize,
    ) -> Result<Self> {
        let rows = u32_at(atom.head(file, rows_at)?, rows_at - 4);
        let rows = rows.ok_or(atom.malformed("a table has no count of its rows"))?;
        Self::with_rows(file, atom, rows_at, row_bytes, rows.into())
    }

    pub(super) fn with_rows(
        file: &Window<'_>,
        atom: Atom,
        at: usize,
        row_bytes: usize,
        rows: u64,
    ) -> Result<Self> {
        // A writer may get a box's size wrong, but no reader could find more rows than this.
        within(rows, file.file_bytes / row_bytes as u64, "rows in a table")?;
        if at as u64 + rows * row_bytes as u64 > atom.len() {
            return Err(atom.malformed("a table has more rows than its box has room for"));
        }
        Ok(Self { start: atom.start + at as u64, row_bytes, rows, ..Self::default() })
    }

    /// A row's bytes, or `None` past the last.
    pub(super) fn row(&mut self, file: &mut Window<'_>, index: u64) -> Result<Option<&[u8]>> {
        const BLOCK_ROWS: u64 = 4096;
        if index >= self.rows {
            return Ok(None);
        }
        let first_row = index - index % BLOCK_ROWS;
        if self.block.is_empty() || first_row != self.block_first_row {
            let len = (self.rows - first_row).min(BLOCK_ROWS) as usize * self.row_bytes;
            let bytes = file.exactly(self.start + first_row * self.row_bytes as u64, len)?;
            bytes.clone_into(&mut self.block);
            self.block_first_row = first_row;
        }
        Ok(Some(&self.block[(index - first_row) as usize * self.row_bytes..][..self.row_bytes]))
    }

    /// The first two words of a row.
    pub(super) fn pair(&mut self, file: &mut Window<'_>, index: u64) -> Result<Option<(u32, u32)>> {
        Ok(self.row(file, index)?.and_then(|row| u32_at(row, 0).zip(u32_at(row, 4))))
    }

    /// A row that is one number.
    pub(super) fn number(&mut self, file: &mut Window<'_>, index: u64) -> Result<Option<u64>> {
        let join = |row: &[u8]| row.iter().fold(0, |value, &byte| (value << 8) | u64::from(byte));
        Ok(self.row(file, index)?.map(join))
    }
}
