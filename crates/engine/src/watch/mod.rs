//! What a running app watches: drives that come and go, new files, and the outbox.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use rushes_catalog::{Catalog, Source, SourceId};
use rushes_worker::storage::{FolderEvents, drives};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use crate::error::{Error, Result};
use crate::ingest::queue_scan;
use crate::library::Library;
use crate::offload::look_for_cards;
use crate::proxies::{AutomaticProxies, ProxyRequest, queue_automatic_proxies};
use crate::sources::{self, check_source, follow_volumes, recheck_source};
use crate::verify::queue_due_verifications;

const CHECK_EVERY: Duration = Duration::from_secs(1);
/// The app's first screen comes before its first rescan.
const FIRST_SCAN_AFTER: Duration = Duration::from_secs(3);
/// Gathers the events of one copy or rename into one scan.
const DEBOUNCE: Duration = Duration::from_millis(500);
/// Where events work, the timer only catches what they missed.
const RESCAN_FACTOR_WITH_EVENTS: u32 = 20;
/// A source whose scan is slow rests this many times as long as it took.
const REST_FACTOR: u32 = 10;
/// The same for looking at every proxy.
const PROXIES_REST_FACTOR: u32 = 100;

impl Library {
    /// Sets whether the app watches a source, and the proxies that it makes of its clips while it does.
    pub async fn set_watching(
        &self,
        id: SourceId,
        watched: bool,
        proxies: Option<ProxyRequest>,
    ) -> Result<()> {
        let source = sources::by_id(self, id).await?;
        if watched && !source.whole {
            let cause = "only single files in it were added";
            return Err(Error::request(cause, "Scan the folder first").at(&source.root));
        }
        let json = match proxies {
            // Its drive may be away now, and is still the one that is meant.
            same if same == AutomaticProxies::of(&source).map(|it| it.request) => {
                source.proxy_request.clone()
            }
            Some(request) => Some(AutomaticProxies::json_for(self, request).await?),
            None => None,
        };
        let is_unchanged = (watched, &json) == (source.watched, &source.proxy_request);
        self.with_catalog(move |catalog| catalog.set_watching(id, watched, json.as_deref()))
            .await?;
        // After a change the app scans the source, and so queues them.
        if is_unchanged { queue_automatic_proxies(self, &[source.root]).await } else { Ok(()) }
    }
}

/// Runs for as long as the app does.
pub(crate) async fn run(library: Library) {
    let deliver = async {
        loop {
            let _ = library.deliver_messages(Duration::ZERO, &|it| library.log_notice(&it)).await;
            sleep(CHECK_EVERY).await;
        }
    };
    // Damage that this finds stops all writing, and the next write says so.
    let check = async {
        sleep(FIRST_SCAN_AFTER).await;
        if let Err(error) = library.check().await {
            library.log(|| tracing::error!("{error}"));
        }
    };
    let verify_when_due = async {
        loop {
            sleep(FIRST_SCAN_AFTER).await;
            let _ = queue_due_verifications(&library).await;
        }
    };
    tokio::join!(
        verify_when_due,
        follow_drives(&library),
        watch_sources(&library),
        follow_proxies(&library),
        deliver,
        check
    );
}

/// One task for each key, which is aborted when this is dropped.
struct Tasks<Key> {
    set: JoinSet<()>,
    by_key: HashMap<Key, AbortHandle>,
}

impl<Key: Eq + std::hash::Hash> Tasks<Key> {
    fn new() -> Self {
        Self { set: JoinSet::new(), by_key: HashMap::new() }
    }

    fn spawn_unless_running(&mut self, key: Key, task: impl Future<Output: Send> + Send + 'static) {
        if self.set.try_join_next().is_some() {
            while self.set.try_join_next().is_some() {}
            self.by_key.retain(|_, task| !task.is_finished());
        }
        self.by_key.entry(key).or_insert_with(|| self.set.spawn(async { drop(task.await) }));
    }
}

