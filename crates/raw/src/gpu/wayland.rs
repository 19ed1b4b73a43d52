//! Keeping libwayland quiet on a machine with no desktop.
//!
//! wgpu always asks Vulkan for Wayland surfaces, so Mesa's device-select layer looks for a
//! compositor, and libwayland prints "error: XDG_RUNTIME_DIR is invalid". The layer can be turned
//! off only through the environment, which is unsound to change once there are threads.

#![allow(unsafe_code)]

use std::env::var_os;
use std::ffi::{c_char, c_void};
use std::path::Path;

use libloading::Library;

/// `wl_log_func_t`. A `va_list` is passed as a pointer.
type LogHandler = extern "C" fn(format: *const c_char, arguments: *mut c_void);

/// Discards libwayland's messages if no compositor can be reached. Otherwise they are a window's.
pub(super) fn silence_if_absent() {
    let is_absolute = |name| var_os(name).is_some_and(|path| Path::new(&path).is_absolute());
    let can_connect = is_absolute("XDG_RUNTIME_DIR")
        || is_absolute("WAYLAND_DISPLAY")
        || var_os("WAYLAND_SOCKET").is_some();
    if !can_connect {
        // The handler lasts only as long as the library stays loaded.
        std::mem::forget(discard_messages());
    }
}

fn discard_messages() -> Option<Library> {
    extern "C" fn discard(_: *const c_char, _: *mut c_void) {}
    // SAFETY: This is the system's library, which Mesa is about to load, and the signature is that
    // in `wayland-client-core.h`. The call only stores the pointer. No other thread is reading it:
    // none can have a connection, and the one Vulkan instance is made after this.
    unsafe {
        let library = Library::new("libwayland-client.so.0").ok()?;
        library.get::<unsafe extern "C" fn(LogHandler)>(b"wl_log_set_handler_client").ok()?(
            discard,
        );
        Some(library)
    }
}
