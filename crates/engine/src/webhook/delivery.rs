//! Posting the outbox's messages, and trying again.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use rushes_catalog::Catalog;
use rushes_catalog::jobs::Message;
use rushes_worker::ErrorKind;
use ureq::http::{StatusCode, header};
use ureq::tls::RootCerts;

use crate::error::{Error, Notice, Notify, Result};
use crate::library::Library;
use crate::settings::host_of;

const CHECK_ADDRESS: &str = "Check its address";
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
    crate::http::client(RootCerts::WebPki)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(REQUEST_TIMEOUT))
        .max_redirects(0)
        .build()
        .into()
});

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
        status if crate::http::may_pass(status) => {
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
                deliver(self, message, notify).await?;
            }
        }
    }
}

async fn deliver(library: &Library, message: Message, notify: Notify<'_>) -> Result<()> {
    let (id, host, attempts) = (message.id, host_of(&message.url), message.attempts);
    let back_off = Duration::from_secs(1 << (message.attempts - 1).min(16)).min(LONGEST_BACK_OFF);
    let sent = library.storage().network().run_within(LEASE, move || post(&message)).await;
    let late = |_| Delivery::Later { cause: "no answer".into(), retry_after: Duration::ZERO };
    let warn = |what: String, remedy: String| {
        let cause = format!("the webhook at {host} {what}");
        notify(Notice::Warning(Error::new(ErrorKind::Unavailable, cause, remedy)));
    };
    let due_ms = match sent.unwrap_or_else(late) {
        Delivery::Done => None,
        Delivery::Refused(status) => {
            warn(format!("refused a message ({status}), which is dropped"), CHECK_ADDRESS.into());
            None
        }
        Delivery::Later { cause, .. } if attempts >= MOST_ATTEMPTS => {
            warn(
                format!("has not taken a message in {attempts} tries ({cause}), so it is dropped"),
                CHECK_ADDRESS.into(),
            );
            None
        }
        Delivery::Later { cause, retry_after } => {
            let wait = back_off.max(retry_after);
            warn(
                format!("did not take a message ({cause})"),
                format!("The next try is due in {} s", wait.as_secs()),
            );
            Some(now_ms() + wait.as_millis() as i64)
        }
    };
    library.with_catalog(move |catalog| catalog.settle_message(id, due_ms)).await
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
