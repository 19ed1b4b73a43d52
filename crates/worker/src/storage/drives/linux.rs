//! Volumes on Linux, from the kernel's table and udev's links.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rushes_media::Volume;
use rushes_runtime::lock;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::identity::{FolderIdentity, Mount, UUID, birth, name_of, server_of};

/// These make inode numbers up as they go, or may.
const WITHOUT_STABLE_INODES: [&str; 7] = ["vfat", "exfat", "msdos", "fuse", "cifs", "smb", "9p"];
const REMOTE: [&str; 8] = ["nfs", "cifs", "smb", "9p", "fuse.", "ceph", "lustre", "virtiofs"];
const PSEUDO_FILE_SYSTEMS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// Each mount, with the name of its file system.
type Table = Arc<[(Mount, String)]>;

/// The table is read again only when it has changed, which the kernel tells a poll of the open
/// file (proc_pid_mounts(5)).
fn table() -> Table {
    static KNOWN: Mutex<Option<(File, Table)>> = Mutex::new(None);
    let has_changed = |file: &File| {
        poll(&mut [PollFd::new(file, PollFlags::PRI)], Some(&Timespec::default())) != Ok(0)
    };
    let read = || {
        let (mut file, mut text) = (File::open("/proc/self/mountinfo").ok()?, Vec::new());
        file.read_to_end(&mut text).ok()?;
        Some((file, parse(&text).into()))
    };
    let mut known = lock(&KNOWN);
    if known.as_ref().is_none_or(|(file, _)| has_changed(file)) {
        *known = read();
    }
    known.as_ref().map(|(_, table)| table.clone()).unwrap_or_default()
}

/// As proc_pid_mountinfo(5) has it. A bind mount's origin has its folder after it, as in `findmnt`.
fn parse(table: &[u8]) -> Vec<(Mount, String)> {
    let mount = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == b' ').map(|it| unescape(it, b"\\", 3, 8));
        let (folder, point) = (fields.nth(3)?, fields.next()?);
        fields.find(|field| field == "-")?;
        let (kind, origin) = (fields.next()?, fields.next()?);
        let names_it = origin.as_encoded_bytes().iter().any(|byte| b"/:".contains(byte));
        let origin = match (names_it, folder == "/") {
            (false, _) => point.display().to_string(),
            (true, true) => origin.display().to_string(),
            (true, false) => format!("{}[{}]", origin.display(), folder.display()),
        };
        Some((Mount { point: point.into(), origin }, kind.to_string_lossy().into()))
    };
    table.split(|&byte| byte == b'\n').filter_map(mount).collect()
}

/// Decodes the kernel's `\040` or udev's `\x20`.
fn unescape(mut text: &[u8], lead: &[u8], digits: usize, radix: u32) -> OsString {
    let mut plain = Vec::new();
    while let [first, rest @ ..] = text {
        let escape = text.strip_prefix(lead).and_then(|code| {
            let (code, rest) = code.split_at_checked(digits)?;
            Some((u8::from_str_radix(str::from_utf8(code).ok()?, radix).ok()?, rest))
        });
        let (byte, rest) = escape.unwrap_or((*first, rest));
        plain.push(byte);
        text = rest;
    }
    OsString::from_vec(plain)
}

fn innermost(table: &[(Mount, String)], path: &Path) -> (Mount, String) {
    let above = table.iter().filter(|(mount, _)| path.starts_with(&mount.point));
    let top = || (Mount { point: "/".into(), origin: "/".into() }, String::new());
    above.max_by_key(|(mount, _)| mount.point.as_os_str().len()).cloned().unwrap_or_else(top)
}

/// Every volume that may hold footage.
pub fn mounts() -> Vec<Mount> {
    let may_hold_footage = |(mount, kind): &&(Mount, String)| {
        kind != "autofs" && !PSEUDO_FILE_SYSTEMS.iter().any(|own| mount.point.starts_with(own))
    };
    table().iter().filter(may_hold_footage).map(|(mount, _)| mount.clone()).collect()
}

/// The top of the volume that holds an absolute path, found without touching it.
pub fn mount_point(path: &Path) -> PathBuf {
    innermost(&table(), path).0.point
}

/// Whether a volume is at a mount point, found without touching it.
pub fn is_mounted(point: &Path) -> bool {
    mount_point(point) == point
}

/// Blocks. Where the system would mount the drive that a path is meant to be on.
pub fn usual_mount_point(path: &Path) -> Option<PathBuf> {
    // udisks makes `USER/LABEL` there for a drive, and removes it again.
    let is_for_drives = |it: &Path| it == Path::new("/media") || it == Path::new("/run/media");
    let is_drive = |it: &&Path| it.ancestors().nth(2).is_some_and(is_for_drives) && !it.exists();
    let listed = fixed_mount_points(&fs::read("/etc/fstab").unwrap_or_default());
    let above = listed.into_iter().filter(|point| path.starts_with(point));
    above.chain(path.ancestors().find(is_drive).map(Into::into)).max()
}

/// As fstab(5) has them.
fn fixed_mount_points(table: &[u8]) -> Vec<PathBuf> {
    let point = |line: &[u8]| {
        let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        fields.next().filter(|device| !device.starts_with(b"#"))?;
        Some(PathBuf::from(unescape(fields.next()?, b"\\", 3, 8))).filter(|it| it.is_absolute())
    };
    table.split(|&byte| byte == b'\n').filter_map(point).collect()
}

