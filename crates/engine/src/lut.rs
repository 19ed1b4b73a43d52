//! LUTs, which a library keeps whole, so that the `.cube` file is not needed again.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rushes_catalog::{Catalog, ClipId, LutId, LutLabel};
use rushes_runtime::{Priority, lock, spawn_decode_at};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::{Engine, Error, ErrorKind, Library};

/// The most that a `.cube` file may hold: a cube of 129 points takes about half of it.
pub const MAX_LUT_BYTES: usize = 128 << 20;
const LUTS_KEPT: usize = 8;

/// A colour look-up table. Clones share it.
#[derive(Clone, Debug)]
pub struct Lut {
    name: String,
    pub(crate) table: Arc<rushes_raw::Lut>,
    /// The table as the plainest `.cube` file.
    pub(crate) cube: Arc<str>,
}

/// Which LUT a run of proxies takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LutChoice {
    /// Each clip's own, or its source's.
    #[default]
    Own,
    /// None.
    None,
    /// One that has been [added](Library::add_lut).
    This(LutId),
}

impl Lut {
    /// Reads the content of a `.cube` file.
    pub async fn parse(name: String, bytes: Vec<u8>) -> Result<Self> {
        let parse = move || {
            let refuse = |cause: &dyn std::fmt::Display| {
                Error::request(format!("it is not a usable .cube file: {cause}. Export it again"))
                    .at(name.as_ref())
            };
            if bytes.len() > MAX_LUT_BYTES {
                return Err(refuse(&format_args!("it has more than {MAX_LUT_BYTES} bytes")));
            }
            let table = rushes_raw::Lut::parse(&String::from_utf8_lossy(&bytes))
                .map_err(|error| refuse(&error))?;
            let name = Path::new(&name).file_name().unwrap_or_default().to_string_lossy().into();
            Ok(Self { name, cube: table.to_string().into(), table: Arc::new(table) })
        };
        spawn_decode_at(Priority::Interactive, parse).await?
    }
}

impl Engine {
    /// Reads a `.cube` file.
    pub async fn read_lut(&self, path: &Path) -> Result<Lut> {
        let (owned, mut bytes) = (path.to_owned(), Vec::new());
        let read = move || {
            File::open(owned)?.take(MAX_LUT_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes =
            self.drive_of(path).run(read).await?.map_err(|error| Error::reading(error).at(path))?;
        Lut::parse(path.to_string_lossy().into(), bytes).await
    }
}

impl Library {
    /// Keeps a LUT, unless the same table is kept already.
    pub async fn add_lut(&self, lut: Lut) -> Result<LutId> {
        let digest = |cube: &str| blake3::hash(cube.as_bytes()).to_hex()[..16].to_owned();
        self.with_catalog(move |catalog| catalog.add_lut(&lut.name, &digest(&lut.cube), &lut.cube))
            .await
    }

    /// Sets or clears the LUT of clips. Their thumbnails become due.
    pub async fn set_clip_lut(&self, clips: Vec<ClipId>, lut: Option<LutId>) -> Result<()> {
        self.lut_label(lut).await?;
        self.with_catalog(move |catalog| catalog.set_clip_lut(&clips, lut)).await
    }

    /// Sets or clears the LUT of the source at a path, which serves those of its clips that have
    /// none. Returns whether there is such a source.
    pub async fn set_source_lut(&self, root: &Path, lut: Option<LutId>) -> Result<bool> {
        self.lut_label(lut).await?;
        let Some(source) = self.sources_at(root).await?.into_iter().next() else {
            return Ok(false);
        };
        self.with_catalog(move |catalog| catalog.set_source_lut(source, lut)).await.map(|()| true)
    }

    pub(crate) async fn lut_label(&self, id: Option<LutId>) -> Result<Option<LutLabel>> {
        let Some(id) = id else { return Ok(None) };
        let label = self.with_catalog(move |catalog| catalog.lut_label(id)).await?;
        label
            .ok_or_else(|| Error::new(ErrorKind::Unknown, format!("there is no LUT {id}")))
            .map(Some)
    }

    pub(crate) async fn lut(&self, label: Option<&LutLabel>) -> Result<Option<Lut>> {
        let Some(&LutLabel { id, ref name, .. }) = label else { return Ok(None) };
        if let Some((_, lut)) = lock(&self.luts).iter().find(|(kept, _)| *kept == id) {
            return Ok(Some(lut.clone()));
        }
        let cube = self.with_catalog(move |catalog: &Catalog| catalog.lut_cube(id)).await?;
        let (lut, mut kept) = (Lut::parse(name.clone(), cube.into()).await?, lock(&self.luts));
        kept.insert(0, (id, lut.clone()));
        kept.truncate(LUTS_KEPT);
        Ok(Some(lut))
    }
}
