//! A NATS server and workers, each ended when it is dropped.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use crate::stock::Stock;

pub(super) struct Running(Child);

impl Running {
    /// Waits for a line with these words in it, and gives what follows them.
    fn until_it_says(command: &mut Command, words: &str) -> Result<(Self, String)> {
        let child = command.stderr(Stdio::piped()).spawn();
        let mut running = Self(child.with_context(|| format!("cannot run {command:?}"))?);
        let said = running.0.stderr.take().context("it has a pipe")?;
        let mut lines = BufReader::new(said).lines().map_while(Result::ok);
        let rest = lines.find_map(|line| Some(line.split_once(words)?.1.to_owned()));
        std::thread::Builder::new().name("listener".into()).spawn(|| lines.for_each(drop))?;
        Ok((running, rest.with_context(|| format!("{command:?} has ended"))?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(super) struct Nats {
    process: Running,
    pub(super) address: String,
}

impl Nats {
    pub(super) fn start(stock: &Stock) -> Result<Self> {
        let program = std::env::var("NATS_SERVER").unwrap_or("nats-server".into());
        let mut command =
            stock.command(program, "--jetstream --addr 127.0.0.1 --port -1 --store_dir");
        command.arg(stock.fresh("nats"));
        let (process, address) = Running::until_it_says(&mut command, "client connections on ")?;
        Ok(Self { process, address })
    }

    pub(super) fn id(&self) -> u32 {
        self.process.0.id()
    }

    pub(super) fn flags(&self) -> String {
        format!("--farm {} --share nas=nas", self.address)
    }

    /// One that is held to a core.
    pub(super) fn worker(&self, stock: &Stock, core: usize) -> Result<Running> {
        let mut command = stock.command("taskset", &format!("-c {core}"));
        command
            .arg(stock.program())
            .args(format!("--threads 1 worker {}", self.flags()).split(' '));
        command.env("XDG_CACHE_HOME", stock.folder().join("caches"));
        Ok(Running::until_it_says(&mut command, "is working")?.0)
    }
}
