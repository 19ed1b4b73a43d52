//! Colour look-up tables.

use std::sync::Arc;

use rushes_runtime::{Priority, spawn_decode_at};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The most that a `.cube` file may hold: a cube of 129 points takes about half of it.
pub const MAX_LUT_BYTES: usize = 128 << 20;

/// A colour look-up table. Clones share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "Arc<str>")]
pub struct Lut {
    pub(super) table: Arc<rushes_raw::Lut>,
    /// The table as the plainest `.cube` file.
    pub cube: Arc<str>,
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::request(format_args!("it is not a usable .cube file: {cause}"), "Export it again")
}

impl Lut {
    /// Reads the content of a `.cube` file.
    pub async fn parse(bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_LUT_BYTES {
            return Err(refusal(format_args!("it has more than {MAX_LUT_BYTES} bytes")));
        }
        let parse = move || Self::try_from(String::from_utf8_lossy(&bytes).into_owned());
        spawn_decode_at(Priority::Interactive, parse).await?
    }
}

impl TryFrom<String> for Lut {
    type Error = Error;

    fn try_from(cube: String) -> Result<Self> {
        let table = rushes_raw::Lut::parse(&cube).map_err(refusal)?;
        Ok(Self { cube: table.to_string().into(), table: Arc::new(table) })
    }
}

impl From<Lut> for Arc<str> {
    fn from(lut: Lut) -> Self {
        lut.cube
    }
}
