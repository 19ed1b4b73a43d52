//! The `rushes` command.

#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod console;
mod table;

use std::process::ExitCode;

use clap::Parser;
use rushes_engine::{Engine, SHUTDOWN_DEADLINE};
use rushes_runtime::{AppTasks, EXIT_INTERRUPTED};

use crate::arguments::Arguments;
use crate::commands::Context;
use crate::console::{Console, WrongUsage, with_flag};

const EXIT_WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    if let Some(status) = rushes_engine::run_helper_if_asked() {
        return status;
    }
    let Arguments { command, global } = Arguments::parse();
    if command.is_batch() {
        rushes_runtime::lower_process_priority();
    }
    let (console, tasks) = (Console::new(), AppTasks::new());
    let warn = |warning: &str| console.say(format_args!("warning: {warning}"));
    let Ok(settings) = global.settings(&command, warn).map_err(|error| console.fail(error)) else {
        return ExitCode::from(EXIT_WRONG_USAGE);
    };
    let outcome = rushes_runtime::block_on(settings.most_children(), async {
        tasks.cancel_on_signal()?;
        let engine = Engine::new(settings.clone());
        let context = Context { engine, settings, console: &console, tasks: &tasks };
        let outcome = context.run(command).await;
        // Its engine may be keeping a model loaded.
        drop(context);
        let was_interrupted = tasks.token().is_cancelled();
        tasks.shutdown(SHUTDOWN_DEADLINE).await;
        outcome.map(|()| was_interrupted)
    });
    console.hide_progress();
    match outcome.map_err(anyhow::Error::from).flatten() {
        Ok(true) => ExitCode::from(EXIT_INTERRUPTED),
        Ok(false) => ExitCode::from(u8::from(console.failures() > 0)),
        Err(error) => {
            console.fail(error.downcast_ref().map_or_else(|| format!("{error:#}"), with_flag));
            if error.is::<WrongUsage>() { EXIT_WRONG_USAGE.into() } else { ExitCode::FAILURE }
        }
    }
}
