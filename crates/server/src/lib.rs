//! The Rushes interface and its API, served on loopback. `docs/developers/api.md` lists the routes.

#![forbid(unsafe_code)]

mod assets;
mod guard;
mod holds;
mod problem;
mod pulse;
mod routes;
#[cfg(test)]
mod typescript;

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::serve::ListenerExt;
use futures_util::future::BoxFuture;
use rushes_engine::{ClipId, Library, Queue};
use rushes_runtime::{AppTasks, CancellationToken};
use tokio::net::TcpListener;
use tokio::sync::watch;

/// What a desktop window can do and a browser cannot.
pub trait Desktop: Send + Sync {
    /// Shows the system's folder picker. `None` if the user cancels.
    fn pick_folder(&self) -> BoxFuture<'static, Option<PathBuf>>;

    /// Shows a file in the file manager, or says why it cannot.
    fn reveal(&self, path: &Path) -> BoxFuture<'static, Result<(), String>>;
}

/// What every route shares.
struct App {
    library: Library,
    queue: Queue,
    desktop: Option<Box<dyn Desktop>>,
    guard: guard::Guard,
    holds: holds::Holds,
    installer: routes::Installer,
    /// The latest heartbeat, as JSON.
    pulse: watch::Sender<Arc<str>>,
    /// The clips on screen that have no thumbnail yet.
    wanted_thumbnails: watch::Sender<Vec<ClipId>>,
    stopping: CancellationToken,
}

/// A running server. It stops, with all its jobs, when its [`AppTasks`] shut down.
pub struct Server {
    url: String,
    queue: Queue,
}

impl Server {
    /// Listens on a loopback port, or if `port` is 0, on any that is free.
    pub async fn start(
        library: Library,
        tasks: &AppTasks,
        port: u16,
        desktop: Option<Box<dyn Desktop>>,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let (guard, url) = guard::Guard::new(listener.local_addr()?)?;
        let queue = Queue::start(library.clone(), tasks);
        let app = Arc::new(App {
            library,
            queue: queue.clone(),
            desktop,
            guard,
            holds: holds::Holds::default(),
            installer: routes::Installer::default(),
            pulse: watch::Sender::default(),
            wanted_thumbnails: watch::Sender::default(),
            stopping: tasks.token(),
        });
        tasks
            .spawn_cancellable(|cancel| cancel.run_until_cancelled_owned(pulse::beat(app.clone())));
        tasks.spawn_cancellable(|cancel| {
            cancel.run_until_cancelled_owned(routes::hurry_thumbnails(app.clone()))
        });
        // Small answers must not wait to be joined by others.
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let serve = axum::serve(listener, routes::router(app)).into_future();
        tasks.spawn_cancellable(|cancel| cancel.run_until_cancelled_owned(serve));
        Ok(Self { url, queue })
    }

    /// The address to open, with this launch's token.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Queues a scan of these paths, if there are any.
    pub async fn scan(&self, paths: &[PathBuf]) -> io::Result<()> {
        if !paths.is_empty() {
            let absolute = paths.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
            self.queue.add_scan(absolute).await.map_err(io::Error::other)?;
        }
        Ok(())
    }
}
