//! A running job's speed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rushes_worker::JobProgress;

const SPEED_WINDOW: Duration = Duration::from_secs(5);

/// Recent readings of one count and its share, from which speeds are taken.
#[derive(Default)]
pub(crate) struct Meter {
    unit: &'static str,
    readings: VecDeque<(Instant, [f64; 2])>,
}

impl Meter {
    /// Its count's speed, and the seconds that are left at that.
    pub(crate) fn pace(
        &mut self,
        JobProgress { unit, count, share, .. }: JobProgress,
    ) -> [Option<f64>; 2] {
        let Some(share) = share else { return [None; 2] };
        let [speed, share_speed] = self.speeds(unit, [count as f64, share]);
        [speed, share_speed.map(|speed| (1.0 - share) / speed)]
    }

    pub(crate) fn speeds(&mut self, unit: &'static str, reading: [f64; 2]) -> [Option<f64>; 2] {
        let is_same_count = std::mem::replace(&mut self.unit, unit) == unit;
        self.readings
            .retain(|(at, old)| is_same_count && old[0] > 0.0 && at.elapsed() < SPEED_WINDOW);
        self.readings.push_back((Instant::now(), reading));
        let (at, old) = self.readings[0];
        let seconds = at.elapsed().as_secs_f64();
        [0, 1].map(|at| {
            Some((reading[at] - old[at]) / seconds).filter(|&speed| seconds > 0.5 && speed > 0.0)
        })
    }
}
