//! Telling a webhook how a batch went. This is the only network request that Rushes makes.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use jiff::Timestamp;
use rushes_catalog::Catalog;
use rushes_catalog::jobs::{BatchResult, Message, Stage};
use serde_json::{Value, json};
use ureq::http::{StatusCode, Uri, header};
use ureq::tls::TlsConfig;

use crate::error::{Notice, Notify, Result};
use crate::{Error, ErrorKind, Library};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than any request, so that a second process never sends what the first is sending.
const LEASE: Duration = Duration::from_secs(15);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(15 * 60);
/// About three days of them.
const MOST_ATTEMPTS: u32 = 300;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A redirect is not followed, as it would send the message where the user did not.
static CLIENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
    #[expect(
        deprecated,
        reason = "its successor adds minutes to the build, and only post-quantum keys"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(REQUEST_TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("Rushes/", env!("CARGO_PKG_VERSION")))
        .build()
        .into()
});

/// An address that takes JSON by POST.
#[derive(Clone, PartialEq, Eq)]
pub struct Webhook(pub(crate) String);

/// The address is a secret: whoever has it can post.
impl std::fmt::Debug for Webhook {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&host_of(&self.0))
    }
}

impl FromStr for Webhook {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = text.trim().parse().ok().filter(is_web);
        uri.map(|uri| Self(uri.to_string()))
            .ok_or("give an address that starts with https:// or http://")
    }
}

fn host_of(url: &str) -> String {
    url.parse::<Uri>().ok().and_then(|uri| Some(uri.host()?.into())).unwrap_or_default()
}

/// Slack shows `text`, in which it would take `<` for the start of a link or a mention.
fn body(text: &str, mut facts: Value) -> String {
    facts["text"] = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").into();
    facts["at"] = Timestamp::now().to_string().into();
    facts.to_string()
}

pub(crate) fn batch_message(batch: &BatchResult, pause_reason: Option<&str>) -> String {
    let count = |stages: &[Stage]| stages.iter().filter_map(|it| batch.jobs.get(it)).sum::<usize>();
    let [done, failed, cancelled] =
        [Stage::Done, Stage::Failed, Stage::Cancelled].map(|it| count(&[it]));
    let waiting = count(&[Stage::Running, Stage::Waiting, Stage::Held]);
    let mut text = format!("Rushes proxies: {done} done, {failed} failed");
    let still = if pause_reason.is_some() { "waiting" } else { "waiting for a drive" };
    for (count, what) in [(cancelled, "cancelled"), (waiting, still)] {
        text.extend((count > 0).then(|| format!(", {count} {what}")));
    }
    text.extend(pause_reason.map(|reason| format!(". The queue is paused: {reason}")));
    text.push('.');
    text.extend(batch.failures.iter().map(|(path, reason)| format!("\n{path}: {reason}.")));
    let failures = batch.failures.iter().map(|(path, error)| json!({"path": path, "error": error}));
    let facts = json!({
        "event": "proxies", "batch": batch.id, "done": done, "failed": failed, "cancelled": cancelled,
        "waiting": waiting, "paused": pause_reason, "failures": Vec::from_iter(failures),
    });
    body(&text, facts)
}

enum Delivery {
    Done,
    /// Trying again would not help.
    Refused(StatusCode),
    Later {
        cause: String,
        retry_after: Duration,
    },
}

/// Blocks.
fn post(message: &Message) -> Delivery {
    let response =
        match CLIENT.post(&message.url).content_type("application/json").send(&message.body) {
            Ok(response) => response,
            Err(error) => {
                return Delivery::Later { cause: error.to_string(), retry_after: Duration::ZERO };
            }
        };
    match response.status() {
        status if status.is_success() => Delivery::Done,
        status if status.is_server_error() || [408, 425, 429].contains(&status.as_u16()) => {
            let asked = response.headers().get(header::RETRY_AFTER);
            let asked = asked.and_then(|it| retry_after(it.to_str().ok()?, Timestamp::now()));
            Delivery::Later { cause: status.to_string(), retry_after: asked.unwrap_or_default() }
        }
        status => Delivery::Refused(status),
    }
}

