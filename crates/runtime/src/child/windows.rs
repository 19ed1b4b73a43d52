//! Process control on Windows.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, RtlNtStatusToDosError};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_NO_WINDOW, CREATE_SUSPENDED, GetCurrentProcess,
    GetCurrentThread, GetPriorityClass, IDLE_PRIORITY_CLASS, OpenProcess,
    PROCESS_QUERY_INFORMATION, PROCESS_SUSPEND_RESUME, SetPriorityClass, SetThreadPriority,
    THREAD_PRIORITY_BELOW_NORMAL,
};

use crate::{Priority, lock};

/// The most processes of one job that are paused.
const MAX_MEMBERS: usize = 256;

// The documented calls take a thread, and the standard library does not give out a child's.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> NTSTATUS;
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A child and all that it starts, in a Job Object of their own.
///
/// Ours is the job's only handle, so they are killed when this is dropped or we die.
#[derive(Debug)]
pub(super) struct Family {
    job: OwnedHandle,
    /// By id. Windows counts suspensions, so each process must be suspended only once.
    paused: Mutex<BTreeMap<u32, OwnedHandle>>,
}

impl Family {
    pub(super) fn spawn(
        mut command: Command,
        _: Priority,
    ) -> io::Result<(tokio::process::Child, Self)> {
        let (job, class) = (create_job()?, low_class());
        // Suspended, it can start nothing outside the job. Without a window it has a console of
        // its own, which our Ctrl-C does not reach.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW | class);
        let process = super::start(command)?;
        let handle = process.raw_handle().expect("it has not been waited for");
        // SAFETY: `job` and `process` keep both handles open, and no call touches our memory.
        unsafe {
            check(AssignProcessToJobObject(job.as_raw_handle(), handle))?;
            // Wine ignores the creation flag, and the job's own limit would need a privilege.
            SetPriorityClass(handle, class);
            let status = NtResumeProcess(handle);
            if status < 0 {
                let code = RtlNtStatusToDosError(status);
                return Err(io::Error::from_raw_os_error(code.cast_signed()));
            }
        }
        Ok((process, Self { job, paused: Mutex::default() }))
    }

    pub(super) fn kill(self) {
        drop(self.job);
    }

    pub(super) fn set_paused(&self, pause: bool) {
        let mut paused = lock(&self.paused);
        if !pause {
            for process in std::mem::take(&mut *paused).into_values() {
                // SAFETY: the handle is open, and the call touches no memory.
                unsafe { NtResumeProcess(process.as_raw_handle()) };
            }
            return;
        }
        // One may start another before it is stopped, so look until there is none new.
        loop {
            let ids = self.member_ids().into_iter().filter(|id| !paused.contains_key(id));
            let new: Vec<_> = ids.filter_map(|id| Some((id, self.suspend(id)?))).collect();
            if new.is_empty() {
                return;
            }
            paused.extend(new);
        }
    }

    fn member_ids(&self) -> Vec<u32> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
        #[repr(C)]
        struct List {
            assigned: u32,
            listed: u32,
            ids: [usize; MAX_MEMBERS],
        }

        let mut list = List { assigned: 0, listed: 0, ids: [0; MAX_MEMBERS] };
        // SAFETY: the handle is open, and `list` has the layout and the size that are named.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of::<List>() as u32,
                null_mut(),
            )
        };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    fn suspend(&self, id: u32) -> Option<OwnedHandle> {
        let access = PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION;
        let mut is_ours = 0;
        // SAFETY: `OpenProcess` gives null or a new handle, and `is_ours` outlives its call.
        unsafe {
            let process = own(OpenProcess(access, 0, id)).ok()?;
            // The id may have passed to a stranger since it was listed.
            IsProcessInJob(process.as_raw_handle(), self.job.as_raw_handle(), &raw mut is_ours);
            (is_ours != 0 && NtSuspendProcess(process.as_raw_handle()) >= 0).then_some(process)
        }
    }
}

fn create_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the first call gives null or a new handle, which no child inherits. `limits` has the
    // type and the size that are named.
    unsafe {
        let job = own(CreateJobObjectW(null(), null()))?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        Ok(job)
    }
}

/// # Safety
///
/// `handle` is null, or is open and has no other owner.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: the caller's promise.
    let handle = unsafe { HandleOrNull::from_raw_handle(handle) };
    handle.try_into().map_err(|_| io::Error::last_os_error())
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Below normal, unless we were started lower still.
fn low_class() -> u32 {
    // SAFETY: the handle of the current process is always valid.
    match unsafe { GetPriorityClass(GetCurrentProcess()) } {
        IDLE_PRIORITY_CLASS => IDLE_PRIORITY_CLASS,
        _ => BELOW_NORMAL_PRIORITY_CLASS,
    }
}

pub(super) fn lower_process_priority() {
    // SAFETY: the handle of the current process is always valid.
    unsafe { SetPriorityClass(GetCurrentProcess(), low_class()) };
}

pub(crate) fn lower_thread_priority() {
    // SAFETY: the handle of the current thread is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL) };
}

/// A pipe's size is fixed when it is made.
pub(super) fn widen_pipe<T>(_: &T) {}
