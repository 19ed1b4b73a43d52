//! When to decode on a GPU, and taking one frame through it.

use std::sync::{Arc, Mutex};

use rushes_media::Video;
use rushes_raw::Frame;
use rushes_raw::gpu::{Finished, Gpu, GpuDecoder, GpuOutput};
use rushes_runtime::{Drive, Priority, lock, spawn_decode_at};

use crate::config::Backend;
use crate::error::{Error, Result};
use crate::worker::Worker;

/// One is uploading, two are with the GPU and one is being copied out.
pub(crate) const FRAMES_IN_FLIGHT: usize = 4;
/// Opening a GPU and building its shaders takes about as long as the processor does over this many.
pub(super) const LEAST_FRAMES_FOR_GPU: u64 = 100;
const DRIVER_BYTES: u64 = 200 << 20;

/// How much of a clip is about to be decoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    SomeFrames,
    WholeClip,
}

/// One clip's way through a GPU.
pub(crate) struct GpuRoute {
    gpu: Gpu,
    is_optional: bool,
    /// A GPU can hang as a drive can, so it is waited for as one is.
    waits: Drive,
    decoder: Arc<Mutex<Option<(GpuOutput, GpuDecoder)>>>,
}

/// The GPU that the backend allows, opened once.
pub(crate) async fn open_gpu(worker: &Worker) -> Result<Gpu> {
    let is_forced = worker.config.backend == Backend::Vulkan;
    let open = if is_forced { Gpu::open_any } else { Gpu::open_fast };
    let open = || async move { Ok(worker.storage.gpu().run(open).await??) };
    worker.decoders.gpu.get_or_init(open).await.clone()
}

pub(crate) async fn gpu_route(
    worker: &Worker,
    video: &Video,
    extent: Extent,
) -> Result<Option<GpuRoute>> {
    let pays = extent == Extent::WholeClip && video.frames >= Some(LEAST_FRAMES_FOR_GPU);
    let gpu = match worker.config.backend {
        _ if !GpuDecoder::handles(&video.codec) => None,
        Backend::Vulkan => Some(open_gpu(worker).await?),
        Backend::Auto if pays => open_gpu(worker).await.ok().filter(|gpu| gpu.check().is_ok()),
        _ => None,
    };
    let is_optional = worker.config.backend == Backend::Auto;
    Ok(gpu.map(|gpu| GpuRoute {
        gpu,
        is_optional,
        waits: worker.storage.gpu(),
        decoder: Arc::default(),
    }))
}

/// What decoding a whole clip adds to a job's memory if a GPU does it.
pub(crate) async fn gpu_memory_bytes(worker: &Worker, video: &Video, divisor: u32) -> Result<u64> {
    let photosites = u64::from(video.width) * u64::from(video.height);
    let buffers = GpuDecoder::memory_bytes(photosites, divisor.into(), FRAMES_IN_FLIGHT as u64);
    Ok(gpu_route(worker, video, Extent::WholeClip).await?.map_or(0, |_| DRIVER_BYTES + buffers))
}

impl GpuRoute {
    /// `None` if the GPU has failed and the processor may take over.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        frame: Arc<dyn Frame>,
        output: GpuOutput,
        priority: Priority,
        copy_out: fn(Finished) -> Result<T, rushes_raw::Error>,
    ) -> Result<Option<T>> {
        let (gpu, last_used) = (self.gpu.clone(), self.decoder.clone());
        let submit = move || {
            gpu.check()?;
            let mut last_used = lock(&last_used);
            last_used.take_if(|(made_for, _)| *made_for != output);
            let new = || (output, GpuDecoder::new(&gpu, frame.geometry(), output));
            let decoder = last_used.get_or_insert_with(new).1.clone();
            drop(last_used);
            decoder.submit(&frame)
        };
        let decode = async {
            let pending = spawn_decode_at(priority, submit).await??;
            let finished = self.waits.run(|| pending.wait()).await??;
            Result::<_, Error>::Ok(spawn_decode_at(priority, move || copy_out(finished)).await??)
        };
        match decode.await {
            // If the frame is at fault, the processor will say so too.
            Err(_) if self.is_optional => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}
