//! A batch of heavy jobs under a memory budget, with progress and a clean Ctrl-C.
//!
//! `cargo run --release -p rushes-runtime --example batch`

#![allow(clippy::print_stdout)]

use std::sync::Arc;
use std::time::Duration;

use rushes_runtime::{
    AppTasks, Budget, Demand, Priority, Progress, block_on, decode_all, heartbeat, pool_threads,
};

const JOBS: u64 = 200;
const BANDS_PER_JOB: u64 = 32;
const BAND_BYTES: u64 = 1 << 20;

fn render_band(seed: u64) -> Vec<u8> {
    (0..BAND_BYTES).map(|at| ((at ^ seed) as f32).sin().to_bits() as u8).collect()
}

fn main() -> std::io::Result<()> {
    block_on(0, async {
        let tasks = AppTasks::new();
        tasks.cancel_on_signal()?;
        let budget = Budget::new(Demand { cores: pool_threads(), bytes: 100 << 20 });
        let progress = Arc::new(Progress::default());
        progress.add_found(JOBS);
        progress.complete_discovery();

        let batch = async {
            let mut jobs = Vec::new();
            for job in 0..JOBS {
                // Admitted before it is spawned, so that waiting jobs cost no memory.
                let demand = Demand { cores: 1, bytes: BANDS_PER_JOB * BAND_BYTES };
                let claim = budget.admit(demand, Priority::Background).await;
                let progress = progress.clone();
                jobs.push(tasks.spawn_cancellable(|cancel| async move {
                    let bands = (0..BANDS_PER_JOB).map(|band| move || render_band(job + band));
                    let rendering = decode_all(Priority::Background, bands);
                    if cancel.run_until_cancelled(rendering).await.is_some() {
                        progress.add_done(1);
                    }
                    drop(claim);
                }));
            }
            for job in jobs {
                job.await?;
            }
            std::io::Result::Ok(())
        };
        heartbeat(batch, || println!("{} of {JOBS}", progress.snapshot().done)).await?;
        tasks.shutdown(Duration::from_secs(1)).await;
        Ok(())
    })?
}
