//! The window, and what is dropped on it.

use std::fmt::Display;
use std::sync::Arc;

use anyhow::Result;
use rushes_runtime::AppTasks;
use rushes_server::Server;
use tauri::webview::DownloadEvent;
use tauri::{AppHandle, DragDropEvent, Theme, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent};
use tauri_plugin_dialog::{DialogExt, MessageDialogBuilder, MessageDialogKind};

pub(crate) fn open(app: &AppHandle, server: Server, tasks: &AppTasks) -> Result<()> {
    let url: Url = server.url().parse()?;
    let origin = url.origin();
    let window = WebviewWindowBuilder::new(app, "main", WebviewUrl::External(url))
        .title("Rushes")
        .theme(Some(Theme::Dark))
        .inner_size(1440.0, 900.0)
        .min_inner_size(480.0, 360.0)
        .prevent_overflow()
        .on_navigation(move |to| to.origin() == origin)
        .on_download(|_, event| match event {
            DownloadEvent::Requested { url, .. } => url.scheme() == "blob",
            _ => true,
        })
        .build()?;

    let (app, server, tasks) = (app.clone(), Arc::new(server), tasks.clone());
    window.on_window_event(move |event| {
        let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event else { return };
        // A link from a browser arrives too, with its address for a path.
        let paths = Vec::from_iter(paths.iter().filter(|path| path.is_absolute()).cloned());
        let (app, server) = (app.clone(), server.clone());
        let scan = async move {
            if let Err(error) = server.scan(&paths).await {
                alert(&app, format_args!("Rushes cannot add that: {error}.")).show(drop);
            }
        };
        tasks.spawn_cancellable(|cancel| cancel.run_until_cancelled_owned(scan));
    });
    Ok(())
}

/// For a failure that the page cannot show. Started from a menu, we have no terminal either.
pub(crate) fn alert(app: &AppHandle, message: impl Display) -> MessageDialogBuilder<tauri::Wry> {
    let message = rushes_engine::without_os_codes(message);
    app.dialog().message(message).title("Rushes has a problem").kind(MessageDialogKind::Error)
}
