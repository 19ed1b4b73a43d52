//! In a process of its own, so that no other test's GPU keeps the driver loaded.

#![cfg(all(test, feature = "gpu", target_os = "linux"))]

/// Unloading it can crash a process that is exiting on another thread.
#[test]
fn the_driver_stays_loaded_after_the_last_gpu_is_dropped() {
    drop(rushes_raw::gpu::Gpu::open_any().unwrap());
    assert!(std::fs::read_to_string("/proc/self/maps").unwrap().contains("/libvulkan"));
}
