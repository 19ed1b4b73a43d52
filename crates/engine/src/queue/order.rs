//! Requests as the catalog keeps them. Paths go beside the JSON, which could not hold every one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rushes_catalog::jobs::Order;
use serde_json::json;

use crate::error::Result;
use crate::sources::ProxySetting;
use crate::{Error, ProxyRequest, ScanRequest, drives};

pub(super) fn for_scan(paths: Vec<PathBuf>, settle: Option<Duration>) -> Order {
    Order { request: json!(settle).to_string(), paths }
}

pub(super) fn scan_request(order: &Order) -> ScanRequest {
    let settle = serde_json::from_str(&order.request).unwrap_or_default();
    ScanRequest {
        paths: order.paths.clone(),
        settle,
        is_unattended: true,
        ..ScanRequest::default()
    }
}

pub(super) fn for_proxies(request: ProxyRequest) -> Result<Order> {
    ProxySetting::new(request).map(for_setting)
}

pub(super) fn for_setting(ProxySetting { mut request, mount_point }: ProxySetting) -> Order {
    let paths = mount_point.into_iter().chain(request.out.take()).collect();
    Order { request: json!(request).to_string(), paths }
}

pub(super) fn proxy_request(order: &Order) -> Result<ProxyRequest> {
    let request = serde_json::from_str(&order.request)
        .map_err(|_| Error::request("a newer Rushes queued it. Use that one"))?;
    Ok(ProxyRequest { out: order.paths.get(1).cloned(), ..request })
}

/// Where the proxies' drive was mounted, if it is not now. They would fill the disk beneath.
pub(super) fn absent_drive(order: &Order) -> Option<&Path> {
    let [mount_point, out] = &order.paths[..] else { return None };
    (!drives::mount_point(out).starts_with(mount_point)).then_some(mount_point)
}
