//! A real NATS server on loopback, and workers that each see the folder `nas` at a mount of their own.

#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use serde_json::Value;

use super::Bench;
use super::processes::{PATIENCE, Running, wait_until};

/// Below those that the system hands out, so that a server can have it again after a restart.
const PORT: u16 = 14_222;

pub(crate) struct Nats<'a> {
    bench: &'a Bench,
    /// A loopback address that no other test has.
    pub(crate) host: String,
    options: String,
    process: Option<Running>,
}

/// A process whose output goes to two files.
pub(crate) struct Logged {
    pub(crate) process: Running,
    logs: [std::path::PathBuf; 2],
}

impl Bench {
    pub(crate) fn nats(&self) -> Nats<'_> {
        self.nats_with("--jetstream --store_dir nats")
    }

    pub(crate) fn nats_with(&self, options: &str) -> Nats<'_> {
        static SERVERS: AtomicU8 = AtomicU8::new(1);
        let [.., high, low] = std::process::id().to_be_bytes();
        let host = format!("127.{high}.{low}.{}", SERVERS.fetch_add(1, Relaxed));
        let mut nats = Nats { bench: self, host, options: options.into(), process: None };
        nats.start();
        nats
    }

    pub(crate) fn logged(&self, name: &str, command: &mut Command) -> Logged {
        let logs = ["out", "err"].map(|it| self.path(format!("logs/{name}.{it}")));
        let [out, err] = logs.each_ref().map(|it| File::create(it).unwrap());
        let process = command.stdin(Stdio::null()).stdout(out).stderr(err).spawn();
        Logged { process: Running(process.unwrap_or_else(|it| panic!("{command:?}: {it}"))), logs }
    }

    /// Waits until no process has this folder in its arguments.
    #[track_caller]
    pub(crate) fn assert_no_orphans(&self) {
        let mounts = self.root.join("mounts").display().to_string();
        let uses_it = |entry: fs::DirEntry| {
            let line = fs::read(entry.path().join("cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&line).contains(&mounts)
        };
        wait_until("no child is left", || !fs::read_dir("/proc").unwrap().flatten().any(uses_it));
    }
}

impl Nats<'_> {
    pub(crate) fn start(&mut self) {
        let program = std::env::var("NATS_SERVER").unwrap_or("nats-server".into());
        let line = format!("{} --addr {} --port {PORT}", self.options, self.host);
        let mut command = self.bench.command_of(program.as_ref(), &line);
        // Debian keeps it where only root looks.
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        let server = self.bench.logged("nats", &mut command);
        server.wait_to_say("Server is ready");
        self.process = Some(server.process);
    }

    pub(crate) fn kill(&mut self) {
        self.process = None;
    }

    /// As when its machine is shut down.
    pub(crate) fn stop(&mut self) {
        self.signal("INT");
        self.process.take().unwrap().exit_code();
    }

    pub(crate) fn signal(&self, name: &str) {
        self.process.as_ref().unwrap().signal(name);
    }

    pub(crate) fn address(&self) -> String {
        format!("{}:{PORT}", self.host)
    }

    /// For the library's machine.
    pub(crate) fn flags(&self) -> String {
        format!("--farm nats://{} --share nas=nas", self.address())
    }

    /// A command of the library's machine.
    pub(crate) fn command(&self, line: &str) -> Command {
        self.bench.command(&format!("--threads 1 {line} {}", self.flags()))
    }

    /// A worker with one core, to which the library's own path to the share leads nowhere.
    pub(crate) fn worker_command(&self, name: &str, options: &str) -> Command {
        let (bench, mount) = (self.bench, format!("mounts/{name}"));
        let line = format!(
            "--threads 1 --stall-timeout 3600 worker --name {name} --farm {} --share NAS={mount} {options}",
            self.address()
        );
        let script = format!(
            "mkdir -p {mount} nas; mount --bind nas {mount}; mount -t tmpfs none nas; exec $0 {line}"
        );
        let mut command = bench.with_own_mounts(&script).unwrap_or_else(|| {
            let _ = std::os::unix::fs::symlink(bench.path("nas"), bench.path(&mount));
            bench.command(&line)
        });
        command.env("XDG_CACHE_HOME", bench.path(format!("caches/{name}")));
        command.env("RUSHES_LIBRARY", "never-made");
        command
    }

    /// With a lease of two seconds.
    pub(crate) fn worker(&self, name: &str, ffmpeg: impl AsRef<Path>) -> Logged {
        let mut command = self.worker_command(name, "--lease 2");
        self.started(name, command.env("RUSHES_FFMPEG", ffmpeg.as_ref()))
    }

    pub(crate) fn started(&self, name: &str, worker: &mut Command) -> Logged {
        let worker = self.bench.logged(name, worker);
        worker.wait_to_say("is working for the farm");
        worker
    }

    /// A request in the server's own protocol, which owes nothing to the client under test. It has a
    /// ticket, so that it may be a job.
    pub(crate) fn request(&self, subject: &str, body: &str) -> Value {
        let ticket = BuildHasherDefault::<DefaultHasher>::new().hash_one(body);
        self.request_with_ticket(subject, &format!("{ticket:016x}"), body)
    }

    pub(crate) fn request_with_ticket(&self, subject: &str, ticket: &str, body: &str) -> Value {
        let headers = format!("NATS/1.0\r\nRushes-Ticket: {ticket}\r\n\r\n");
        let sizes = format!("{} {}", headers.len(), headers.len() + body.len());
        let lines = self.say(&format!("HPUB {subject} answer {sizes}\r\n{headers}{body}"));
        let answer = lines.skip_while(|line| !line.starts_with("MSG")).nth(1);
        serde_json::from_str(&answer.unwrap()).unwrap_or_default()
    }

    /// Sends lines of that protocol, listening on the subject `answer`, and gives those that come back.
    pub(crate) fn say(&self, lines: &str) -> impl Iterator<Item = String> + use<> {
        let mut socket = TcpStream::connect(self.address()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let hello = "CONNECT {\"verbose\":false,\"headers\":true}\r\nSUB answer 1\r\n";
        write!(socket, "{hello}{lines}\r\n").unwrap();
        BufReader::new(socket).lines().map(Result::unwrap)
    }

    /// How many it keeps whose subjects start with `rushes.` and then this.
    pub(crate) fn count(&self, start: &str) -> u64 {
        let stream = start.split('.').next().unwrap().to_uppercase();
        let filter = format!(r#"{{"subjects_filter": "rushes.{start}.>"}}"#);
        let info = self.request(&format!("$JS.API.STREAM.INFO.RUSHES_{stream}"), &filter);
        let subjects = info["state"]["subjects"].as_object().into_iter().flatten();
        subjects.map(|(_, count)| count.as_u64().unwrap()).sum()
    }

    /// The first message of a stream: its subject and its text.
    pub(crate) fn first(&self, stream: &str) -> (String, String) {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let state = &self.request(&format!("$JS.API.STREAM.INFO.{stream}"), "")["state"];
        let first = format!(r#"{{"seq": {}}}"#, state["first_seq"]);
        let message = &self.request(&format!("$JS.API.STREAM.MSG.GET.{stream}"), &first)["message"];
        let data = BASE64_STANDARD.decode(message["data"].as_str().unwrap()).unwrap();
        (message["subject"].as_str().unwrap().into(), String::from_utf8(data).unwrap())
    }

    /// Waits until the library knows where the server has so many.
    #[track_caller]
    pub(crate) fn wait_until_sent(&self, count: usize) {
        let sent = "farm_jobs JOIN jobs ON id = job_id WHERE sequence NOT NULL AND state IN (6, 7)";
        wait_until("they are sent", || {
            self.count("jobs") > 0
                && self.bench.rows("ticket", sent).as_array().unwrap().len() == count
        });
    }

    #[track_caller]
    pub(crate) fn assert_has_no_work(&self) {
        wait_until("no job is left", || self.count("jobs") == 0);
        assert_eq!(self.count("store.records"), 0);
        assert_eq!(self.bench.rows("ticket", "farm_jobs"), serde_json::json!([]));
    }
}

impl Logged {
    pub(crate) fn printed(&self) -> String {
        fs::read_to_string(&self.logs[0]).unwrap()
    }

    pub(crate) fn said(&self) -> String {
        fs::read_to_string(&self.logs[1]).unwrap()
    }

    #[track_caller]
    pub(crate) fn wait_to_say(&self, words: &str) {
        wait_until(&format!("it says {words:?}"), || self.said().contains(words));
    }

    #[track_caller]
    pub(crate) fn wait_for_encoder(&self) -> u32 {
        let mut found = None;
        wait_until("it encodes", || {
            found = self.process.encoders().pop();
            found.is_some()
        });
        found.unwrap()
    }

    /// Waits for its end, and gives its JSON lines.
    #[track_caller]
    pub(crate) fn exits(&mut self, code: i32) -> Vec<Value> {
        assert_eq!(self.process.exit_code(), Some(code));
        self.printed().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

impl Drop for Nats<'_> {
    fn drop(&mut self) {
        for log in self.bench.files_in("logs").iter().filter(|_| std::thread::panicking()) {
            eprintln!(
                "--- {log}\n{}",
                fs::read_to_string(self.bench.path(log)).unwrap_or_default()
            );
        }
    }
}
