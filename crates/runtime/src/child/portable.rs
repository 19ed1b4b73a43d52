//! Systems without process control of their own here: a child is killed when its
//! [`Child`](super::Child) is dropped, but keeps its priority, cannot be paused and survives a killed parent.

use std::process::Command;

use crate::Priority;

pub(super) fn contain(_: &mut Command, _: Priority) {}

pub(super) fn kill_group(_: u32) {}

pub(super) fn pause_group(_: u32, _: bool) {}

pub(super) fn lower_process_priority() {}

pub(crate) fn lower_thread_priority() {}

pub(super) fn widen_pipe(_: &tokio::process::ChildStdin) {}
