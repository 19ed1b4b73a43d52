//! Which crates may depend on which.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use toml::{Table, Value};

/// A crate may use only those after it. Its tests may use any.
const LAYERS: &[&str] = &[
    "bench",
    "desktop",
    "cli",
    "server",
    "engine",
    "farm",
    "worker",
    "catalog",
    "interchange",
    "mhl",
    "synth",
    "analysis",
    "vendor",
    "raw",
    "media",
    "runtime",
];

/// These run on machines that have no library, so not even their dependencies may use the catalog.
const WITHOUT_CATALOG: &[&str] = &["farm", "worker"];

/// For each crate, those of ours that it uses, all by the names of their folders.
type Graph = BTreeMap<String, Vec<String>>;

/// Every rule that the crates in a folder break.
pub(crate) fn faults(folder: &Path) -> Vec<String> {
    let mut graph = Graph::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if let Ok(manifest) = fs::read_to_string(entry.path().join("Cargo.toml")) {
            let name = entry.file_name().into_string().unwrap();
            graph.insert(name, dependencies(&manifest.parse().unwrap()));
        }
    }
    let layer = |name: &str| LAYERS.iter().position(|&it| it == name);
    let mut faults = Vec::new();
    for (name, used) in &graph {
        if layer(name).is_none() {
            faults.push(format!("{name} has no place in LAYERS"));
        }
        let above = used.iter().filter(|it| layer(it) < layer(name));
        faults.extend(above.map(|it| format!("{name} uses {it}, which is above it")));
        if WITHOUT_CATALOG.contains(&name.as_str()) && reaches(&graph, name, "catalog") {
            faults.push(format!("{name} depends on catalog"));
        }
    }
    faults
}

fn dependencies(manifest: &Table) -> Vec<String> {
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flatten();
    let sections = targets.filter_map(|(_, it)| it.as_table()).chain([manifest]);
    let entries = sections.filter_map(|it| it.get("dependencies")?.as_table()).flatten();
    let packages =
        entries.map(|(key, entry)| entry.get("package").and_then(Value::as_str).unwrap_or(key));
    let folders = packages.map(|name| if name == "rushes" { "rushes-cli" } else { name });
    folders.filter_map(|name| name.strip_prefix("rushes-")).map(String::from).collect()
}

/// Cargo refuses cycles among crates, so this ends.
fn reaches(graph: &Graph, from: &str, to: &str) -> bool {
    graph.get(from).into_iter().flatten().any(|next| next == to || reaches(graph, next, to))
}
