//! A running `rushes serve`, and its API.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use super::processes::{Running, wait_until};

pub(crate) struct App {
    pub(crate) process: Running,
    origin: String,
    token: String,
}

impl App {
    pub(crate) fn start(command: &mut Command) -> Self {
        let (mut process, mut url) = (Running::start(command), String::new());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let (origin, token) = url.trim().split_once("/?token=").expect("an address");
        Self { process, origin: origin.into(), token: token.into() }
    }

    fn send(&self, method: &str, route: &str, body: &Value) -> Result<Response<Body>, ureq::Error> {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/api/{route}", self.origin))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json");
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        agent.run(request.body(body.to_string()).unwrap())
    }

    pub(crate) fn status_of(&self, method: &str, route: &str, body: &Value) -> u16 {
        match self.send(method, route, body) {
            Err(ureq::Error::StatusCode(status)) => status,
            outcome => outcome.unwrap().status().as_u16(),
        }
    }

    #[track_caller]
    pub(crate) fn ask(&self, method: &str, route: &str, body: &Value) -> Value {
        let mut response = self.send(method, route, body).unwrap();
        serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default()
    }

    #[track_caller]
    pub(crate) fn get(&self, route: &str) -> Value {
        self.ask("GET", route, &Value::Null)
    }

    /// Queues a proxy of every clip, with these other fields.
    pub(crate) fn queue_all(&self, mut order: Value) {
        order["clips"] = self.get("clip-ids");
        self.ask("POST", "proxies", &order);
    }

    /// Waits until what a route gives has these fields.
    #[track_caller]
    pub(crate) fn wait_for(&self, route: &str, fields: Value) -> Value {
        let mut answer = json!(null);
        wait_until(&format!("{route} has {fields}"), || {
            answer = self.get(route);
            fields.as_object().unwrap().iter().all(|(key, value)| answer[key] == *value)
        });
        answer
    }

    pub(crate) fn stop(mut self) {
        self.process.signal("INT");
        assert_eq!(self.process.exit_code(), Some(130));
    }
}