/// The name of the link to a device in one of udev's folders.
fn alias(device: &str, links: &str) -> Option<String> {
    let device = fs::canonicalize(Some(device).filter(|it| it.starts_with("/dev/"))?).ok()?;
    let mut links = fs::read_dir(links).ok()?.flatten();
    let link = links.find(|link| link.path().canonicalize().is_ok_and(|to| to == device))?;
    Some(unescape(link.file_name().as_encoded_bytes(), b"\\x", 2, 16).to_string_lossy().into())
}

pub(super) fn identify(folder: &Path, metadata: &Metadata) -> io::Result<FolderIdentity> {
    let (Mount { point, origin }, kind) = innermost(&table(), folder);
    let is_one_of = |kinds: &[&str]| kinds.iter().any(|it| kind.starts_with(it));
    let (device, bound) = origin.split_at(origin.find('[').unwrap_or(origin.len()));
    let label = alias(device, "/dev/disk/by-label").filter(|_| point.parent().is_some());
    let uuid = alias(device, "/dev/disk/by-uuid").map(|uuid| format!("{UUID}{uuid}{bound}"));
    Ok(FolderIdentity {
        volume: Volume {
            identity: uuid.unwrap_or(origin),
            label: label.unwrap_or_else(|| name_of(&point)),
        },
        folder_id: (!is_one_of(&WITHOUT_STABLE_INODES))
            .then(|| format!("{}{}", metadata.ino(), birth(metadata).unwrap_or_default())),
        is_remote: is_one_of(&REMOTE),
    })
}

/// Blocks. What a folder would be lost with: its volume, and the disks or the server under that.
pub fn devices(folder: &Path) -> io::Result<Vec<String>> {
    let (volume, (Mount { origin, .. }, kind)) =
        (folder.metadata()?.dev(), innermost(&table(), folder));
    let origin = origin.rsplit_once("[/").map_or(&*origin, |(device, _)| device);
    let mut devices = vec![format!("volume {volume}")];
    devices.extend(server_of(origin));
    devices.extend(origin.split('/').find(|it| kind == "zfs" && !it.is_empty()).map(Into::into));
    // Btrfs and FUSE number their volumes themselves.
    let named =
        Some(origin).filter(|it| it.starts_with("/dev/")).and_then(|it| fs::metadata(it).ok());
    let number = named.filter(|it| it.file_type().is_block_device()).map_or(volume, |it| it.rdev());
    let (major, minor) = (rustix::fs::major(number), rustix::fs::minor(number));
    devices.extend(disks_under(format!("/sys/dev/block/{major}:{minor}").as_ref()));
    Ok(devices)
}

/// The whole disks that a block device in sysfs is a partition of, or is made of.
fn disks_under(device: &Path) -> Vec<String> {
    let Ok(mut device) = device.canonicalize() else { return Vec::new() };
    if device.join("partition").exists() {
        device.pop();
    }
    let parts = fs::read_dir(device.join("slaves")).into_iter().flatten().flatten();
    let disks = parts.flat_map(|part| disks_under(&part.path()));
    disks.chain([format!("disk {}", name_of(&device))]).collect()
}

/// Whether a path's volume is lost when the machine stops.
pub(super) fn is_in_memory(path: &Path) -> bool {
    ["tmpfs", "ramfs"].contains(&&*innermost(&table(), path).1)
}

/// Whether one call flushes all of a path's volume. It does nothing on shares and on FUSE.
pub(crate) fn can_flush_whole(path: &Path) -> bool {
    let kind = innermost(&table(), path).1;
    !REMOTE.iter().chain(&["fuse"]).any(|it| kind.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fstab_names_mount_points() {
        let table =
            b"# <device> /not/this\n//nas/a\t /mnt/Day\\0401  cifs rw 0 0\n\nUUID=1 none swap";
        assert_eq!(fixed_mount_points(table), [Path::new("/mnt/Day 1")]);
    }

    #[test]
    fn a_volume_is_traced_through_mappers_and_partitions_to_its_disks() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        for path in ["sda/sda2/partition", "sdb", "dm-0/slaves"] {
            fs::create_dir_all(top.join(path)).unwrap();
        }
        std::os::unix::fs::symlink("../../sda/sda2", top.join("dm-0/slaves/sda2")).unwrap();
        assert_eq!(disks_under(&top.join("dm-0")), ["disk sda", "disk dm-0"]);
        assert_eq!(disks_under(&top.join("sdb")), ["disk sdb"]);
    }

    #[test]
    fn the_innermost_mount_wins() {
        let table = b"1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n\
                      2 1 0:9 / /mnt/Day\\0401 rw - cifs //nas/Day\\0401 rw\n\
                      3 1 0:7 / /tmp rw - tmpfs tmpfs rw\n\
                      4 1 8:1 /srv/a /a rw - ext4 /dev/sda1 rw\n";
        let origin = |path| innermost(&parse(table), Path::new(path)).0.origin;
        assert_eq!(origin("/mnt/Day 1/A001/a.mov"), "//nas/Day 1");
        assert_eq!(origin("/mnt/Day 10"), "/dev/sda1");
        assert_eq!(origin("/tmp/a"), "/tmp");
        assert_eq!(origin("/a"), "/dev/sda1[/srv/a]");
    }
}
