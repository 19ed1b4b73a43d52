//! Drives, the folders and takes on them, and outputs that appear whole or not at all.

mod access;
mod atoms;
mod browse;
pub mod card;
mod checksum;
pub mod drives;
mod events;
pub mod fingerprint;
mod flushing;
mod folders;
pub mod listing;
mod open_file;
mod output;
mod rename;
mod scratch;
mod shares;
mod take;
mod temporary;
pub(crate) mod uncached;
pub mod walk;
pub mod whole_files;

pub use self::access::{QUICK_TIMEOUT, Storage};
pub use self::browse::{Listing, Place, browse, check_folder_name, make_folder, places};
pub use self::events::FolderEvents;
pub use self::folders::{is_bare, is_vacant};
pub use self::open_file::OpenFile;
pub use self::output::{Destination, Part};
pub(crate) use self::rename::rename_if_free;
pub use self::scratch::{Scratch, ScratchFile, WORK_FOLDER};
pub use self::shares::{Share, Shares};
pub use self::take::{Take, beside};
pub(crate) use self::temporary::is_part_file;
pub use self::temporary::remove_tagged_parts;
