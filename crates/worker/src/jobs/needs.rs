//! What a job needs of a machine, and what a machine has, in the same words.
//!
//! Machines compare these words, so a change to one parts them from earlier releases.

use std::collections::BTreeSet;

use super::proxy::Preset;
use super::spec::{JobSpec, SPEC_VERSION, Work};
use crate::decode::find_redline;
use crate::error::Result;
use crate::ffmpeg::Tool;
use crate::models::ModelKind;
use crate::worker::Worker;

const BURN_IN: &str = "an FFmpeg that can draw text";
const BRAW_LIBRARY: &str = "the Blackmagic RAW library";
const REDLINE: &str = "REDline";

fn version() -> String {
    format!("a Rushes that takes jobs of version {SPEC_VERSION}")
}

fn encoder(preset: Preset) -> String {
    format!("the encoder {}", preset.encoder())
}

fn model(kind: ModelKind, id: &str) -> String {
    format!("the {} model {id}", kind.name())
}

/// What a machine has that can write in a share, though that may be empty.
pub fn output_share_ability(name: &str) -> String {
    format!("a folder for the share {name}")
}

/// What one has that finds anything in it.
pub fn share_ability(name: &str) -> String {
    format!("the share {name}")
}

/// What this Rushes and its FFmpeg can do. An error if there is no FFmpeg that works.
pub async fn tool_abilities(worker: &Worker) -> Result<BTreeSet<String>> {
    worker.ffmpeg.check_tool(Tool::Ffmpeg).await?;
    let encoders = Preset::encodable(&worker.ffmpeg).await.into_iter().map(encoder);
    let burn_in = worker.ffmpeg.check_burn_in().await.ok().map(|()| BURN_IN.into());
    Ok(encoders.chain(burn_in).chain([version()]).collect())
}

/// The makers' software that is here.
pub async fn vendor_abilities(worker: &Worker) -> BTreeSet<String> {
    let braw = worker.has_braw_library().await.then_some(BRAW_LIBRARY);
    braw.into_iter().chain(find_redline(worker).await.map(|_| REDLINE)).map(Into::into).collect()
}

/// The models that are installed now.
pub async fn model_abilities(worker: &Worker) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for kind in ModelKind::ALL {
        all.extend(worker.models().id(kind).await.map(|id| model(kind, &id)));
    }
    all
}

impl JobSpec {
    /// What a machine must have to do it, apart from its files.
    pub fn needs(&self) -> BTreeSet<String> {
        let mut needs = BTreeSet::from([version()]);
        match &self.work {
            Work::Proxy(spec) => {
                needs.insert(encoder(spec.preset));
                needs.extend(spec.burn_in.as_ref().map(|_| BURN_IN.into()));
            }
            Work::Analysis(spec) => _ = needs.insert(model(spec.kind, &spec.model)),
            _ => {}
        }
        needs
    }

    /// The maker's software that would decode its pictures better than Rushes can.
    pub fn vendor_wish(&self) -> Option<&'static str> {
        let input = match &self.work {
            Work::Proxy(spec) => &spec.input,
            Work::Analysis(spec) if spec.kind == ModelKind::Pictures => &spec.input,
            _ => return None,
        };
        match &*input.metadata.video.as_ref()?.codec {
            "braw" => Some(BRAW_LIBRARY),
            "redcode" => Some(REDLINE),
            _ => None,
        }
    }
}
