//! Which volume a path is on, from the system's table, so that a dead drive is never asked.

use std::path::{Path, PathBuf};

use rushes_catalog::Volume;

pub(crate) struct Mount {
    pub(crate) point: PathBuf,
    /// A device or a share.
    origin: Option<String>,
}

impl Mount {
    /// Without Linux's table, the top of the path stands for its mount point.
    pub(crate) fn of(path: &Path) -> Self {
        let table = std::fs::read("/proc/self/mounts").unwrap_or_default();
        Self::find(&String::from_utf8_lossy(&table), path)
            .unwrap_or_else(|| Self { point: path.components().take(3).collect(), origin: None })
    }

    fn find(table: &str, path: &Path) -> Option<Self> {
        let unescape = |field: &str| field.replace("\\040", " ").replace("\\134", "\\");
        let mount = |line: &str| {
            let mut fields = line.split(' ').map(unescape);
            Some(Self { origin: fields.next(), point: fields.next()?.into() })
        };
        let above = table.lines().filter_map(mount).filter(|mount| path.starts_with(&mount.point));
        above.max_by_key(|mount| mount.point.as_os_str().len())
    }

    /// A disk is known by its file system's UUID, and a share by its address.
    pub(crate) fn volume(&self) -> Volume {
        let name = self.point.file_name().unwrap_or(self.point.as_os_str());
        let identity = self.uuid().or_else(|| self.origin.clone());
        Volume {
            identity: identity.unwrap_or_else(|| self.point.display().to_string()),
            label: name.to_string_lossy().into(),
        }
    }

    fn uuid(&self) -> Option<String> {
        let device = self.origin.as_ref().filter(|origin| origin.starts_with("/dev/"))?;
        let device = std::fs::canonicalize(device).ok()?;
        let mut links = std::fs::read_dir("/dev/disk/by-uuid").ok()?.flatten();
        let link = links.find(|link| link.path().canonicalize().is_ok_and(|to| to == device))?;
        Some(format!("uuid:{}", link.file_name().to_string_lossy()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_mount_wins() {
        let table = "/dev/sda1 / ext4 rw 0 0\n//nas/Day\\0401 /mnt/Day\\0401 cifs rw 0 0\n";
        let volume = |path| Mount::find(table, Path::new(path)).unwrap().volume();
        let share = Volume { identity: "//nas/Day 1".into(), label: "Day 1".into() };
        assert_eq!(volume("/mnt/Day 1/A001/a.mov"), share);
        assert_eq!(volume("/mnt/Day 10").label, "/");
    }
}
