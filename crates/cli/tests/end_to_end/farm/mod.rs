//! The farm, with a real server and real workers. Whatever happens to them, a batch ends with the
//! same files as one that was made here, with nothing else beside them and no process left.

#![cfg(target_os = "linux")]

mod access;
mod batches;
mod faults;
mod kills;
mod steering;

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::farm::{Logged, Nats};
use crate::support::*;

const PROXIES: &str = "proxy nas/day --out nas/out --json";

impl Bench {
    fn with_shared_clips(count: u32) -> Self {
        let bench = Self::new();
        (0..count).for_each(|it| drop(bench.small_clip(format!("nas/day/{it}.mp4"), it)));
        bench
    }

    /// Every file under a folder, hidden ones too.
    fn bytes_in(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let read = |it: String| (it[folder.len()..].into(), fs::read(self.path(&it)).unwrap());
        self.files_in(folder).into_iter().map(read).collect()
    }

    /// Runs a line that writes in `nas/out` with no farm, another library and another folder.
    fn run_locally(&self, line: &str) -> Run {
        self.run(&format!(
            "--threads 1 --library local-library {}",
            line.replace("nas/out", "local")
        ))
    }

    #[track_caller]
    fn assert_same_files(&self) {
        let (made, local) = (self.bytes_in("nas/out"), self.bytes_in("local"));
        assert_eq!(Vec::from_iter(made.keys()), Vec::from_iter(local.keys()));
        assert!(made == local && !made.is_empty(), "their bytes differ");
    }

    #[track_caller]
    fn assert_equals_local_run(&self) {
        self.run_locally(PROXIES).exits(0);
        self.assert_same_files();
        assert!(self.list("in:day -has:proxy").is_empty());
    }
}

impl Nats<'_> {
    fn start_proxies(&self, bench: &Bench) -> Logged {
        bench.logged("proxy", &mut self.command(PROXIES))
    }

    /// The library's process is killed once the server has so many jobs.
    #[track_caller]
    fn send_proxies_and_die(&self, bench: &Bench, count: usize) {
        let _batch = self.start_proxies(bench);
        self.wait_until_sent(count);
    }
}

/// Who made each, by the name of its clip.
fn makers(lines: &[Value]) -> BTreeMap<String, &str> {
    let name = |it: &Value| path_of(&it["path"]).file_name().unwrap().to_str().unwrap().into();
    lines.iter().map(|it| (name(it), it["worker"].as_str().unwrap_or("here"))).collect()
}
