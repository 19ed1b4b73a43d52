//! Where a farm's server is, and what lets a machine in.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use async_nats::ServerAddr;
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

/// The user of a server that [`server_files`](crate::server_files) has set up.
pub(crate) const USER: &str = "rushes";
/// The name in its certificate. It is not the machine's, so that any address will reach it.
pub(crate) const CERTIFICATE_NAME: &str = "rushes-farm";
pub(crate) const PASSWORD_LABEL: &str = "password:";

/// A NATS server, such as `nats://nas.local:4222`. It is shown without any user or password.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    server: String,
    pub(crate) login: Option<Login>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Login {
    Token(String),
    Password { user: String, password: String },
}

impl Address {
    /// Whether it was given with a password or a token.
    pub fn has_secret(&self) -> bool {
        self.login.is_some()
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give an address such as nats://nas.local:4222 or tls://10.0.0.5. \
                            In a password, write / ? # and @ as %2F %3F %23 and %40";
        let server: ServerAddr = text.trim().parse().or(Err(FORM))?;
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = match (server.username().map(decoded), server.password().map(decoded)) {
            (user, Some(password)) => {
                Some(Login::Password { user: user.unwrap_or_default(), password })
            }
            (token, None) => token.map(Login::Token),
        };
        let (port, url) = (server.port(), server.into_inner());
        // An unescaped password spills into these, and its start would be shown as the host.
        let has_more =
            !matches!(url.path(), "" | "/") || url.query().is_some() || url.fragment().is_some();
        match (url.scheme(), url.host_str()) {
            (scheme @ ("nats" | "tls"), Some(host)) if !has_more => {
                Ok(Self { server: format!("{scheme}://{host}:{port}"), login })
            }
            _ => Err(FORM),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.server)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A farm's key file: its password, and the one certificate that its server may show.
pub struct Key {
    pub(crate) file: PathBuf,
    pub(crate) password: String,
}

impl Key {
    /// Far above a password and a certificate.
    pub const MOST_BYTES: usize = 64 << 10;

    /// `bytes` are those of `file`, from which the certificate is read at each connection.
    pub fn parse(file: PathBuf, bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let is_whole =
            text.contains("-----END CERTIFICATE-----") && bytes.len() <= Self::MOST_BYTES;
        let password = text.lines().find_map(|line| line.trim().strip_prefix(PASSWORD_LABEL));
        match password.filter(|_| is_whole) {
            Some(password) => Ok(Self { file, password: password.trim().into() }),
            None => Err(Error::new(
                format_args!("{} is not a farm's key", file.display()),
                "Use the farm.key that `rushes farm init` wrote",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_without_its_secret() {
        let shown = |text: &str| text.parse::<Address>().map(|it| format!("{it} {it:?}"));
        for text in ["nas", " NATS://nas:4222/ ", "nats://me:s%2Fecret@nas", "nats://secret@nas"] {
            assert_eq!(shown(text).unwrap(), "nats://nas:4222 nats://nas:4222", "{text}");
        }
        assert_eq!(shown("tls://[::1]:7").unwrap(), "tls://[::1]:7 tls://[::1]:7");
        for text in ["", "http://nas", "ws://nas", "nats://me:12/34@nas", "nats://me:1#2@nas"] {
            assert!(shown(text).is_err(), "{text}");
        }
        let Address { login, .. } = "me:s%2Fecret@nas".parse().unwrap();
        assert!(login == Some(Login::Password { user: "me".into(), password: "s/ecret".into() }));
    }
}
