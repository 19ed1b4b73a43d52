//! Released items that others have superseded. Each is a thin wrapper, and nothing here uses them.

use crate::queue::Queue;

impl Queue {
    /// Blocks. Stops the proxies where they are, FFmpeg included, or lets them go on.
    #[deprecated = "use `store_pause`, which says if the library could not keep it"]
    pub fn set_paused(&self, paused: bool) {
        let _ = self.library().catalog.set_queue_paused(paused);
        self.apply_pause(paused);
    }
}
