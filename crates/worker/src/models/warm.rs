//! The models that a person's searches use, kept loaded from one search to the next.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use rushes_analysis::models::ModelKind;
use rushes_runtime::{Budget, Claim, Priority};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use super::installed::Installed;
use super::process::{ModelProcess, Role};
use crate::error::{Error, Result};

/// Loading takes a few tenths of a second, and a model holds over 100 MB.
const LONGEST_REST: Duration = Duration::from_secs(120);
/// A list, its facets and its moments all ask for the same description, as does each saved search.
const ANSWERS_KEPT: usize = 32;
/// More gain little on so small a call.
const MOST_THREADS: usize = 4;

/// They end with the last clone of their worker.
#[derive(Clone)]
pub struct WarmModels {
    models: Installed,
    budget: Budget,
    text: Arc<Mutex<Option<Warm>>>,
    pictures: Arc<Mutex<Option<Warm>>>,
}

struct Warm {
    process: ModelProcess,
    model_id: String,
    /// The latest requests, and their vectors.
    answers: VecDeque<(Vec<u8>, Vec<f32>)>,
    last_used: Instant,
    _claim: Claim,
}

impl WarmModels {
    pub(crate) fn new(models: Installed, budget: Budget) -> Self {
        Self { models, budget, text: Arc::default(), pictures: Arc::default() }
    }

    /// A description's vector.
    pub async fn encode_text(&self, text: &str) -> Result<Vec<f32>> {
        self.encode(Role::Text, &self.text, text.into()).await
    }

    /// The vector of an upright picture, squashed to a square of [`SIDE_PX`](super::SIDE_PX).
    pub async fn encode_frame(&self, rgb: &[u8]) -> Result<Vec<f32>> {
        self.encode(Role::Pictures, &self.pictures, rgb.into()).await
    }

    async fn encode(
        &self,
        role: Role,
        slot: &Arc<Mutex<Option<Warm>>>,
        request: Vec<u8>,
    ) -> Result<Vec<f32>> {
        let model_id = self.models.id(ModelKind::Pictures).await?;
        let mut held = slot.clone().lock_owned().await;
        let mut warm = match held.take().filter(|warm| warm.model_id == model_id) {
            Some(warm) => warm,
            None => {
                let threads = self.budget.usage().limit.cores.min(MOST_THREADS);
                let mut process =
                    ModelProcess::start(&self.models, role, threads, Priority::Interactive).await?;
                process.child.leave_no_core_clear();
                tokio::spawn(end_after_rest(Arc::downgrade(slot)));
                let _claim = self.budget.reserve(role.memory_bytes());
                Warm {
                    process,
                    model_id,
                    answers: VecDeque::new(),
                    last_used: Instant::now(),
                    _claim,
                }
            }
        };
        // Each keystroke drops the search before it, which must not cost the loaded model.
        let patience = self.models.config.stall_timeout;
        let answer = async move {
            let late = |_| {
                Error::stalled(format!("the model gave no answer for {} s", patience.as_secs()))
            };
            let vector = timeout(patience, warm.answer(request)).await.map_err(late)??;
            *held = Some(warm);
            Ok(vector)
        };
        tokio::spawn(answer).await.map_err(Error::internal)?
    }
}

impl Warm {
    async fn answer(&mut self, request: Vec<u8>) -> Result<Vec<f32>> {
        self.last_used = Instant::now();
        if let Some((_, vector)) = self.answers.iter().find(|(asked, _)| *asked == request) {
            return Ok(vector.clone());
        }
        let vector = self.process.link.encode(&request).await?;
        self.answers.truncate(ANSWERS_KEPT - 1);
        self.answers.push_front((request, vector.clone()));
        Ok(vector)
    }
}

async fn end_after_rest(slot: Weak<Mutex<Option<Warm>>>) -> Option<()> {
    loop {
        let mut held = slot.upgrade()?.lock_owned().await;
        held.take_if(|warm| warm.last_used.elapsed() >= LONGEST_REST);
        let due = held.as_ref()?.last_used + LONGEST_REST;
        drop(held);
        sleep_until(due).await;
    }
}
