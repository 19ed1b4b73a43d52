//! What the tests ask of Windows.

#![allow(unsafe_code)]

use std::os::windows::process::CommandExt;
use std::process::Command;

use rushes_runtime::Priority;
use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::System::Console::*;
use windows_sys::Win32::System::Threading::*;

use crate::stand_in::Member;

pub(crate) const INTERRUPT: u32 = CTRL_C_EVENT;
pub(crate) const REQUESTS_TO_STOP: [u32; 5] =
    [INTERRUPT, CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT, CTRL_SHUTDOWN_EVENT];

#[link(name = "kernelbase", kind = "raw-dylib")]
unsafe extern "system" {
    /// What the system runs, on a new thread, to deliver a console event.
    fn CtrlRoutine(event: usize) -> u32;
}

/// A console of its own keeps what it [`raise`]s from reaching the tests.
pub(crate) fn isolate(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// Ignoring Ctrl-C is inherited.
pub(crate) fn accept_interrupts() {
    // SAFETY: without a handler, the call only clears a flag.
    unsafe { SetConsoleCtrlHandler(None, 0) };
}

/// Ctrl-C goes through the console, to all who share it. The rest are only delivered to us.
pub(crate) fn raise(event: u32) {
    if event == INTERRUPT {
        // SAFETY: the call takes plain integers and touches no memory.
        assert_ne!(unsafe { GenerateConsoleCtrlEvent(event, 0) }, 0);
        return;
    }
    let deliver = move || {
        // SAFETY: the routine takes a plain integer, and has a thread to itself.
        unsafe { CtrlRoutine(event as usize) };
        if event != CTRL_BREAK_EVENT {
            // As the system does, once the handlers have returned.
            std::process::exit(1);
        }
    };
    std::thread::Builder::new().spawn(deliver).unwrap();
}

pub(crate) fn thread_id() -> u32 {
    // SAFETY: the call takes nothing.
    unsafe { GetCurrentThreadId() }
}

pub(crate) fn process_priority() -> u32 {
    // SAFETY: the handle of the current process is always valid.
    unsafe { GetPriorityClass(GetCurrentProcess()) }
}

pub(crate) fn low_priority(_: Priority) -> u32 {
    BELOW_NORMAL_PRIORITY_CLASS
}

pub(crate) fn thread_is_low() -> bool {
    // SAFETY: the handle of the current thread is always valid.
    unsafe { GetThreadPriority(GetCurrentThread()) == THREAD_PRIORITY_BELOW_NORMAL }
}

/// Suspending a thread tells how many times it already was.
pub(crate) fn is_paused(member: &Member) -> bool {
    // SAFETY: the handle is closed after its last use, and no call touches our memory.
    unsafe {
        let thread = OpenThread(THREAD_SUSPEND_RESUME, 0, member.thread);
        let count = SuspendThread(thread);
        assert_ne!(count, u32::MAX, "it has ended");
        ResumeThread(thread);
        CloseHandle(thread);
        count > 0
    }
}
