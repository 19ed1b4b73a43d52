//! What this machine can do, and what to do about the rest.

use rushes_raw::gpu::Gpu;
use serde::Serialize;

use crate::blackmagic::INSTALL_BRAW;
use crate::decode::{INSTALL_REDLINE, find_redline, open_gpu};
use crate::error::{Error, Result};
use crate::ffmpeg::Tool;
use crate::jobs::proxy::Preset;
use crate::models::ModelKind;
use crate::worker::Worker;

/// One thing looked at.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What it is.
    pub name: String,
    /// Whether it is there and works.
    pub ok: bool,
    /// Whether scanning and the default proxies need it.
    pub required: bool,
    /// What was found.
    pub detail: String,
    /// What to do if it is not there.
    pub remedy: Option<String>,
}

/// The check of something that is there.
pub fn found(name: &str, detail: impl Into<String>) -> Check {
    Check { name: name.into(), ok: true, required: true, detail: detail.into(), remedy: None }
}

/// The check of something that gave an error.
pub fn failed(name: &str, error: Error) -> Check {
    Check { ok: false, remedy: error.remedy, ..found(name, error.cause) }
}

/// The check of something that is not there.
pub fn lacking(name: &str, detail: &str, remedy: &str) -> Check {
    Check { ok: false, remedy: Some(remedy.into()), ..found(name, detail) }
}

/// The same check, of something that Rushes can do without.
pub fn optional(check: Check) -> Check {
    Check { required: false, ..check }
}

/// Looks at FFmpeg, its encoders, the decoders and the models.
pub async fn check_machine(worker: &Worker) -> Vec<Check> {
    let mut checks = Vec::new();
    for (name, tool) in [("ffmpeg", Tool::Ffmpeg), ("ffprobe", Tool::Ffprobe)] {
        checks.push(match version_of(worker, tool).await {
            Ok(version) => {
                found(name, format!("{version} ({})", worker.ffmpeg.program(tool).display()))
            }
            Err(error) => failed(name, error),
        });
    }
    let presets = Preset::encodable(&worker.ffmpeg).await;
    for preset in Preset::ALL {
        let (name, encoder) = (format!("{} proxies", preset.name()), preset.encoder());
        let check = match presets.contains(&preset) {
            true => found(&name, encoder),
            false => lacking(
                &name,
                &format!("FFmpeg has no {encoder} encoder"),
                "Install a full build of FFmpeg",
            ),
        };
        checks.push(Check { required: preset == Preset::default(), ..check });
    }
    checks.extend([optional(check_text(worker).await), optional(check_hardware(worker).await)]);
    let built_in = |name, detail: &str| {
        found(name, format!("built in{detail}; tested on synthetic clips only"))
    };
    checks.extend([
        built_in("ProRes RAW", &format!(", {} kernel", worker.kernel().name())),
        optional(check_gpu(worker).await),
        optional(check_braw(worker).await),
        built_in("RED ONE", " for plain JPEG 2000 frames"),
        optional(check_redline(worker).await),
        found(
            "CinemaDNG",
            "built in, packed and lossless; tested on synthetic clips and one real still",
        ),
    ]);
    for kind in ModelKind::ALL {
        let name = format!("{} model", kind.name());
        let id = worker.models().verified_id(kind).await;
        checks.push(optional(id.map_or_else(|error| failed(&name, error), |id| found(&name, id))));
    }
    checks
}

async fn check_text(worker: &Worker) -> Check {
    match worker.ffmpeg.check_burn_in().await {
        Ok(()) => found("burn-in", "drawtext, with a font"),
        Err(error) => failed("burn-in", error),
    }
}

async fn check_hardware(worker: &Worker) -> Check {
    const NAME: &str = "hardware H.264";
    match worker.ffmpeg.hardware_encoder().await {
        Some(hardware) => found(NAME, format!("{} passed a trial", hardware.encoder)),
        None => lacking(
            NAME,
            "no encoder passed a trial, so --hardware uses software",
            "If there is a graphics card, install its driver and an FFmpeg built for it",
        ),
    }
}

async fn check_braw(worker: &Worker) -> Check {
    const NAME: &str = "Blackmagic RAW";
    const OWN: &str = "Rushes decodes frame versions 1 and 2 itself, with approximate colour; tested on synthetic clips only";
    match worker.braw_library().await {
        Some(Ok(library)) => {
            let (path, interface) = (library.path.display(), &library.interface);
            found(NAME, format!("{path}, interface {interface}; tested against a stand-in only"))
        }
        Some(Err(error)) => lacking(NAME, &format!("{}. {OWN}", error.cause), INSTALL_BRAW),
        None => lacking(NAME, &format!("Blackmagic's library was not found. {OWN}"), INSTALL_BRAW),
    }
}

async fn check_redline(worker: &Worker) -> Check {
    match find_redline(worker).await {
        Some(program) => {
            found("later RED", format!("{}; tested against a stand-in only", program.display()))
        }
        None => {
            let detail =
                "REDline was not found, so pictures come only from the camera's own proxies";
            lacking("later RED", detail, INSTALL_REDLINE)
        }
    }
}

async fn check_gpu(worker: &Worker) -> Check {
    if let Ok(gpu) = open_gpu(worker).await {
        return found("GPU", gpu.name());
    }
    let detail = match worker.storage.gpu().run(Gpu::open_any).await {
        Ok(Ok(slow)) => format!("{} is used only with --backend vulkan", slow.name()),
        _ => "none was found, so the processor decodes".into(),
    };
    lacking("GPU", &detail, "If there is a graphics card, install its Vulkan driver")
}

async fn version_of(worker: &Worker, tool: Tool) -> Result<String> {
    worker.ffmpeg.check_tool(tool).await?;
    Ok(worker
        .ffmpeg
        .ask(tool, "-version")
        .await?
        .split_whitespace()
        .nth(2)
        .unwrap_or("unknown")
        .into())
}
