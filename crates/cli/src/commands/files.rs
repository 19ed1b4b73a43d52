//! `probe`, `frame` and `decode`: commands that need no library.

use anyhow::{Context as _, Result};
use futures_util::{StreamExt, stream};
use rushes_engine::{FrameRequest, MosaicSink, StillFormat};

use super::Context;
use crate::arguments::{Decode, Frame, Probe};
use crate::table;

impl Context<'_> {
    pub(super) async fn probe(&self, Probe { files, format }: Probe) -> Result<()> {
        if !format.json {
            self.console.print(table::HEADINGS);
        }
        let probes = stream::iter(&files).map(|file| self.engine.probe(file));
        let mut clips = probes.buffered(self.settings.io_threads);
        while let Some(clip) = clips.next().await {
            let line = if format.json { serde_json::to_string(&clip)? } else { table::row(&clip) };
            if !self.console.print(&line) {
                break;
            }
            for warning in &clip.warnings {
                self.console.say(format_args!("warning: {}: {warning}", clip.path));
            }
            clip.error.inspect(|error| self.console.fail(error));
        }
        Ok(())
    }

    pub(super) async fn frame(
        &self,
        Frame { file, index, width, lut, output, .. }: Frame,
    ) -> Result<()> {
        let mut wanted =
            FrameRequest::new(index, StillFormat::of(&output).context("its format is unknown")?);
        wanted.width = width;
        let lut = match lut {
            Some(cube) => Some(self.engine.read_lut(&cube).await?),
            None => None,
        };
        Ok(self.engine.save_frame(&file, wanted, lut.as_ref(), &output).await?)
    }

    pub(super) async fn decode(&self, arguments: Decode) -> Result<()> {
        let sink = match arguments.output.to_str() {
            Some("null") => MosaicSink::Discard,
            Some("-") => MosaicSink::Stream(Box::new(std::io::stdout())),
            _ => MosaicSink::File(arguments.output),
        };
        Ok(self.engine.decode_mosaic(&arguments.file, sink).await?)
    }
}
