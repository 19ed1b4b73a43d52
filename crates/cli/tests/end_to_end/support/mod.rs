//! A scratch folder with a library, and ways to run Rushes and look at what it made.

pub(crate) mod app;
pub(crate) mod beeps;
mod catalog;
mod drives;
pub(crate) mod farm;
mod ffmpegs;
mod fixtures;
pub(crate) mod labels;
pub(crate) mod numbered;
pub(crate) mod old_formats;
mod oracle;
pub(crate) mod processes;
pub(crate) mod tools;
pub(crate) mod trees;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use ffmpegs::*;
pub(crate) use fixtures::*;
pub(crate) use oracle::*;
use serde_json::Value;

pub(crate) struct Bench {
    root: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        Self { code: output.status.code(), stdout: output.stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in: {}", self.stderr);
        self
    }

    pub(crate) fn json(&self) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.stdout).into_iter().map(Result::unwrap).collect()
    }
}

impl Bench {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    /// An absolute path, whose folder is made.
    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_rushes").as_ref(), line)
    }

    pub(crate) fn command_of(&self, program: &Path, line: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("RUSHES_LIBRARY", "library")
            .env("RUSHES_MODELS", self.root.join("models"))
            .env("RUSHES_SETTINGS", "/dev/null")
            .envs(["RUSHES_BRAW_LIBRARY", "RUSHES_REDLINE"].map(|name| (name, "not-installed")))
            .args(line.split_whitespace());
        command
    }

    /// Runs a new copy of the binary, which its modification time makes another build.
    pub(crate) fn copied_command(&self, line: &str) -> Command {
        // Another program copies it, so that no other test's child can inherit it open for writing.
        Run::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_rushes")).arg(self.path("rushes")))
            .exits(0);
        self.command_of(&self.path("rushes"), line)
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> Run {
        self.run(line).exits(0)
    }

    /// Runs as a user whom file permissions bind, which root is not.
    pub(crate) fn run_unprivileged(&self, line: &str) -> Run {
        const NOBODY: u32 = 65_534;
        if Run::of(Command::new("id").arg("-u")).stdout != b"0\n" {
            return self.run(line);
        }
        let mut command = self.copied_command(line);
        Run::of(Command::new("chown").args(["-R", &NOBODY.to_string()]).arg(&self.root)).exits(0);
        Run::of(command.uid(NOBODY))
    }

    /// Runs under a shell's `ulimit`.
    pub(crate) fn run_limited(&self, limit: &str, line: &str) -> Run {
        let script = format!("ulimit {limit}; exec \"$0\" {line}");
        Run::of(self.command_of("sh".as_ref(), "-c").args([&script, env!("CARGO_BIN_EXE_rushes")]))
    }

    /// The colours of one frame, as [`quadrants`] reads them.
    #[track_caller]
    pub(crate) fn look_at(&self, line: &str) -> String {
        self.ok(&format!("frame {line} -o look.png"));
        quadrants(&image::open(self.path("look.png")).unwrap().into())
    }

    pub(crate) fn list(&self, query: &str) -> Vec<Value> {
        Run::of(self.command("list --json").arg(query)).exits(0).json()
    }

    /// The paths that match, from the scratch folder down.
    pub(crate) fn found(&self, query: &str) -> Vec<String> {
        self.list(query).iter().map(|clip| self.relative(&clip["path"])).collect()
    }

    pub(crate) fn relative(&self, path: &Value) -> String {
        path_of(path).strip_prefix(&self.root).unwrap().to_str().unwrap().into()
    }

    /// Without the filmstrips, which an idle app adds in its own time.
    #[cfg(target_os = "linux")]
    pub(crate) fn count_thumbnails(&self) -> usize {
        self.files_in("library/thumbnails").iter().filter(|it| it.ends_with(".jpg")).count()
    }

    /// Every file under a folder, hidden ones too, sorted.
    pub(crate) fn files_in(&self, folder: &str) -> Vec<String> {
        let listing =
            Run::of(Command::new("find").args([folder, "-type", "f"]).current_dir(&self.root));
        let mut files: Vec<String> =
            String::from_utf8_lossy(&listing.stdout).lines().map(Into::into).collect();
        files.sort();
        files
    }

    /// A shell script to stand in for a tool.
    pub(crate) fn script(&self, name: &str, body: &str) -> PathBuf {
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod 755 \"$0\"";
        Run::of(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body)).exits(0);
        self.path(name)
    }

    pub(crate) fn set_mode(&self, relative: &str, mode: u32) {
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(mode)).unwrap();
    }
}

#[track_caller]
pub(crate) fn path_of(value: &Value) -> &Path {
    Path::new(value.as_str().expect("a path"))
}

/// Asserts that a JSON object has these fields, whatever else it has.
#[track_caller]
pub(crate) fn assert_has(found: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&found[key], value, "{key} in {found:#}");
    }
}
