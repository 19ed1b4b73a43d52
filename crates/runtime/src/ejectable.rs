//! Which drives Windows offers to eject.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::fs::File;
use std::mem::offset_of;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Storage::FileSystem::{
    BusType1394, BusTypeFileBackedVirtual, BusTypeMmc, BusTypeSd, BusTypeUsb, GetDriveTypeW,
    GetVolumeNameForVolumeMountPointW, GetVolumePathNameW, STORAGE_BUS_TYPE,
};
use windows_sys::Win32::System::IO::DeviceIoControl;
use windows_sys::Win32::System::Ioctl::{
    IOCTL_STORAGE_GET_HOTPLUG_INFO, IOCTL_STORAGE_QUERY_PROPERTY, PropertyStandardQuery,
    STORAGE_DEVICE_DESCRIPTOR, STORAGE_HOTPLUG_INFO, StorageDeviceProperty,
};
use windows_sys::Win32::System::WindowsProgramming::{DRIVE_CDROM, DRIVE_REMOVABLE};

const EXTERNAL_BUSES: [STORAGE_BUS_TYPE; 5] =
    [BusTypeUsb, BusType1394, BusTypeSd, BusTypeMmc, BusTypeFileBackedVirtual];
/// What the documentation gives as enough for `\\?\Volume{GUID}\`.
const VOLUME_NAME_UNITS: usize = 50;
const ANSWER_BYTES: usize = 1024;

/// Blocks. Whether an absolute path is on a drive that a person may eject, which Windows refuses
/// while any handle on it is open. False if the drive does not say.
pub fn is_ejectable(path: &Path) -> bool {
    let Some(top) = top_of_volume(path) else { return false };
    // SAFETY: `top` ends in a NUL.
    let kind = unsafe { GetDriveTypeW(top.as_ptr()) };
    // A USB hard disk or SSD is of the kind "fixed", so its device has to be asked.
    matches!(kind, DRIVE_REMOVABLE | DRIVE_CDROM)
        || open_volume(&top).is_some_and(|it| is_on_external_bus(&it) || is_hotplug(&it))
}

/// As in `E:\`, or the folder that the volume is mounted in, with a NUL after it.
fn top_of_volume(path: &Path) -> Option<Vec<u16>> {
    let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    // It may gain a backslash.
    let mut top = vec![0; path.len() + 1];
    // SAFETY: `path` ends in a NUL, and `top` has the length that is given.
    let is_found = unsafe { GetVolumePathNameW(path.as_ptr(), top.as_mut_ptr(), top.len() as u32) };
    (is_found != 0).then_some(top)
}

fn open_volume(top: &[u16]) -> Option<File> {
    let mut name = [0; VOLUME_NAME_UNITS];
    // SAFETY: `top` ends in a NUL, and `name` has the length that is given.
    let is_named = unsafe {
        GetVolumeNameForVolumeMountPointW(top.as_ptr(), name.as_mut_ptr(), name.len() as u32)
    };
    let end = name.iter().position(|&unit| unit == 0).filter(|_| is_named != 0)?;
    // With its last backslash the name is the top folder's, and not the device's.
    let device = OsString::from_wide(name[..end].strip_suffix(&[b'\\'.into()])?);
    // Asking for no access needs no administrator, and is enough for these questions.
    File::options().access_mode(0).open(device).ok()
}

fn is_on_external_bus(volume: &File) -> bool {
    // A STORAGE_PROPERTY_QUERY with no further parameters.
    let question = [StorageDeviceProperty, PropertyStandardQuery, 0];
    let answer = ask(volume, IOCTL_STORAGE_QUERY_PROPERTY, &question);
    let bus = answer.get(offset_of!(STORAGE_DEVICE_DESCRIPTOR, BusType)..);
    bus.and_then(<[u8]>::first_chunk)
        .is_some_and(|&bus| EXTERNAL_BUSES.contains(&STORAGE_BUS_TYPE::from_ne_bytes(bus)))
}

/// eSATA and Thunderbolt disks give the same buses as those inside the machine.
fn is_hotplug(volume: &File) -> bool {
    let answer = ask(volume, IOCTL_STORAGE_GET_HOTPLUG_INFO, &[]);
    answer.get(offset_of!(STORAGE_HOTPLUG_INFO, DeviceHotplug)).is_some_and(|&flag| flag != 0)
}

/// Empty if the driver refuses. It is bytes, as a driver's BOOLEAN need not be a valid `bool`.
fn ask(volume: &File, code: u32, question: &[i32]) -> Vec<u8> {
    let (mut answer, mut answered_bytes) = (vec![0; ANSWER_BYTES], 0);
    // SAFETY: the handle is open and not overlapped, so the call is over when it returns, and both
    // buffers have the lengths that are given.
    let is_answered = unsafe {
        DeviceIoControl(
            volume.as_raw_handle(),
            code,
            question.as_ptr().cast(),
            size_of_val(question) as u32,
            answer.as_mut_ptr().cast(),
            ANSWER_BYTES as u32,
            &mut answered_bytes,
            null_mut(),
        )
    };
    answer.truncate(if is_answered != 0 { answered_bytes as usize } else { 0 });
    answer
}
