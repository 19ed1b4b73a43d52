//! What an interface remembers from one launch to the next.

use std::fs;

use rushes_runtime::spawn_local_io;
use serde_json::{Map, Value};

use super::Library;
use crate::error::{Error, Result};

const PREFERENCES: &str = "preferences.json";
const MOST_BYTES: usize = 1 << 20;

impl Library {
    /// Values by name, which mean nothing to the library. None if their file is absent or damaged.
    pub async fn preferences(&self) -> Map<String, Value> {
        let path = self.folder.join(PREFERENCES);
        let read = move || serde_json::from_slice(&fs::read(path).ok()?).ok();
        spawn_local_io(read).await.unwrap_or_default()
    }

    /// Replaces some, and keeps the others.
    pub async fn change_preferences(&self, changes: Map<String, Value>) -> Result<()> {
        let mut all = self.preferences().await;
        all.extend(changes);
        let json = Value::Object(all).to_string();
        if json.len() > MOST_BYTES {
            return Err(Error::request("preferences have at most 1 MiB", "Store less"));
        }
        let (path, scratch) = (self.folder.join(PREFERENCES), self.storage().scratch().await?);
        let save =
            move || scratch.put(json.as_bytes(), &path).map_err(|it| Error::writing(&path, it));
        spawn_local_io(save).await
    }
}
