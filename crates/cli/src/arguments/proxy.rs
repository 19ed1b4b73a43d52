//! The options that `proxy` and `watch` share.

use std::path::PathBuf;

use clap::{Args, Command, Id};
use rushes_engine::{BurnIn, Editor, Preset, ProxyRequest, ProxySize, SoundChoice};

use super::BurnInOptions;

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
    #[command(flatten)]
    burn_in: BurnInOptions,
    /// full, half, quarter, or the most pixels on the longest side [default: at most 2048]
    #[arg(long)]
    size: Option<ProxySize>,
    /// camera, or for dailies the synced sound's mix or tracks [default: camera]
    #[arg(long, value_name = "WHICH")]
    sound: Option<SoundChoice>,
    /// Use a hardware H.264 encoder if one passes a trial, and software otherwise
    #[arg(long)]
    hardware: bool,
}

impl ProxyOptions {
    /// All of them. clap leaves the group of a struct empty if that flattens another.
    pub(super) fn ids() -> Vec<Id> {
        let command = Self::augment_args(Command::default());
        command.get_arguments().map(|it| it.get_id().clone()).collect()
    }

    pub(crate) fn request(self, preset: Preset) -> ProxyRequest {
        let mut request = ProxyRequest::default();
        (request.preset, request.editor, request.out) = (preset, self.editor, self.out);
        (request.beside, request.into_cards) = (self.beside, self.into_cards);
        let template = self.burn_in.template();
        (request.burn_in, request.hardware) = (template.is_some(), self.hardware);
        request.burn_in_template = template.filter(|it| *it != BurnIn::default());
        request.size = self.size.unwrap_or_default();
        request.sound = self.sound.unwrap_or_default();
        request
    }
}
