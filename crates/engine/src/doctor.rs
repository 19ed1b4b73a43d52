//! What this machine can do, and what to do about the rest.

use std::path::Path;

use rushes_raw::gpu::Gpu;
use rushes_runtime::Priority;
use serde::Serialize;

use crate::error::Result;
use crate::ffmpeg::{Call, Tool};
use crate::library::CATALOG;
use crate::raw::{INSTALL_BRAW, INSTALL_REDLINE};
use crate::{Engine, Library, Preset, Settings};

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

impl Check {
    fn found(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), ok: true, required: true, detail: detail.into(), remedy: None }
    }

    fn lacking(name: &str, detail: &str, remedy: &str) -> Self {
        Self { ok: false, remedy: Some(remedy.into()), ..Self::found(name, detail) }
    }

    fn optional(self) -> Self {
        Self { required: false, ..self }
    }
}

impl Engine {
    /// Reads the whole of the library in a folder, if there is one.
    pub async fn check_library(&self, folder: &Path) -> Check {
        if !folder.join(CATALOG).exists() {
            return Check::found("library", format!("{} (not made yet)", folder.display()));
        }
        match async { Library::open(folder, self.clone()).await?.check().await }.await {
            Ok(()) => Check::found("library", folder.display().to_string()),
            Err(error) => {
                let (detail, remedy) = error.reason().rsplit_once(". ").unwrap_or_default();
                Check::lacking("library", detail, remedy)
            }
        }
    }

    /// Looks at FFmpeg, its encoders, the decoders and the budgets.
    pub async fn doctor(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for (name, tool) in [("ffmpeg", Tool::Ffmpeg), ("ffprobe", Tool::Ffprobe)] {
            checks.push(match self.version_of(tool).await {
                Ok(version) => {
                    Check::found(name, format!("{version} ({})", self.program(tool).display()))
                }
                Err(error) => {
                    let (detail, remedy) = error.reason().rsplit_once(". ").unwrap_or_default();
                    Check::lacking(name, detail, remedy)
                }
            });
        }
        let encoders = self.ask(Tool::Ffmpeg, "-encoders").await.unwrap_or_default();
        for preset in Preset::ALL {
            let (name, encoder) = (format!("{} proxies", preset.name()), preset.encoder());
            let check = match encoders.contains(&format!(" {encoder} ")) {
                true => Check::found(&name, encoder),
                false => Check::lacking(
                    &name,
                    &format!("FFmpeg has no {encoder} encoder"),
                    "Install a full build of FFmpeg",
                ),
            };
            checks.push(Check { required: preset == Preset::default(), ..check });
        }
        checks.extend([self.check_text().await.optional(), self.check_hardware().await.optional()]);
        let settings = &self.settings;
        let built_in = |name, detail: &str| {
            Check::found(name, format!("built in{detail}; tested on synthetic clips only"))
        };
        checks.extend([
            built_in("ProRes RAW", &format!(", {} kernel", self.kernel().name())),
            self.check_gpu().await.optional(),
            self.check_braw().await.optional(),
            built_in("RED ONE", " for plain JPEG 2000 frames"),
            self.check_redline().await.optional(),
            Check::found(
                "CinemaDNG",
                "built in, packed and lossless; tested on synthetic clips and one real still",
            ),
            Check::found("settings", Settings::file().unwrap_or_default().display().to_string()),
            Check::found("threads", settings.threads.to_string()),
            Check::found("io-threads", settings.io_threads.to_string()),
            Check::found("memory", format!("{} MiB", settings.memory_bytes >> 20)),
        ]);
        checks
    }

    async fn check_text(&self) -> Check {
        match self.check_burn_in().await {
            Ok(()) => Check::found("burn-in", "drawtext, with a font"),
            Err(error) => {
                let (detail, remedy) = error.reason().rsplit_once(". ").unwrap_or_default();
                Check::lacking("burn-in", detail, remedy)
            }
        }
    }

    async fn check_hardware(&self) -> Check {
        const NAME: &str = "hardware H.264";
        match self.hardware_encoder().await {
            Some(hardware) => Check::found(NAME, format!("{} passed a trial", hardware.encoder)),
            None => Check::lacking(
                NAME,
                "no encoder passed a trial, so --hardware uses software",
                "If there is a graphics card, install its driver and an FFmpeg built for it",
            ),
        }
    }

    async fn check_braw(&self) -> Check {
        const NAME: &str = "Blackmagic RAW";
        const OWN: &str = "Rushes decodes frame versions 1 and 2 itself, with approximate colour; tested on synthetic clips only";
        match self.braw_library().await {
            Some(Ok(library)) => {
                let (path, interface) = (library.path.display(), &library.interface);
                Check::found(
                    NAME,
                    format!("{path}, interface {interface}; tested against a stand-in only"),
                )
            }
            Some(Err(error)) => {
                Check::lacking(NAME, &format!("{}. {OWN}", error.cause()), INSTALL_BRAW)
            }
            None => Check::lacking(
                NAME,
                &format!("Blackmagic's library was not found. {OWN}"),
                INSTALL_BRAW,
            ),
        }
    }

    async fn check_redline(&self) -> Check {
        match self.redline().await {
            Some(program) => Check::found(
                "later RED",
                format!("{}; tested against a stand-in only", program.display()),
            ),
            None => {
                let detail =
                    "REDline was not found, so pictures come only from the camera's own proxies";
                Check::lacking("later RED", detail, INSTALL_REDLINE)
            }
        }
    }

    async fn check_gpu(&self) -> Check {
        if let Ok(gpu) = self.gpu().await {
            return Check::found("GPU", gpu.name());
        }
        let detail = match self.gpu_drive().run(Gpu::open_any).await {
            Ok(Ok(slow)) => format!("{} is used only with --backend vulkan", slow.name()),
            _ => "none was found, so the processor decodes".into(),
        };
        Check::lacking("GPU", &detail, "If there is a graphics card, install its Vulkan driver")
    }

    async fn version_of(&self, tool: Tool) -> Result<String> {
        self.check_tool(tool).await?;
        Ok(self.ask(tool, "-version").await?.split_whitespace().nth(2).unwrap_or("unknown").into())
    }

    async fn ask(&self, tool: Tool, option: &str) -> Result<String> {
        let (output, _) =
            self.capture(Call::new(tool).options(option), 1 << 20, Priority::Background).await?;
        Ok(String::from_utf8_lossy(&output).into())
    }
}
