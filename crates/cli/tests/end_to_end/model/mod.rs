//! Seeded runs of what people do with footage on a few drives, through the real engine.
//!
//! After each step and a scan, [`checks`] compares the library with a plain [`world`].
//! `RUSHES_SEEDS` says how many seeds run, and `RUSHES_FIRST_SEED` where they start.

#![cfg(target_os = "linux")]

mod checks;
mod footage;
mod run;
mod world;

use rushes_engine::{Engine, Library, Settings};

use self::run::Run;
use crate::support::Bench;

const DEFAULT_SEEDS: u32 = 12;
const STEPS: usize = 30;

#[test]
fn the_library_follows_the_drives() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, seeds) = (setting("RUSHES_FIRST_SEED", 0), setting("RUSHES_SEEDS", DEFAULT_SEEDS));
    let run_all = async {
        // Shared, so that FFmpeg is asked what it can do only once.
        let engine = Engine::new(Settings::default());
        for seed in first..first + seeds {
            let bench = Bench::new();
            let library = Library::open(&bench.path("library"), engine.clone()).await.unwrap();
            let mut run = Run::new(&bench, library, seed);
            for _ in 0..STEPS {
                run.step().await;
            }
        }
    };
    rushes_runtime::block_on(4, Box::pin(run_all)).unwrap();
    eprintln!("{seeds} runs of {STEPS} steps agree with the model");
}
