//! `safety`.

use anyhow::Result;
use bytesize::ByteSize;
use rushes_engine::DriveInfo;

use super::Context;
use crate::arguments::Safety;
use crate::console::{count, printable};

const HEADINGS: &str = "  ID  STATUS     CLIPS       SIZE  ONLY HERE       SIZE  UNVERIFIED  DAMAGED   LOST  DUPLICATES       SIZE  DRIVE";

fn row(drive: &DriveInfo) -> String {
    let size = |bytes| ByteSize(bytes).display().si().to_string();
    printable(format_args!(
        "{:>4}  {:8} {:>7} {:>10} {:>10} {:>10} {:>11} {:>8} {:>6} {:>11} {:>10}  {}",
        drive.id,
        drive.online.map_or("linked", |it| if it { "online" } else { "offline" }),
        drive.clips,
        size(drive.size_bytes),
        drive.only_here,
        size(drive.only_here_bytes),
        drive.unverified,
        drive.damaged,
        drive.lost,
        drive.duplicates,
        size(drive.duplicate_bytes),
        drive.name,
    ))
}

impl Context<'_> {
    pub(super) async fn safety(&self, Safety { dismiss, format }: Safety) -> Result<()> {
        if let Some(path) = dismiss {
            let dismissed = self.open_library().await?.dismiss_lost_copies(&path).await?;
            self.console.say(format_args!(
                "{} no longer reported.",
                count(dismissed as u64, "lost copy is", "lost copies are")
            ));
            return Ok(());
        }
        let library = self.open_library_for_reading().await?;
        library.check_sources_promptly().await?;
        if !format.json {
            self.console.print(HEADINGS);
        }
        for drive in library.drives().await? {
            self.console.print(&if format.json {
                serde_json::to_string(&drive)?
            } else {
                row(&drive)
            });
        }
        if !format.json {
            self.console.say("`rushes list` names the clips, with only:ID, verified:no, is:damaged, has:lost or has:duplicates.");
        }
        Ok(())
    }
}
