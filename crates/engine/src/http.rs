//! What the webhook's client and the models' have in common.

use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// The start of a client, to which no status is an error.
pub(crate) fn client(roots: RootCerts) -> ConfigBuilder<AgentScope> {
    #[expect(
        deprecated,
        reason = "its successor adds minutes to the build, and only post-quantum keys"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots);
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .user_agent(concat!("Rushes/", env!("CARGO_PKG_VERSION")))
}

/// Whether a failure is of the kind that a later try may not meet.
pub(crate) fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() || [408, 425, 429].contains(&status.as_u16())
}