/// Seconds, or a date (RFC 9110, 10.2.3).
fn retry_after(text: &str, now: Timestamp) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    let seconds = text.trim().parse().ok().map(Duration::from_secs);
    Some(seconds.or_else(|| until()?.duration_since(now).try_into().ok())?.min(LONGEST_RETRY_AFTER))
}

fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

impl Library {
    /// Puts in the outbox a message about a scan, if there is a webhook.
    pub async fn report_scan(&self, clips: usize, changed: u64, failures: u64) -> Result<()> {
        let Some(Webhook(url)) = self.engine.settings.webhook.clone() else { return Ok(()) };
        let text = format!(
            "Rushes scan: {clips} clips, {changed} files new or changed, {failures} failures."
        );
        let facts =
            json!({"event": "scan", "clips": clips, "changed": changed, "failed": failures});
        self.with_catalog(move |catalog| catalog.add_message(&url, &body(&text, facts))).await
    }

    /// Sends the messages that are due, and those that come due within `patience`. Returns
    /// whether any still wait.
    pub async fn deliver_messages(&self, patience: Duration, notify: Notify<'_>) -> Result<bool> {
        let end_ms = now_ms() + patience.as_millis() as i64;
        loop {
            match self.with_catalog(Catalog::next_message_due_ms).await? {
                Some(due_ms) if due_ms <= end_ms => {
                    tokio::time::sleep(Duration::from_millis((due_ms - now_ms()).max(0) as u64))
                        .await;
                }
                due_ms => return Ok(due_ms.is_some()),
            }
            let claim =
                |it: &Catalog| it.claim_message(now_ms(), now_ms() + LEASE.as_millis() as i64);
            if let Some(message) = self.with_catalog(claim).await? {
                self.deliver(message, notify).await?;
            }
        }
    }

    async fn deliver(&self, message: Message, notify: Notify<'_>) -> Result<()> {
        let (id, host, attempts) = (message.id, host_of(&message.url), message.attempts);
        let back_off =
            Duration::from_secs(1 << (message.attempts - 1).min(16)).min(LONGEST_BACK_OFF);
        let sent = self.engine.network().run_within(LEASE, move || post(&message)).await;
        let late = |_| Delivery::Later { cause: "no answer".into(), retry_after: Duration::ZERO };
        let warn = |what: String| {
            notify(Notice::Warning(Error::new(
                ErrorKind::Unavailable,
                format!("the webhook at {host} {what}"),
            )));
        };
        let due_ms = match sent.unwrap_or_else(late) {
            Delivery::Done => None,
            Delivery::Refused(status) => {
                warn(format!("refused a message ({status}), which is dropped. Check its address"));
                None
            }
            Delivery::Later { cause, .. } if attempts >= MOST_ATTEMPTS => {
                warn(format!(
                    "has not taken a message in {attempts} tries ({cause}), so it is dropped"
                ));
                None
            }
            Delivery::Later { cause, retry_after } => {
                let wait = back_off.max(retry_after);
                warn(format!(
                    "did not take a message ({cause}). The next try is due in {} s",
                    wait.as_secs()
                ));
                Some(now_ms() + wait.as_millis() as i64)
            }
        };
        self.with_catalog(move |catalog| catalog.settle_message(id, due_ms)).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait_s = |text| {
            retry_after(text, "2026-03-09T14:00:00Z".parse().unwrap()).map(|it| it.as_secs())
        };
        assert_eq!(wait_s("120"), Some(120));
        assert_eq!(wait_s("Mon, 09 Mar 2026 14:02:11 GMT"), Some(131));
        assert_eq!(wait_s("Mon, 09 Mar 2026 13:00:00 GMT"), None);
        assert_eq!(wait_s("99999999999"), Some(86_400));
    }
}
