//! The proxies that a watched source's clips get by themselves.

use std::path::PathBuf;

use rushes_catalog::{Catalog, Source};
use serde::{Deserialize, Serialize};

use super::request::ProxyRequest;
use crate::error::{Error, Result};
use crate::library::Library;
use crate::sources::with_automatic_work;

/// A source's setting, as libraries store it.
#[derive(Serialize, Deserialize)]
pub(crate) struct AutomaticProxies {
    pub(crate) request: ProxyRequest,
    /// Where the drive of its folder was mounted when it was set.
    mount_point: Option<PathBuf>,
}

impl AutomaticProxies {
    pub(crate) fn of(source: &Source) -> Option<Self> {
        serde_json::from_str(source.proxy_request.as_ref()?).ok()
    }

    pub(crate) async fn json_for(library: &Library, request: ProxyRequest) -> Result<String> {
        let request = request.checked()?;
        let setting = Self { mount_point: request.mount_point(library).await?, request };
        serde_json::to_string(&setting)
            .map_err(|error| Error::request(error, "Choose another folder"))
    }
}

/// Queues those that are due after a scan of these paths, or with none, of every source.
pub(crate) async fn queue_automatic_proxies(library: &Library, scanned: &[PathBuf]) -> Result<()> {
    let all = library.with_catalog(Catalog::sources).await?;
    for (source, outer) in with_automatic_work(&all, scanned, |it| it.proxy_request.is_some()) {
        let Some(setting) = AutomaticProxies::of(outer) else { continue };
        let batch = setting.request.into_batch_on(setting.mount_point);
        let (source, webhook) = (source.clone(), library.settings().webhook_url());
        library
            .change_jobs(move |it| it.queue_due_proxies(&source, &batch, webhook.as_deref()))
            .await?;
    }
    Ok(())
}
