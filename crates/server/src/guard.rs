//! Who may ask, and what a page may do.
//!
//! Loopback alone is not enough: other users share it, and any web page can aim requests at it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::App;
use crate::problem::{self, Problem, Result};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; \
                              img-src 'self' blob:; media-src 'self' blob:; connect-src 'self'; \
                              base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(crate) struct Guard {
    /// Hashes compare in constant time.
    token_hash: blake3::Hash,
    hosts: [String; 2],
}

impl Guard {
    /// Makes a token, and the address that carries it.
    pub(crate) fn new(address: SocketAddr) -> io::Result<(Self, String)> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let token = format!("{:032x}", u128::from_be_bytes(secret));
        let hosts = [address.to_string(), format!("localhost:{}", address.port())];
        Ok((
            Self { token_hash: blake3::hash(token.as_bytes()), hosts },
            format!("http://{address}/?token={token}"),
        ))
    }

    fn admit(&self, request: &Request) -> Result<()> {
        let text =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let is_ours = |host: Option<&str>| {
            self.hosts.iter().any(|ours| host.is_some_and(|it| it.eq_ignore_ascii_case(ours)))
        };
        if !is_ours(text(header::HOST)) {
            return Err(Problem(
                StatusCode::FORBIDDEN,
                "the Host header is not this server's".into(),
            ));
        }
        if text(header::ORIGIN).is_some_and(|origin| !is_ours(origin.strip_prefix("http://"))) {
            return Err(Problem(
                StatusCode::FORBIDDEN,
                "requests from other sites are refused".into(),
            ));
        }
        // Pictures and video cannot send a header. A cookie would also go to every other local port.
        let in_query =
            || request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix("token="));
        let bearer = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let token = bearer
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|it| it.1)
            .or_else(in_query);
        let is_public = request.uri().path().starts_with("/assets/");
        if !is_public && token.is_none_or(|token| blake3::hash(token.as_bytes()) != self.token_hash)
        {
            let reason = "the token is missing or wrong. Use the address that Rushes printed when it started";
            return Err(Problem(StatusCode::UNAUTHORIZED, reason.into()));
        }
        Ok(())
    }
}

pub(crate) async fn protect(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let stopping =
        || Problem(StatusCode::SERVICE_UNAVAILABLE, "Rushes is stopping".into()).into_response();
    let mut response = match app.guard.admit(&request) {
        Ok(()) => {
            problem::as_json(
                app.stopping.run_until_cancelled(next.run(request)).await.unwrap_or_else(stopping),
            )
            .await
        }
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}
