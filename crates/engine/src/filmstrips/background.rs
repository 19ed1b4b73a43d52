//! Making filmstrips one at a time, while the app has nothing else to do.

use std::collections::HashSet;
use std::time::Duration;

use rushes_catalog::{ClipId, Query, Sort};
use rushes_runtime::spawn_local_io;
use tokio::time::sleep;

use super::make_and_keep;
use crate::error::Result;
use crate::library::Library;

/// How often the library is asked whether it has changed.
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// How soon the work gives way.
const YIELD_WITHIN: Duration = Duration::from_millis(100);
const CLIPS_AT_ONCE: usize = 1024;

/// The clips that need no look, as of a revision of the library.
#[derive(Default)]
struct Settled {
    clips: HashSet<ClipId>,
    revision: Option<i64>,
}

/// Never ends.
pub(crate) async fn make_filmstrips_when_idle(library: &Library, is_idle: impl Fn() -> bool) {
    let (mut swept, mut settled) = (None, Settled::default());
    loop {
        sleep(LOOK_EVERY).await;
        let revision = library.revision().await.ok();
        if !is_idle() || revision == swept {
            continue;
        }
        let until_busy = async {
            while is_idle() {
                sleep(YIELD_WITHIN).await;
            }
        };
        tokio::select! {
            () = until_busy => {}
            outcome = sweep(library, &mut settled) => {
                outcome.err().into_iter().for_each(|error| library.log(|| tracing::error!("{error}")));
                swept = revision;
            }
        }
    }
}

async fn sweep(library: &Library, settled: &mut Settled) -> Result<()> {
    let now = library.revision().await?;
    if let Some(then) = settled.revision {
        for id in library.with_catalog(move |catalog| catalog.clips_changed_since(then)).await? {
            settled.clips.remove(&id);
        }
    }
    settled.revision = Some(now);
    let online: Query = "status:online".parse().expect("a valid query");
    let mut ids = library.search(online, Sort::default(), 0, usize::MAX).await?.ids;
    ids.retain(|id| !settled.clips.contains(id));
    for ids in ids.chunks(CLIPS_AT_ONCE) {
        let (owned, ids) = (library.clone(), ids.to_vec());
        let state = move |id: ClipId| Some((id, owned.is_filmstrip_due(id)?));
        for (id, is_due) in
            spawn_local_io(move || Vec::from_iter(ids.into_iter().filter_map(state))).await
        {
            // One that fails is not tried again until it changes, or the next launch.
            if is_due {
                make_and_keep(library, id, &|notice| library.log_notice(&notice)).await?;
            }
            settled.clips.insert(id);
        }
    }
    Ok(())
}
