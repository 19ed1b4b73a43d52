//! A running `rushes serve`, and its API.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use ureq::http::Response;
use ureq::{Agent, Body};

/// Only ends a run that would otherwise hang.
pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

/// Killed when dropped.
pub(crate) struct Server {
    process: Child,
    agent: Agent,
    origin: String,
    bearer: String,
}

impl Server {
    pub(crate) fn start(mut serve: Command) -> Result<Self> {
        let (mut process, mut address) = (serve.stdout(Stdio::piped()).spawn()?, String::new());
        BufReader::new(process.stdout.as_mut().context("no pipe")?).read_line(&mut address)?;
        let (origin, token) =
            address.trim().split_once("?token=").context("Rushes printed no address")?;
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        Ok(Self {
            process,
            agent: config.timeout_recv_response(Some(PATIENCE)).build().into(),
            origin: origin.trim_end_matches('/').into(),
            bearer: format!("Bearer {token}"),
        })
    }

    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    /// An answer's body as it arrives. Dropping it early hangs up.
    pub(crate) fn open(&self, route: &str, query: &[(&str, &str)]) -> Result<impl Read + use<>> {
        let request = self.agent.get(self.url(route)).header("Authorization", &self.bearer);
        Ok(body_of(route, request.query_pairs(query.iter().copied()).call())?.into_reader())
    }

    pub(crate) fn get(&self, route: &str, query: &[(&str, &str)]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(route, query)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn json(&self, route: &str, query: &[(&str, &str)]) -> Result<Value> {
        Ok(serde_json::from_slice(&self.get(route, query)?)?)
    }

    pub(crate) fn post(&self, route: &str, body: &Value) -> Result<()> {
        let request = self.agent.post(self.url(route)).header("Authorization", &self.bearer);
        let answer = request.content_type("application/json").send(body.to_string());
        body_of(route, answer)?.read_to_vec()?;
        Ok(())
    }

    fn url(&self, route: &str) -> String {
        format!("{}/api/{route}", self.origin)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn body_of(route: &str, answer: Result<Response<Body>, ureq::Error>) -> Result<Body> {
    let (head, mut body) = answer.with_context(|| format!("no answer to {route}"))?.into_parts();
    if !head.status.is_success() {
        bail!("{route} gave {}: {}", head.status, body.read_to_string()?);
    }
    Ok(body)
}
