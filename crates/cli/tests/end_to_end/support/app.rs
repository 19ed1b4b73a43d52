//! A running `rushes serve`, and its API.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use super::processes::{PATIENCE, Running, wait_until};

pub(crate) struct App {
    pub(crate) process: Running,
    origin: String,
    token: String,
    last_seen: LastSeen,
}

/// The last queue and activity that a test was given, which it prints if it fails.
#[derive(Default)]
struct LastSeen(Mutex<[Value; 2]>);

impl Drop for LastSeen {
    fn drop(&mut self) {
        if let (true, Ok([queue, activity])) = (std::thread::panicking(), self.0.get_mut()) {
            eprintln!("The last queue seen: {queue}\nThe last activity seen: {activity}");
        }
    }
}

impl App {
    pub(crate) fn start(command: &mut Command) -> Self {
        let (mut process, mut url) = (Running::start(command), String::new());
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let (origin, token) = url.trim().split_once("/?token=").expect("an address");
        Self { process, origin: origin.into(), token: token.into(), last_seen: LastSeen::default() }
    }

    #[track_caller]
    fn send(&self, method: &str, route: &str, body: &Value) -> Response<Body> {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/api/{route}", self.origin))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json");
        let config = ureq::Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE));
        let body = if method == "GET" { String::new() } else { body.to_string() };
        let agent = ureq::Agent::from(config.http_status_as_error(false).build());
        agent.run(request.body(body).unwrap()).unwrap()
    }

    #[track_caller]
    pub(crate) fn status_of(&self, method: &str, route: &str, body: &Value) -> u16 {
        self.send(method, route, body).status().as_u16()
    }

    #[track_caller]
    pub(crate) fn try_ask(&self, method: &str, route: &str, body: &Value) -> (u16, Value) {
        let mut response = self.send(method, route, body);
        let answer = serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default();
        (response.status().as_u16(), answer)
    }

    #[track_caller]
    pub(crate) fn ask(&self, method: &str, route: &str, body: &Value) -> Value {
        let (status, answer) = self.try_ask(method, route, body);
        assert!(status < 400, "{status} for {route}: {answer}");
        answer
    }

    #[track_caller]
    pub(crate) fn get(&self, route: &str) -> Value {
        let answer = self.ask("GET", route, &Value::Null);
        if route == "queue" {
            self.last_seen.0.lock().unwrap()[0] = answer.clone();
        }
        answer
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

    /// An answer that goes on, such as a preview, for as long as it is kept.
    #[track_caller]
    pub(crate) fn stream(&self, route: &str) -> impl Read + use<> {
        let response = self.send("GET", route, &Value::Null);
        assert_eq!(response.status(), 200, "{route}");
        response.into_body().into_reader()
    }

    #[track_caller]
    pub(crate) fn bytes(&self, route: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.stream(route).read_to_end(&mut bytes).unwrap();
        bytes
    }

    /// An answer's body, and one of its headers.
    #[track_caller]
    pub(crate) fn bytes_with(&self, route: &str, header: &str) -> (Vec<u8>, Option<String>) {
        let mut response = self.send("GET", route, &Value::Null);
        let bytes = response.body_mut().read_to_vec().unwrap();
        assert_eq!(response.status(), 200, "{route}: {}", String::from_utf8_lossy(&bytes));
        (bytes, response.headers().get(header).map(|it| it.to_str().unwrap().into()))
    }

    /// Each tile of a clip's filmstrip, as its frame and its JPEG.
    pub(crate) fn filmstrip(&self, id: &Value) -> Option<Vec<(usize, Vec<u8>)>> {
        let tile = |it: &Value| {
            let jpeg = BASE64_STANDARD.decode(it["jpeg"].as_str().unwrap()).unwrap();
            (count(it, "frame") as usize, jpeg)
        };
        Some(self.get(&format!("clips/{id}/filmstrip")).as_array()?.iter().map(tile).collect())
    }

    /// The next event.
    pub(crate) fn pulse(&self) -> Value {
        let mut lines = BufReader::new(self.stream("events")).lines().map(Result::unwrap);
        let data = lines.find_map(|line| line.strip_prefix("data:").map(serde_json::from_str));
        let pulse: Value = data.expect("an event").unwrap();
        *self.last_seen.0.lock().unwrap() = ["queue", "activity"].map(|it| pulse[it].clone());
        pulse
    }

    pub(crate) fn set_paused(&self, paused: bool) {
        self.ask("PATCH", "queue", &json!({"paused": paused}));
    }

    /// Queues a scan, and gives its job's number.
    pub(crate) fn start_scan(&self, folder: &Path) -> Value {
        self.ask("POST", "scans", &json!({"paths": [folder]}))["job"].clone()
    }

    pub(crate) fn jobs(&self) -> Vec<Value> {
        self.get("queue")["jobs"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn wait_for_job(&self, id: &Value, state: &str) {
        wait_until(&format!("job {id} is {state}"), || {
            self.jobs().iter().any(|job| job["id"] == *id && job["state"] == state)
        });
    }

    /// Scans a folder to the end, thumbnails included.
    #[track_caller]
    pub(crate) fn scan(&self, folder: &Path) {
        self.wait_for_job(&self.start_scan(folder), "done");
    }

    /// Waits for a moment at which every permit is back and no child is left. Sources are checked
    /// every second, so not every moment is one.
    #[track_caller]
    pub(crate) fn wait_until_idle(&self) {
        const HELD: [&str; 6] = [
            "cores_claimed",
            "memory_claimed_bytes",
            "jobs_waiting",
            "children",
            "io_in_use",
            "io_waiting",
        ];
        wait_until("every permit is back", || {
            let activity = &self.pulse()["activity"];
            HELD.iter().all(|field| count(activity, field) == 0)
                && self.process.children().is_empty()
        });
    }

    pub(crate) fn stop(mut self) {
        self.process.signal("INT");
        assert_eq!(self.process.exit_code(), Some(130));
    }
}

#[track_caller]
pub(crate) fn count(object: &Value, field: &str) -> u64 {
    object[field].as_u64().unwrap_or_else(|| panic!("no {field} in {object}"))
}

pub(crate) fn is_unfinished(job: &Value) -> bool {
    job["state"] == "running" || job["state"] == "waiting"
}
