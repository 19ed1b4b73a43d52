//! Workers saying how they are doing, to whoever listens.

use futures_util::{Stream, StreamExt};

use crate::connection::{Connection, WORKERS};
use crate::error::Result;
use crate::messages::{WorkerState, encoded};

impl Connection {
    pub(crate) async fn announce_worker(&self, state: &WorkerState) {
        self.announce(WORKERS, encoded(state)).await;
    }

    /// What every worker says of itself from now on.
    pub async fn workers(&self) -> Result<impl Stream<Item = WorkerState> + Unpin + use<>> {
        let heard = self.ask(self.client.subscribe(WORKERS)).await?;
        Ok(heard.filter_map(|it| std::future::ready(serde_json::from_slice(&it.payload).ok())))
    }
}
