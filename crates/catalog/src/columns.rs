//! Columns that hold more than one plain value.

use rushes_media::{Content, Fingerprint};
use rusqlite::types::FromSqlError;
use serde::de::DeserializeOwned;

pub(crate) fn json_column<T: DeserializeOwned>(
    row: &rusqlite::Row<'_>,
    index: usize,
) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(index)?.as_str()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(index, rusqlite::types::Type::Text, error.into())
    })
}

/// The fingerprint, and then any version. Those of one fingerprint are thus neighbours in an index.
pub(crate) fn content_bytes(content: Content) -> Vec<u8> {
    let version = content.version.into_iter().flat_map(i64::to_be_bytes);
    content.fingerprint.0.into_iter().chain(version).collect()
}

pub(crate) fn content_column(row: &rusqlite::Row<'_>, index: usize) -> rusqlite::Result<Content> {
    let bytes = row.get_ref(index)?.as_blob()?;
    let wrong_size = FromSqlError::InvalidBlobSize { expected_size: 16, blob_size: bytes.len() };
    let (fingerprint, version) = bytes.split_first_chunk().ok_or(wrong_size)?;
    let version = version.try_into().ok().map(i64::from_be_bytes);
    Ok(Content { fingerprint: Fingerprint(*fingerprint), version })
}

/// Matches the clips with the fingerprint `?1`, whatever their versions.
pub(crate) const HAS_FINGERPRINT: &str =
    "fingerprint BETWEEN ?1 AND unhex(hex(?1) || 'FFFFFFFFFFFFFFFF')";
