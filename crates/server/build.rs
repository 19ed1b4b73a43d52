//! Builds the interface into `OUT_DIR`, from where it is embedded.

use std::error::Error;
use std::path::Path;
use std::process::Command;

const INPUTS: [&str; 5] =
    ["src", "index.html", "package.json", "package-lock.json", "vite.config.ts"];

fn main() -> Result<(), Box<dyn Error>> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed=ui/{input}");
    }
    let modified = |path: &str| Path::new(path).metadata().and_then(|it| it.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build", "--", "--outDir", &format!("{}/ui", std::env::var("OUT_DIR")?)])
}

fn npm(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    match npm.args(arguments).current_dir("ui").status() {
        Ok(status) if status.success() => Ok(()),
        outcome => Err(format!(
            "`npm {}` failed ({outcome:?}). The interface needs Node.js 20.19 or later. For the \
             command line alone, run `cargo build -p rushes --no-default-features`",
            arguments.join(" ")
        )
        .into()),
    }
}
