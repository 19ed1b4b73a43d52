//! Each command: a call to the engine, and what to print.

mod analyse;
mod batch;
mod checks;
mod collections;
mod correct;
mod cuts;
mod farm;
mod files;
mod handover;
mod import;
mod list;
mod log;
mod lut;
mod media;
mod models;
mod moments;
mod proxy;
mod queue;
mod safety;
mod scan;
#[cfg(feature = "app")]
mod serve;
mod shell;
mod sound;
mod sources;
mod string_outs;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use rushes_engine::{Direction, Engine, Library, Settings};
use rushes_runtime::AppTasks;

use crate::arguments::Command;
use crate::console::Console;

pub(crate) struct Context<'a> {
    pub(crate) engine: Engine,
    pub(crate) settings: Settings,
    pub(crate) console: &'a Console,
    pub(crate) tasks: &'a AppTasks,
}

impl Command {
    /// Whether it runs at low priority.
    pub(crate) fn is_batch(&self) -> bool {
        matches!(
            self,
            Self::Scan(_)
                | Self::Offload(_)
                | Self::Verify(_)
                | Self::Decode(_)
                | Self::Proxy(_)
                | Self::Analyse(_)
                | Self::Sync(_)
                | Self::Render(_)
                | Self::Trim(_)
                | Self::Queue(_)
                | Self::Worker(_)
                | Self::Models(_)
                | Self::Demo { .. }
        )
    }
}

impl Context<'_> {
    pub(crate) async fn run(&self, command: Command) -> Result<()> {
        match command {
            Command::Scan(arguments) => self.scan(arguments).await,
            Command::Offload(arguments) => self.offload(arguments).await,
            Command::Verify(arguments) => self.verify(arguments).await,
            Command::Reports(arguments) => self.until_cancelled(self.reports(arguments)).await,
            Command::Safety(arguments) => self.until_cancelled(self.safety(arguments)).await,
            Command::Proxy(arguments) => self.proxy(arguments).await,
            Command::Analyse(arguments) => self.analyse(arguments).await,
            Command::Sync(arguments) => self.sync(arguments).await,
            Command::Pair(arguments) => self.until_cancelled(self.pair(arguments)).await,
            Command::Render(arguments) => self.render(arguments).await,
            Command::Trim(arguments) => self.trim(arguments).await,
            Command::Lut(arguments) => self.lut(arguments).await,
            Command::Tag(arguments) => self.until_cancelled(self.tag(arguments)).await,
            Command::Mark(arguments) => self.until_cancelled(self.mark(arguments)).await,
            Command::Correct(arguments) => self.until_cancelled(self.correct(arguments)).await,
            Command::Undo => self.step(Direction::Undo).await,
            Command::Redo => self.step(Direction::Redo).await,
            Command::Collections(arguments) => self.collections(arguments).await,
            Command::StringOut(arguments) => {
                self.until_cancelled(self.string_outs(arguments)).await
            }
            Command::Import(arguments) => self.until_cancelled(self.import(arguments)).await,
            Command::Export(arguments) => self.until_cancelled(self.export(arguments)).await,
            Command::Completions { shell } => {
                self.completions(shell);
                Ok(())
            }
            Command::Manual { folder } => shell::write_manual(&folder),
            Command::Queue(arguments) => self.queue(arguments).await,
            Command::Worker(arguments) => self.work(arguments).await,
            Command::Farm(action) => self.until_cancelled(self.farm(action)).await,
            Command::Sources(format) => self.until_cancelled(self.sources(format.json)).await,
            Command::Watch(arguments) => self.watch(arguments).await,
            Command::Remove { source, confirmation } => {
                self.forget(Some(&source), None, confirmation.yes).await
            }
            Command::Purge { query, confirmation } => {
                self.until_cancelled(self.forget(None, query, confirmation.yes)).await
            }
            Command::Backup { folder } => self.until_cancelled(self.backup(&folder)).await,
            Command::List(arguments) => self.until_cancelled(self.list(arguments)).await,
            Command::Find(arguments) => self.until_cancelled(self.find(arguments)).await,
            Command::Transcript(arguments) => {
                self.until_cancelled(self.transcript(arguments)).await
            }
            Command::Probe(arguments) => self.until_cancelled(self.probe(arguments)).await,
            Command::Frame(arguments) => self.until_cancelled(self.frame(arguments)).await,
            Command::Decode(arguments) => self.until_cancelled(self.decode(arguments)).await,
            Command::Models(arguments) => self.until_cancelled(self.models(arguments)).await,
            Command::Doctor { format, .. } => self.until_cancelled(self.doctor(format.json)).await,
            #[cfg(feature = "app")]
            Command::Serve { port, .. } => self.until_cancelled(self.serve(port, None)).await,
            #[cfg(feature = "app")]
            Command::Open { paths, .. } => self.until_cancelled(self.serve(0, Some(paths))).await,
            Command::Demo { folder } => {
                let write = rushes_synth::write_demo(&folder, &self.settings.ffmpeg);
                let failed =
                    || format!("cannot make the demo in {}. Run `rushes doctor`", folder.display());
                self.until_cancelled(async { write.await.with_context(failed) }).await
            }
        }
    }

    /// For work with nothing to commit, which dropping stops cleanly.
    async fn until_cancelled(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.tasks.token().run_until_cancelled(work).await.unwrap_or(Ok(()))
    }

    fn library_folder(&self) -> Result<PathBuf> {
        let folder = self.settings.library.clone().or_else(Library::default_folder);
        folder.context("there is no home folder to keep the library in. Give --library")
    }

    async fn open_library(&self) -> Result<Library> {
        Ok(Library::open(&self.library_folder()?, self.engine.clone()).await?)
    }

    /// For commands that must work on a full or read-only disk.
    async fn open_library_for_reading(&self) -> Result<Library> {
        Ok(Library::open_for_reading(&self.library_folder()?, self.engine.clone()).await?)
    }

    async fn doctor(&self, as_json: bool) -> Result<()> {
        let mut checks = self.engine.doctor().await;
        if let Ok(folder) = self.library_folder() {
            checks.push(self.engine.check_library(&folder).await);
        }
        checks.extend(self.engine.check_farm().await);
        for check in checks {
            let mark = if check.ok {
                "ok"
            } else if check.required {
                "FAILS"
            } else {
                "no"
            };
            let remedy =
                check.remedy.as_ref().map(|remedy| format!(". {remedy}")).unwrap_or_default();
            self.console.print(&match as_json {
                true => serde_json::to_string(&check)?,
                false => format!("{mark:6}{:16} {}{remedy}", check.name, check.detail),
            });
            if check.required && !check.ok {
                self.console.fail(format_args!("Rushes needs {}", check.name));
            }
        }
        Ok(())
    }
}
