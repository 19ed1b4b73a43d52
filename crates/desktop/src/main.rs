//! Rushes in a window of its own: the same server and interface as `rushes open`.
//!
//! The page is given none of Tauri's commands. It reaches the desktop through the server's API.

#![forbid(unsafe_code)]
#![windows_subsystem = "windows"]

mod native;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use rushes_engine::{Engine, Library, SHUTDOWN_DEADLINE, Settings};
use rushes_runtime::AppTasks;
use rushes_server::Server;
use tauri::AppHandle;

use crate::native::Native;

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

fn main() -> Result<ExitCode> {
    if let Some(status) = rushes_engine::run_helper_if_asked() {
        return Ok(status);
    }
    let (arguments, settings, tasks) = (Arguments::parse(), Settings::load(), AppTasks::new());
    // Wrong settings are reported by the window, which needs a runtime.
    let most_children = settings.clone().unwrap_or_default().most_children();
    rushes_runtime::block_on(most_children, async {
        let start = async |app: &_| start(app, arguments, settings?, &tasks).await;
        let outcome = run(start, &tasks).await;
        tasks.shutdown(SHUTDOWN_DEADLINE).await;
        outcome.map(|()| ExitCode::SUCCESS)
    })?
}

/// Holds the main thread, which the window needs, until the window or the alert is closed.
async fn run(start: impl AsyncFnOnce(&AppHandle) -> Result<()>, tasks: &AppTasks) -> Result<()> {
    tasks.cancel_on_signal()?;
    tauri::async_runtime::set(tokio::runtime::Handle::current());
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .build(tauri::generate_context!())?;

    let outcome = start(app.handle()).await;
    if let Err(error) = &outcome {
        let handle = app.handle().clone();
        let alert = window::alert(&handle, format_args!("Rushes cannot start: {error:#}."));
        alert.show(move |_| handle.exit(0));
    }
    let handle = app.handle().clone();
    let exit_on_signal = tasks.spawn_cancellable(|signalled| async move {
        signalled.cancelled().await;
        handle.exit(0);
    });
    app.run_return(|_, _| {});
    // With its loop gone, Tauri's `exit` ends the process at once, which would cut our shutdown short.
    exit_on_signal.abort();
    outcome
}

async fn start(
    app: &AppHandle,
    arguments: Arguments,
    mut settings: Settings,
    tasks: &AppTasks,
) -> Result<()> {
    settings.helper = std::env::current_exe().ok();
    let folder = arguments.library.or(settings.library.clone()).or_else(Library::default_folder);
    let folder =
        folder.context("there is no home folder to keep the library in. Set RUSHES_LIBRARY")?;
    let library = Library::open(&folder, Engine::new(settings)).await?;
    let server = Server::start(library, tasks, 0, Some(Box::new(Native(app.clone())))).await?;
    server.scan(&arguments.paths).await?;
    window::open(app, server, tasks)
}
