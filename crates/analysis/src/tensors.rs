//! Files of named tensors, in the safetensors format: a length, a JSON header, and the values.
//!
//! Models are published so, and stay so once they are prepared. A tensor is read only when it is asked
//! for, so a file of gigabytes costs no more memory than its largest tensor.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

/// Real headers have under 100 KB.
const MOST_HEADER_BYTES: u64 = 4 << 20;
/// In the metadata, that of all the values.
const CHECKSUM: &str = "crc32";

/// A type that a tensor can hold.
pub trait Element: Pod {
    /// Its name in the header.
    const NAME: &str;
}

impl Element for f32 {
    const NAME: &str = "F32";
}

impl Element for i8 {
    const NAME: &str = "I8";
}

impl Element for u8 {
    const NAME: &str = "U8";
}

impl Element for u32 {
    const NAME: &str = "U32";
}

#[derive(Serialize, Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

#[derive(Default, Serialize, Deserialize)]
struct Header {
    #[serde(rename = "__metadata__", default)]
    metadata: BTreeMap<String, String>,
    #[serde(flatten)]
    entries: BTreeMap<String, Entry>,
}

pub(crate) fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

/// An open file of tensors.
pub struct Tensors {
    file: File,
    header: Header,
    data_start: u64,
}

impl Tensors {
    /// Reads the header, and checks that the file has all that it lists.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let header_bytes = u64::from_le_bytes(length);
        if header_bytes > MOST_HEADER_BYTES {
            return Err(invalid("it is not a file of tensors"));
        }
        let mut json = vec![0; header_bytes as usize];
        file.read_exact(&mut json)?;
        let (header, data_start): (Header, _) = (serde_json::from_slice(&json)?, 8 + header_bytes);
        let data_bytes = file.metadata()?.len().saturating_sub(data_start);
        let is_inside =
            |&Entry { data_offsets: [start, end], .. }| start <= end && end <= data_bytes;
        if !header.entries.values().all(is_inside) {
            return Err(invalid("it is cut short"));
        }
        Ok(Self { file, header, data_start })
    }

    /// What the writer called this set of tensors.
    pub fn id(&self) -> Option<&str> {
        self.header.metadata.get("id").map(String::as_str)
    }

    /// Reads all of a file that [`TensorWriter`] wrote. Damaged weights give wrong results and no error.
    pub fn verify(&self) -> io::Result<()> {
        let mut data = BufReader::with_capacity(256 << 10, &self.file);
        data.seek(SeekFrom::Start(self.data_start))?;
        let mut sum = crc32fast::Hasher::new();
        while let bytes @ [_, ..] = data.fill_buf()? {
            let count = bytes.len();
            sum.update(bytes);
            data.consume(count);
        }
        let is_whole = self.header.metadata.get(CHECKSUM) == Some(&sum.finalize().to_string());
        if is_whole { Ok(()) } else { Err(invalid("it is damaged")) }
    }

    /// The names of the tensors of one type.
    pub(crate) fn names<T: Element>(&self) -> impl Iterator<Item = &str> {
        let entries = self.header.entries.iter();
        entries.filter(|(_, entry)| entry.dtype == T::NAME).map(|(name, _)| name.as_str())
    }

    /// Whether any name starts so.
    pub(crate) fn has(&self, prefix: &str) -> bool {
        let mut later = self.header.entries.range(prefix.to_owned()..);
        later.next().is_some_and(|(name, _)| name.starts_with(prefix))
    }

    pub(crate) fn shape(&self, name: &str) -> io::Result<&[usize]> {
        Ok(&self.entry(name)?.shape)
    }

    /// The first dimension, and the number of values in each of its rows.
    pub(crate) fn rows_and_width(&self, name: &str) -> io::Result<(usize, usize)> {
        let [rows, rest @ ..] = self.shape(name)? else { return Ok((1, 1)) };
        Ok((*rows, rest.iter().fold(1, |all, &size| size.saturating_mul(all))))
    }

    pub(crate) fn read<T: Element>(&self, name: &str) -> io::Result<Vec<T>> {
        self.read_rows(name, 0..self.rows_and_width(name)?.0)
    }

    pub(crate) fn read_rows<T: Element>(
        &self,
        name: &str,
        rows: Range<usize>,
    ) -> io::Result<Vec<T>> {
        let (entry, (all_rows, width)) = (self.entry(name)?, self.rows_and_width(name)?);
        let ([start, end], row_bytes) = (entry.data_offsets, width.saturating_mul(size_of::<T>()));
        let is_as_listed = all_rows.saturating_mul(row_bytes) as u64 == end - start;
        if entry.dtype != T::NAME || !is_as_listed || rows.end > all_rows {
            return Err(invalid(format!("its tensor {name} has the wrong form")));
        }
        let (mut file, mut values) = (&self.file, vec![T::zeroed(); rows.len() * width]);
        file.seek(SeekFrom::Start(self.data_start + start + (rows.start * row_bytes) as u64))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    fn entry(&self, name: &str) -> io::Result<&Entry> {
        self.header.entries.get(name).ok_or_else(|| invalid(format!("it has no tensor {name}")))
    }
}

