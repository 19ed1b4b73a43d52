//! The options that say what is drawn on a picture.

use clap::Args;
use rushes_engine::{BurnIn, BurnInItem};

#[derive(Args)]
pub(crate) struct BurnInOptions {
    /// Draw on the picture any of name, timecode, reel, scene, take and date [default: name,timecode]
    #[arg(
        long,
        num_args = 0..=1,
        require_equals = true,
        value_delimiter = ',',
        default_missing_values = ["name", "timecode"],
        value_name = "ITEMS"
    )]
    burn_in: Vec<BurnInItem>,
    /// Draw these words faintly near the bottom
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    watermark: Option<String>,
}

impl BurnInOptions {
    pub(crate) fn template(self) -> Option<BurnIn> {
        let mut template = BurnIn::default();
        template.items = self.burn_in.into_iter().collect();
        template.watermark = self.watermark.unwrap_or_default();
        Some(template).filter(|it| !it.items.is_empty() || !it.watermark.is_empty())
    }
}
