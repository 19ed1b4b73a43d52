//! String-outs: their commands and routes, their history, and the pictures that entries stay on.

#![cfg(target_os = "linux")]

mod commands;
mod history;
mod pictures;
mod previews;

use serde_json::{Value, json};

use crate::support::Bench;

/// Each entry as its path, its first frame and its last.
fn shown(bench: &Bench, name: &str) -> Value {
    let entries = bench.ok(&format!("string-out show {name} --json")).json();
    let frames =
        |it: &Value| json!([bench.relative(&it["path"]), it["first_frame"], it["last_frame"]]);
    entries.iter().map(frames).collect()
}