/// Writes tensors as they come, and their header last, in room that is left for it.
pub struct TensorWriter<W> {
    out: W,
    header: Header,
    data_bytes: u64,
    sum: crc32fast::Hasher,
}

impl<W: Write + Seek> TensorWriter<W> {
    const HEADER_BYTES: usize = 192 << 10;

    /// Starts a file that will have this [id](Tensors::id).
    pub fn new(mut out: W, id: &str) -> io::Result<Self> {
        out.seek(SeekFrom::Start(8 + Self::HEADER_BYTES as u64))?;
        let header = Header { metadata: [("id".into(), id.into())].into(), ..Header::default() };
        Ok(Self { out, header, data_bytes: 0, sum: crc32fast::Hasher::new() })
    }

    /// Writes a tensor, or more rows of the one that was written last.
    pub fn append<T: Element>(
        &mut self,
        name: &str,
        row_shape: &[usize],
        values: &[T],
    ) -> io::Result<()> {
        let entry = self.header.entries.entry(name.into()).or_insert_with(|| Entry {
            dtype: T::NAME.into(),
            shape: [&[0], row_shape].concat(),
            data_offsets: [self.data_bytes; 2],
        });
        self.data_bytes += size_of_val(values) as u64;
        entry.shape[0] += values.len() / row_shape.iter().product::<usize>();
        entry.data_offsets[1] = self.data_bytes;
        self.sum.update(bytemuck::cast_slice(values));
        self.out.write_all(bytemuck::cast_slice(values))
    }

    /// Writes the header, after which the file can be read. More tensors may follow, and another header.
    pub fn finish(&mut self) -> io::Result<()> {
        self.header.metadata.insert(CHECKSUM.into(), self.sum.clone().finalize().to_string());
        let mut json = serde_json::to_vec(&self.header)?;
        if json.len() > Self::HEADER_BYTES {
            return Err(invalid("it has too many tensors"));
        }
        json.resize(Self::HEADER_BYTES, b' ');
        self.out.rewind()?;
        self.out.write_all(&(json.len() as u64).to_le_bytes())?;
        self.out.write_all(&json)?;
        self.out.seek(SeekFrom::Current(self.data_bytes as i64))?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn rows_read_back_and_damage_never_panics(
            rows in prop::collection::vec(prop::array::uniform3(any::<u32>()), 2..9),
            (at, byte) in (0..120usize, prop::sample::select(&b"019,[]\"\xff"[..])),
        ) {
            let file = tempfile::NamedTempFile::new()?;
            let mut out = TensorWriter::new(file.as_file(), "ours")?;
            for row in &rows {
                out.append("rows", &[3], row)?;
                out.finish()?;
            }
            let tensors = Tensors::open(file.path())?;
            prop_assert_eq!(tensors.id(), Some("ours"));
            prop_assert_eq!(tensors.read_rows::<u32>("rows", 1..rows.len())?, rows[1..].as_flattened());
            prop_assert!(tensors.read::<f32>("rows").is_err() && tensors.verify().is_ok());

            let mut bytes = std::fs::read(file.path())?;
            std::fs::write(file.path(), &bytes[..bytes.len() - 1])?;
            prop_assert!(Tensors::open(file.path()).is_err());
            bytes[at] = byte;
            std::fs::write(file.path(), &bytes)?;
            let read = Tensors::open(file.path()).and_then(|it| it.read::<u32>("rows"));
            prop_assert!(read.unwrap_or_default().len() <= 3 * rows.len());
        }
    }
}
