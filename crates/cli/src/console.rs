//! Results on standard output; progress and messages on standard error.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressStyle};
use rushes_engine::{Error, ErrorKind, Notice};
use rushes_runtime::{Snapshot, lock};

pub(crate) struct Console {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    template: Mutex<&'static str>,
    failures: AtomicU64,
    output_closed: AtomicBool,
    /// A missing FFmpeg fails every clip alike, and need be said only once.
    setup_faults: Mutex<HashSet<String>>,
}

/// A command line that parses, but that makes no sense.
#[derive(Debug)]
pub(crate) struct WrongUsage(pub(crate) String);

impl Display for WrongUsage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}

/// Text from files and their names, made unable to move the cursor or recolour the terminal.
pub(crate) fn printable(text: impl Display) -> String {
    text.to_string().replace(char::is_control, "\u{FFFD}")
}

/// An error with the flag that applies its remedy, which the engine leaves out for the app's sake.
pub(crate) fn with_flag(error: &Error) -> String {
    match error.flag() {
        Some(flag) => format!("{error}. The flag for that is {flag}"),
        None => error.to_string(),
    }
}

/// `1 clip`, `2 clips`.
pub(crate) fn count(number: u64, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

impl Console {
    pub(crate) fn new() -> Self {
        Self {
            bar: ProgressBar::no_length(),
            template: Mutex::new(""),
            failures: AtomicU64::new(0),
            output_closed: AtomicBool::new(false),
            setup_faults: Mutex::default(),
        }
    }

    /// Prints lines of results. Returns `false` once nobody is reading them.
    pub(crate) fn print(&self, lines: &str) -> bool {
        if let Err(error) = self.bar.suspend(|| writeln!(io::stdout(), "{lines}"))
            && !self.output_closed.swap(true, Relaxed)
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.fail(format_args!("cannot write to standard output: {error}"));
        }
        !self.output_closed.load(Relaxed)
    }

    pub(crate) fn say(&self, message: impl Display) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(message)));
    }

    pub(crate) fn fail(&self, message: impl Display) {
        self.count_failure();
        self.say(format_args!("error: {message}"));
    }

    /// For one that the results tell of.
    pub(crate) fn count_failure(&self) {
        self.failures.fetch_add(1, Relaxed);
    }

    pub(crate) fn fail_once(&self, error: &Error) {
        if error.kind() != ErrorKind::Setup
            || lock(&self.setup_faults).insert(error.reason().into())
        {
            self.fail(with_flag(error));
        }
    }

    pub(crate) fn notify(&self, notice: Notice) {
        match notice {
            Notice::Failure(error) => self.fail_once(&error),
            Notice::Warning(error) => self.say(format_args!("warning: {}", with_flag(&error))),
            _ => {}
        }
    }

    pub(crate) fn failures(&self) -> u64 {
        self.failures.load(Relaxed)
    }

    /// A spinner until the total is known, then a bar with the rate and the time left.
    pub(crate) fn show_items(&self, title: &'static str, progress: Snapshot) {
        let template = match progress.discovery_complete {
            false => "{spinner} {prefix}: {human_len} found, {human_pos} read",
            true => "{prefix:10} {wide_bar} {human_pos}/{human_len}  {per_sec:1}  {eta} left",
        };
        self.show(template, title, progress);
    }

    /// A bar for work that is not counted in whole items.
    pub(crate) fn show_share(&self, title: &'static str, progress: Snapshot, detail: String) {
        self.bar.set_message(detail);
        self.show("{prefix:10} {wide_bar} {percent}%  {msg}  {eta} left", title, progress);
    }

    /// The same, with a detail that may run to several lines.
    pub(crate) fn show_job(&self, title: &'static str, progress: Snapshot, detail: String) {
        self.bar.set_message(detail);
        self.show("{prefix:10} {bar:30} {percent}%  {eta} left  {msg}", title, progress);
    }

    fn show(&self, template: &'static str, title: &'static str, progress: Snapshot) {
        if std::mem::replace(&mut *lock(&self.template), template) != template {
            self.bar.set_style(ProgressStyle::with_template(template).expect("our own template"));
        }
        if self.bar.prefix() != title {
            self.bar.set_prefix(title);
            self.bar.reset();
        }
        self.bar.set_length(progress.found);
        self.bar.set_position(progress.done);
        self.bar.tick();
    }

    pub(crate) fn hide_progress(&self) {
        self.bar.finish_and_clear();
    }
}
