//! `serve` and `open`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use rushes_server::Server;

use super::Context;

impl Context<'_> {
    /// Runs until interrupted. With `to_open`, it also scans those paths and opens the browser.
    pub(super) async fn serve(&self, port: u16, to_open: Option<Vec<PathBuf>>) -> Result<()> {
        let server = Server::start(self.open_library().await?, self.tasks, port, None).await;
        let server =
            server.with_context(|| format!("cannot listen on port {port}. Try --port 0"))?;
        self.console.print(server.url());
        if let Some(paths) = to_open {
            server.scan(&paths).await?;
            // The browser is the user's, and must outlive us.
            if open::that_detached(server.url()).is_err() {
                self.console.say("No browser could be opened. Open the address above in one.");
            }
        }
        self.console.say("Rushes is running. Press Ctrl-C to stop it.");
        std::future::pending().await
    }
}
