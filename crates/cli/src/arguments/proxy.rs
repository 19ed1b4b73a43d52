//! The options that `proxy` and `watch` share.

use std::path::PathBuf;

use clap::Args;
use rushes_engine::{Editor, Preset, ProxyRequest, ProxySize};

#[derive(Args)]
pub(crate) struct ProxyOptions {
    /// Name and place them as an editor expects: resolve, premiere or fcp
    #[arg(long = "for", value_name = "EDITOR")]
    editor: Option<Editor>,
    /// The folder in which to mirror the sources [default: the library]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write them in a folder by each original
    #[arg(long, conflicts_with = "out")]
    beside: bool,
    /// Allow writing them in the camera card that holds their originals
    #[arg(long)]
    into_cards: bool,
    /// Draw the clip's name and timecode on the picture
    #[arg(long)]
    burn_in: bool,
    /// full, half, quarter, or the most pixels on the longest side [default: at most 2048]
    #[arg(long)]
    size: Option<ProxySize>,
    /// Use a hardware H.264 encoder if one passes a trial, and software otherwise
    #[arg(long)]
    hardware: bool,
}

impl ProxyOptions {
    pub(crate) fn request(self, preset: Preset) -> ProxyRequest {
        let mut request = ProxyRequest::default();
        (request.preset, request.editor, request.out) = (preset, self.editor, self.out);
        (request.beside, request.into_cards) = (self.beside, self.into_cards);
        (request.burn_in, request.hardware) = (self.burn_in, self.hardware);
        request.size = self.size.unwrap_or_default();
        request
    }
}
