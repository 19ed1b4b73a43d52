//! A webhook's address.

use std::str::FromStr;

use ureq::http::Uri;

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

/// The part of an address that may be shown.
pub(crate) fn host_of(url: &str) -> String {
    url.parse::<Uri>().ok().and_then(|uri| Some(uri.host()?.into())).unwrap_or_default()
}
