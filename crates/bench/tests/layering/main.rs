//! Crates, and the modules inside them, depend one way.

#![allow(clippy::unwrap_used)]

mod crates;
mod cycles;
mod modules;

use std::fs;
use std::path::{Path, PathBuf};

fn crates_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

fn assert_no_cycles(name: &str) {
    let cycles = cycles::find(&crates_folder().join(name).join("src"));
    assert!(cycles.is_empty(), "modules of {name} depend on each other:\n\n{}", cycles.join("\n"));
}

#[test]
fn catalog_has_no_module_cycles() {
    assert_no_cycles("catalog");
}

#[test]
fn engine_has_no_module_cycles() {
    assert_no_cycles("engine");
}

#[test]
fn media_has_no_module_cycles() {
    assert_no_cycles("media");
}

#[test]
fn worker_has_no_module_cycles() {
    assert_no_cycles("worker");
}

#[test]
fn crates_use_only_those_below_them() {
    assert_eq!(crates::faults(&crates_folder()), [""; 0]);
}

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The cycles in a crate where `high` uses `low`, given the code of `low`.
fn cycles_with(low: &str) -> Vec<String> {
    let folder = folder_of(&[
        ("lib.rs", "mod high; mod low; pub use high::High; pub use low::Low; struct Root(High);"),
        ("high/mod.rs", "mod inner; pub use self::inner::*;"),
        ("high/inner.rs", "pub struct High(crate::Low);"),
        ("mac.rs", "use crate::High;"),
        ("low.rs", &format!("pub struct Low; {low}")),
    ]);
    cycles::find(folder.path())
}

#[test]
fn a_cycle_is_found_and_shown_however_the_item_is_named() {
    let shown = "crate::high::inner uses crate::Low, from crate::low\n\
                 crate::low uses crate::High, from crate::high::inner\n";
    assert_eq!(cycles_with("use crate::High;"), [shown]);
    for low in [
        "use super::{high::{High as Other}};",
        "use crate::high::{self};",
        "use super::*; struct A(High);",
        "use crate::Root;",
        "pub use crate::High;",
        "struct A(Vec<crate::High>);",
        "fn a() { use crate::High; }",
        "fn a() { vec![(crate::High::new())]; }",
        "mod inner { impl super::super::High {} }",
        r#"#[cfg_attr(target_os = "macos", path = "mac.rs")] mod os;"#,
        "#[cfg(not(test))] use crate::High;",
    ] {
        assert!(!cycles_with(low).is_empty(), "{low}");
    }
}

#[test]
fn a_cycle_is_found_inside_a_module_and_through_a_parent() {
    for low in [
        "mod a { struct A(super::b::B); } mod b { struct B(super::a::A); }",
        "mod a { struct A(super::Parent); } struct Parent(a::A);",
    ] {
        assert_eq!(cycles_with(low).len(), 1, "{low}");
    }
}

#[test]
fn tests_comments_and_reexports_make_no_cycle() {
    for low in [
        "#[cfg(test)] mod tests { use crate::High; }",
        "#[cfg(all(test, unix))] use crate::High;",
        "impl Low { #[cfg(test)] fn a(_: crate::High) {} }",
        "/** [`crate::High`] */ pub(crate) fn a(high: u8) -> u8 { high }",
        "mod a { pub struct A(super::Low); } pub(crate) use a::A;",
        "use other::other; use std::high::High; fn a() { other::a() }",
    ] {
        assert_eq!(cycles_with(low), [""; 0], "{low}");
    }
}

#[test]
fn a_crate_that_reaches_up_or_for_the_catalog_is_found() {
    let folder = folder_of(&[
        ("catalog/Cargo.toml", "[dev-dependencies]\nrushes-engine = '1'"),
        ("media/Cargo.toml", "[target.'cfg(unix)'.dependencies]\nx.package = 'rushes-raw'"),
        ("new/Cargo.toml", ""),
        ("farm/Cargo.toml", "[dependencies]\nrushes-worker = '1'"),
        ("worker/Cargo.toml", "[dependencies]\nrushes-catalog = '1'"),
    ]);
    let expected = [
        "farm depends on catalog",
        "media uses raw, which is above it",
        "new has no place in LAYERS",
        "worker depends on catalog",
    ];
    assert_eq!(crates::faults(folder.path()), expected);
}
