//! The clips that have been logged in each open list, which stay in it.

use std::collections::VecDeque;
use std::sync::Mutex;

use rushes_engine::Hold;
use rushes_runtime::lock;

/// A tab has one, and nothing says when it has gone.
const MOST_KEPT: usize = 32;

/// By the names that their pages gave them, the last that was used at the back.
#[derive(Default)]
pub(crate) struct Holds(Mutex<VecDeque<(String, Hold)>>);

impl Holds {
    pub(crate) fn get(&self, name: &str) -> Option<Hold> {
        let mut all = lock(&self.0);
        let at = all.iter().position(|it| it.0 == name)?;
        all.make_contiguous()[at..].rotate_left(1);
        all.back().map(|it| it.1.clone())
    }

    /// Makes one of this name, unless it is there.
    pub(crate) fn start(&self, name: &str) {
        let mut all = lock(&self.0);
        if all.iter().all(|it| it.0 != name) {
            all.push_back((name.into(), Hold::default()));
        }
        if all.len() > MOST_KEPT {
            all.pop_front();
        }
    }
}
