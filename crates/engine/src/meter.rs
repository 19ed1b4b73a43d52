//! A running job's speed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const SPEED_WINDOW: Duration = Duration::from_secs(5);

/// Recent readings of one count and its share, from which speeds are taken.
#[derive(Default)]
pub(super) struct Meter {
    unit: &'static str,
    readings: VecDeque<(Instant, [f64; 2])>,
}

impl Meter {
    pub(super) fn speeds(&mut self, unit: &'static str, reading: [f64; 2]) -> [Option<f64>; 2] {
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