/// Each source is checked by itself, so that one that hangs delays no other.
async fn follow_drives(library: &Library) {
    let (mut checks, mut mounts) = (Tasks::<SourceId>::new(), None);
    loop {
        for source in library.with_catalog(Catalog::sources).await.unwrap_or_default() {
            let library = library.clone();
            checks.spawn_unless_running(
                source.id,
                async move { check_source(&library, &source).await },
            );
        }
        let now = Some(drives::mounts());
        if now != std::mem::replace(&mut mounts, now.clone()) {
            let (library, for_cards) = (library.clone(), library.clone());
            checks.set.spawn(async move { look_for_cards(&for_cards).await });
            checks.set.spawn(async move {
                // By then a source that has left its path has been missed.
                sleep(CHECK_EVERY).await;
                let _ = library.with_catalog(Catalog::release_held_jobs).await;
                // The first look shows which drives have left, and the second uses the moves.
                let _ = library.check_proxies(None).await;
                let _ = follow_volumes(&library).await;
                let _ = library.check_proxies(None).await;
            });
        }
        sleep(CHECK_EVERY).await;
    }
}

/// Proxies may lie anywhere, so no events are asked for.
async fn follow_proxies(library: &Library) {
    loop {
        let started = Instant::now();
        let _ = sources::check_proxies(library, None, library.settings().stall_timeout).await;
        let rest = started.elapsed() * PROXIES_REST_FACTOR;
        sleep(rest.clamp(
            CHECK_EVERY,
            library.settings().rescan_every.max(CHECK_EVERY) * RESCAN_FACTOR_WITH_EVENTS,
        ))
        .await;
    }
}

async fn watch_sources(library: &Library) {
    let mut watches = Tasks::new();
    sleep(FIRST_SCAN_AFTER).await;
    loop {
        let mut wanted = library.with_catalog(Catalog::sources).await.unwrap_or_default();
        wanted.retain(|source| source.online && source.whole && source.watched);
        // A new setting, or a card mounted inside it, starts the watch afresh, and so a scan.
        let key = |source: &Source| {
            (
                source.id,
                source.root.clone(),
                source.proxy_request.clone(),
                drives::mounted_under(&source.root),
            )
        };
        let keys = Vec::from_iter(wanted.iter().map(key));
        let current = HashSet::<_>::from_iter(&keys);
        watches
            .by_key
            .iter()
            .filter(|(it, _)| !current.contains(it))
            .for_each(|(_, task)| task.abort());
        for (key, source) in keys.into_iter().zip(wanted) {
            watches.spawn_unless_running(key, watch(library.clone(), source));
        }
        sleep(CHECK_EVERY).await;
    }
}

/// Events are hints: they only say where to scan soon. All of it is scanned on a timer.
async fn watch(library: Library, source: Source) -> Result<()> {
    let (library, id, settings) = (&library, source.id, library.settings());
    let mut events = FolderEvents::new(library.storage(), &source.root, library.folder.clone());
    let mut shown_fault = source.watch_fault;
    let mut rescan_at = Instant::now();
    loop {
        let is_whole = tokio::select! {
            biased;
            () = sleep_until(rescan_at) => true,
            () = events.arrived() => false,
        };
        sleep(DEBOUNCE).await;
        if recheck_source(library, id).await?.is_some() {
            return Ok(());
        }
        let (folders, fault) = events.take(is_whole).await;
        if fault != shown_fault {
            if let Some(fault) = &fault {
                library.log(|| tracing::warn!("{}: {fault}", source.root.display()));
            }
            shown_fault.clone_from(&fault);
            rescan_at = rescan_at.min(Instant::now() + settings.rescan_every);
            library
                .with_catalog(move |catalog| catalog.set_watch_fault(id, fault.as_deref()))
                .await?;
        }
        if folders.is_empty() {
            continue;
        }
        let (started, job) =
            (Instant::now(), queue_scan(library, folders, Some(settings.settle)).await?);
        while library
            .with_catalog(move |it| it.queued_job(job))
            .await?
            .is_some_and(|it| !it.stage.has_ended())
        {
            sleep(DEBOUNCE).await;
        }
        if is_whole {
            let every = settings.rescan_every
                * if shown_fault.is_some() { 1 } else { RESCAN_FACTOR_WITH_EVENTS };
            let rest = started.elapsed().saturating_sub(settings.settle + DEBOUNCE) * REST_FACTOR;
            rescan_at = Instant::now()
                + every.max(rest.min(settings.rescan_every * RESCAN_FACTOR_WITH_EVENTS));
        }
    }
}
