//! The system's folder picker and file manager, for the server's API.

use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rushes_server::Desktop;
use tauri::AppHandle;
use tauri_plugin_dialog::DialogExt;

pub(crate) struct Native(pub(crate) AppHandle);

impl Desktop for Native {
    fn pick_folder(&self) -> BoxFuture<'static, Option<PathBuf>> {
        let (answer, answered) = tokio::sync::oneshot::channel();
        self.0.dialog().file().pick_folder(|folder| drop(answer.send(folder)));
        answered.map(|folder| folder.ok()??.into_path().ok()).boxed()
    }

    fn reveal(&self, path: &Path) -> BoxFuture<'static, Result<(), String>> {
        let path = path.to_owned();
        let reveal = || tauri_plugin_opener::reveal_item_in_dir(path).map_err(|it| it.to_string());
        rushes_runtime::spawn_local_io(reveal).boxed()
    }
}
