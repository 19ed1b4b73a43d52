//! Released items that others have superseded. Each is a thin wrapper, and nothing here uses them.

use std::path::Path;

use rushes_catalog::Query;

use crate::error::Result;
use crate::exchange::{ImportRequest, ImportedRow};
use crate::library::Library;
use crate::queue::Queue;

impl Library {
    /// Matches the rows of a CSV or an ALE to the clips that a query finds and, unless it is a dry
    /// run, logs them as one change.
    #[deprecated = "use `import`, which takes an encoding and says whether anything changed"]
    pub async fn import_sheet(
        &self,
        name: &Path,
        bytes: Vec<u8>,
        within: Query,
        is_dry_run: bool,
    ) -> Result<Vec<ImportedRow>> {
        let request = ImportRequest { name: name.into(), within, is_dry_run, ..Default::default() };
        Ok(self.import(&request, bytes).await?.rows)
    }
}

impl Queue {
    /// Blocks. Stops the proxies where they are, FFmpeg included, or lets them go on.
    #[deprecated = "use `store_pause`, which says if the library could not keep it"]
    pub fn set_paused(&self, paused: bool) {
        let _ = self.library().catalog.set_queue_paused(paused);
        self.apply_pause(paused);
    }
}
