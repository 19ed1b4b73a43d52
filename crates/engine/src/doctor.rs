//! What this machine can do, and what to do about the rest.

use rushes_raw::gpu::Gpu;
use rushes_runtime::Priority;
use serde::Serialize;

use crate::error::Result;
use crate::ffmpeg::{Call, Tool};
use crate::{Engine, Preset};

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
        let settings = &self.settings;
        checks.extend([
            Check::found("ProRes RAW", format!("built in, {} kernel", self.kernel().name())),
            self.check_gpu().await.optional(),
            Check::lacking(
                "vendor software",
                "this release uses none, and does not decode Blackmagic RAW or RED",
                "Nothing to do",
            )
            .optional(),
            Check::found("threads", settings.threads.to_string()),
            Check::found("io-threads", settings.io_threads.to_string()),
            Check::found("memory", format!("{} MiB", settings.memory_bytes >> 20)),
        ]);
        checks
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
