//! LUTs, which a library keeps whole, so that the `.cube` file is not needed again.

use rushes_catalog::{ClipId, LutId, LutLabel};
use rushes_runtime::lock;

use super::Library;
use crate::error::{Error, Result};
use crate::files::Lut;

const LUTS_KEPT: usize = 8;

impl Library {
    /// Keeps a LUT, unless the same table is kept already.
    pub async fn add_lut(&self, lut: Lut) -> Result<LutId> {
        let digest = |cube: &str| blake3::hash(cube.as_bytes()).to_hex()[..16].to_owned();
        let (name, cube) = (lut.name, lut.table.cube);
        self.with_catalog(move |catalog| catalog.add_lut(&name, &digest(&cube), &cube)).await
    }

    /// Sets or clears the LUT of clips. Their thumbnails become due.
    pub async fn set_clip_lut(&self, clips: Vec<ClipId>, lut: Option<LutId>) -> Result<()> {
        label(self, lut).await?;
        self.with_catalog(move |catalog| catalog.set_clip_lut(&clips, lut)).await
    }

    /// Has clips show no LUT, even if their sources have one.
    pub async fn exempt_from_luts(&self, clips: Vec<ClipId>) -> Result<()> {
        self.with_catalog(move |catalog| catalog.exempt_from_luts(&clips)).await
    }
}

pub(crate) async fn label(library: &Library, id: Option<LutId>) -> Result<Option<LutLabel>> {
    let Some(id) = id else { return Ok(None) };
    let label = library.with_catalog(move |catalog| catalog.lut_label(id)).await?;
    label.ok_or_else(|| Error::unknown("LUT", id)).map(Some)
}

pub(crate) async fn table(
    library: &Library,
    label: Option<&LutLabel>,
) -> Result<Option<rushes_worker::Lut>> {
    let Some(&LutLabel { id, ref name, .. }) = label else { return Ok(None) };
    if let Some((_, table)) = lock(&library.luts).iter().find(|(kept, _)| *kept == id) {
        return Ok(Some(table.clone()));
    }
    let cube = library.with_catalog(move |catalog| catalog.lut_cube(id)).await?;
    let (Lut { table, .. }, mut kept) =
        (Lut::parse(name.clone(), cube.into()).await?, lock(&library.luts));
    kept.insert(0, (id, table.clone()));
    kept.truncate(LUTS_KEPT);
    Ok(Some(table))
}
