//! A LUT with its name.

use std::path::Path;

use crate::error::Result;

/// A colour look-up table. Clones share it.
#[derive(Clone, Debug)]
pub struct Lut {
    pub(crate) name: String,
    pub(crate) table: rushes_worker::Lut,
}

impl Lut {
    /// Reads the content of a `.cube` file.
    pub async fn parse(name: String, bytes: Vec<u8>) -> Result<Self> {
        let path = Path::new(&name);
        let table = rushes_worker::Lut::parse(bytes).await.map_err(|error| error.at(path))?;
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), table })
    }
}
