//! Rushes in a window of its own: the same server and interface as `rushes open`.
//!
//! The page is given none of Tauri's commands. It reaches the desktop through the server's API.

#![forbid(unsafe_code)]
#![windows_subsystem = "windows"]

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rushes_engine::{Engine, Library, SHUTDOWN_DEADLINE, Settings};
use rushes_runtime::AppTasks;
use rushes_server::{Desktop, Server};
use tauri::webview::DownloadEvent;
use tauri::{AppHandle, Theme, Url, WebviewUrl, WebviewWindowBuilder};
use tauri_plugin_dialog::DialogExt;

/// A footage library, in a window.
#[derive(Parser)]
#[command(name = "rushes-desktop", version)]
struct Arguments {
    /// Folders or files to add or refresh
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The library's folder [default: in your user's data folder]
    #[arg(long, env = "RUSHES_LIBRARY", value_name = "DIR")]
    library: Option<PathBuf>,
}

struct Native(AppHandle);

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

fn main() -> Result<ExitCode> {
    if let Some(status) = rushes_engine::run_helper_if_asked() {
        return Ok(status);
    }
    let (arguments, mut settings, tasks) = (Arguments::parse(), Settings::load()?, AppTasks::new());
    settings.helper = std::env::current_exe().ok();
    rushes_runtime::block_on(settings.most_children(), async {
        let outcome = run(arguments, settings, &tasks).await;
        tasks.shutdown(SHUTDOWN_DEADLINE).await;
        outcome.map(|()| ExitCode::SUCCESS)
    })?
}

/// Holds the main thread, which the window needs, until the window is closed.
async fn run(arguments: Arguments, settings: Settings, tasks: &AppTasks) -> Result<()> {
    tasks.cancel_on_signal()?;
    tauri::async_runtime::set(tokio::runtime::Handle::current());
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .build(tauri::generate_context!())?;

    let folder = arguments.library.or(settings.library.clone()).or_else(Library::default_folder);
    let folder =
        folder.context("there is no home folder to keep the library in. Give --library")?;
    let library = Library::open(&folder, Engine::new(settings)).await?;
    let native = Box::new(Native(app.handle().clone()));
    let server = Server::start(library, tasks, 0, Some(native)).await?;
    server.scan(&arguments.paths).await?;

    let url: Url = server.url().parse()?;
    let origin = url.origin();
    WebviewWindowBuilder::new(&app, "main", WebviewUrl::External(url))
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

    let handle = app.handle().clone();
    tasks.spawn_cancellable(|signalled| async move {
        signalled.cancelled().await;
        handle.exit(0);
    });
    app.run_return(|_, _| {});
    Ok(())
}
