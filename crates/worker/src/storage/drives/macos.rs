//! Volumes on macOS, where all but the system's are mounted in `/Volumes`.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::SystemTime;

use rushes_media::Volume;
use rushes_runtime::lock;

use super::identity::{FolderIdentity, Mount, UUID, birth, name_of, server_of};

const VOLUMES: &str = "/Volumes";
const UUIDS_KEPT: usize = 64;

/// Every volume that may hold footage. They are listed again only when their folder has changed.
pub fn mounts() -> Vec<Mount> {
    static KNOWN: Mutex<(Option<SystemTime>, Vec<Mount>)> = Mutex::new((None, Vec::new()));
    let modified = fs::metadata(VOLUMES).and_then(|it| it.modified()).ok();
    let mut known = lock(&KNOWN);
    if known.0 != modified {
        // The system's own disk is there too, as a link.
        let entries = fs::read_dir(VOLUMES).into_iter().flatten().flatten();
        let folders = entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let mount = |point: PathBuf| Mount { origin: point.display().to_string(), point };
        *known = (modified, folders.map(|it| mount(it.path())).collect());
    }
    known.1.clone()
}

/// The top of the volume that holds an absolute path, found without touching it.
pub fn mount_point(path: &Path) -> PathBuf {
    let mut mounts = mounts().into_iter().map(|mount| mount.point);
    mounts.find(|point| path.starts_with(point)).unwrap_or_else(|| "/".into())
}

/// Whether a volume is at a mount point, found without touching it.
pub fn is_mounted(point: &Path) -> bool {
    mount_point(point) == point
}

/// Where the system would mount the drive that a path is meant to be on.
pub fn usual_mount_point(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|it| it.parent() == Some(Path::new(VOLUMES))).map(Into::into)
}

fn text(field: &[std::ffi::c_char]) -> String {
    let bytes = field.iter().map(|&byte| byte.cast_unsigned()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into()
}

/// `diskutil` is slow, so its answer is kept. The next card in the same reader has the same
/// device, and is told from this one by its free blocks.
fn uuid_of(device: &str, free_blocks: u64) -> Option<String> {
    static KNOWN: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());
    let key = format!("{device} {free_blocks}");
    if let Some((_, uuid)) = lock(&KNOWN).iter().find(|(known, _)| *known == key) {
        return Some(uuid.clone());
    }
    let report = Command::new("/usr/sbin/diskutil").args(["info", device]).output().ok()?.stdout;
    let report = String::from_utf8_lossy(&report);
    let uuid = report.lines().find_map(|line| line.trim().strip_prefix("Volume UUID:"))?.trim();
    let mut known = lock(&KNOWN);
    known.insert(0, (key, uuid.into()));
    known.truncate(UUIDS_KEPT);
    Some(uuid.into())
}

pub(super) fn identify(folder: &Path, metadata: &Metadata) -> io::Result<FolderIdentity> {
    let (about, point) = (rustix::fs::statfs(folder)?, mount_point(folder));
    let origin = text(&about.f_mntfromname);
    let (is_remote, is_removable) = (!origin.starts_with("/dev/"), point.parent().is_some());
    let uuid = (is_removable && !is_remote).then(|| uuid_of(&origin, about.f_bfree)).flatten();
    let keeps_inodes = ["apfs", "hfs"].contains(&&*text(&about.f_fstypename));
    Ok(FolderIdentity {
        volume: Volume {
            identity: uuid.map_or(origin, |uuid| format!("{UUID}{uuid}")),
            label: name_of(&point),
        },
        folder_id: keeps_inodes
            .then(|| format!("{}{}", metadata.ino(), birth(metadata).unwrap_or_default())),
        is_remote,
    })
}

/// Blocks. What a folder would be lost with: its volume, and the disk or the server under that.
pub fn devices(folder: &Path) -> io::Result<Vec<String>> {
    let origin = text(&rustix::fs::statfs(folder)?.f_mntfromname);
    // As in `/dev/disk3s1s1`. All the volumes of an APFS container have one number.
    let disk = origin.strip_prefix("/dev/disk").and_then(|it| it.split('s').next());
    let under = disk.map(|number| format!("disk {number}")).or_else(|| server_of(&origin));
    Ok(under.into_iter().chain([format!("volume {}", folder.metadata()?.dev())]).collect())
}
