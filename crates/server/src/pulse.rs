//! The heartbeat: one small message every 200 ms, however much is going on.
//!
//! Only the latest is kept, so a slow tab skips some and holds nothing back.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, StreamExt, stream};
use rushes_engine::{Activity, Card, Error, Query, QueueStatus, ReportId, Sort};
use rushes_runtime::HEARTBEAT;
use serde::Serialize;
use tokio::time::sleep;

use crate::App;

#[derive(Serialize, ts_rs::TS)]
pub(crate) struct Pulse {
    /// Rises whenever any process changes the library.
    revision: i64,
    queue: QueueStatus,
    activity: Activity,
    /// The mounted volumes that look like camera cards.
    cards: Vec<Card>,
    /// The number of the newest report.
    last_report: Option<ReportId>,
}

pub(crate) async fn sample(app: &App) -> Result<Pulse, Error> {
    let (revision, queue) = (app.library.revision().await?, app.queue.status().await?);
    let (cards, last_report) = (app.library.cards(), app.library.last_report().await?);
    Ok(Pulse { revision, queue, activity: app.library.engine().activity(), cards, last_report })
}

/// Does nothing while nobody listens.
pub(crate) async fn beat(app: Arc<App>) {
    let publish = async {
        loop {
            sleep(HEARTBEAT).await;
            if !app.pulse.is_closed()
                && let Ok(Ok(json)) = sample(&app).await.map(|pulse| serde_json::to_string(&pulse))
            {
                app.pulse.send_replace(json.into());
            }
        }
    };
    // The index loads while the browser is starting.
    let _ = tokio::join!(publish, app.library.search(Query::default(), Sort::default(), 0, 0));
}

pub(crate) async fn events(
    State(app): State<Arc<App>>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let pulses = stream::unfold(app.pulse.subscribe(), |mut pulse| async move {
        pulse.changed().await.ok()?;
        let event = Event::default().data(&**pulse.borrow_and_update());
        Some((Ok(event), pulse))
    });
    Sse::new(pulses.take_until(app.stopping.clone().cancelled_owned()))
}
