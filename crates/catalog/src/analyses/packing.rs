//! Values as blobs. Their bytes are part of the catalog's format.

use rusqlite::Row;
use rusqlite::types::Type;
use serde::{Deserialize, Serialize};

pub(super) fn pack(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    postcard::to_extend(value, Vec::new())
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.to_string().into()))
}

pub(super) fn unpack<'a, T: Deserialize<'a>>(
    row: &'a Row<'_>,
    index: usize,
) -> rusqlite::Result<T> {
    postcard::from_bytes(row.get_ref(index)?.as_blob()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(index, Type::Blob, error.to_string().into())
    })
}
