//! The whole ProRes RAW path as compute shaders, on Vulkan or Metal.
//!
//! Only plane strings go up, and only the output comes down. A frame takes three calls, so that
//! no thread that computes ever waits: [`GpuDecoder::submit`], [`Pending::wait`], then
//! [`Finished::into_picture`] or [`Finished::into_sensor`]. A device that is lost at any point
//! fails them with [`Error::Gpu`].

mod device;
mod plan;
#[cfg(test)]
mod tests;
#[cfg(target_os = "linux")]
mod wayland;

use std::any::Any;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use wgpu::{BufferUsages, PollType};

pub use self::device::Gpu;
use self::device::WORKGROUP_SIZE;
use self::plan::{Plan, SLAB_PHOTOSITES, Slab};
use crate::prores::{OVERLONG, ProResFrame};
use crate::{
    Band, Detail, Error, Frame, Geometry, Picture, PixelFormat, Recycler, Result, Sensor, Strip,
};

/// A frame takes milliseconds, and seconds on a software driver.
const PATIENCE: Duration = Duration::from_secs(15);
/// The output starts with a word that is set if the frame is damaged.
const STATUS_BYTES: usize = 4;
const MOST_GROUPS_ACROSS: usize = 1 << 15;

/// What to make of each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuOutput {
    /// The uncropped linear mosaic.
    Mosaic,
    /// A picture developed at some detail, then scaled to a width and height.
    Picture(Detail, PixelFormat, (usize, usize)),
}

/// Decodes the frames of one clip to one kind of output. Several may be in flight.
#[derive(Clone)]
pub struct GpuDecoder(Arc<Shared>);

struct Shared {
    gpu: Gpu,
    plan: Plan,
    /// Two to work in and one for the output. The queue runs in order, so frames can share them.
    buffers: [wgpu::Buffer; 3],
    samples: Recycler<u16>,
    pixels: Recycler<u8>,
}

/// A frame that the GPU is working on.
pub struct Pending {
    frame: Finished,
    last: Option<wgpu::SubmissionIndex>,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

/// A frame that has come down, and is still in the driver's memory.
pub struct Finished {
    decoder: GpuDecoder,
    /// One for each slab.
    downloads: Vec<wgpu::Buffer>,
}

impl GpuDecoder {
    /// Whether frames of this codec can be submitted.
    pub fn handles(codec: &str) -> bool {
        codec == "prores_raw"
    }

    /// The most that a decoder's buffers take with this many frames in flight.
    pub fn memory_bytes(photosites: u64, detail_divisor: u64, frames: u64) -> u64 {
        let output = 4 * photosites / (detail_divisor * detail_divisor);
        20 * photosites.min(SLAB_PHOTOSITES as u64) + frames * (3 * photosites + output)
    }

    /// A decoder for frames of this geometry.
    pub fn new(gpu: &Gpu, geometry: Geometry, output: GpuOutput) -> Self {
        Self::of_plan(gpu, Plan::new(geometry, output, SLAB_PHOTOSITES))
    }

    fn of_plan(gpu: &Gpu, plan: Plan) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffers = plan.buffer_bytes().map(|bytes| gpu.buffer(bytes, usage));
        let (samples, pixels) = Default::default();
        Self(Arc::new(Shared { gpu: gpu.clone(), plan, buffers, samples, pixels }))
    }

    /// Uploads a frame and queues all its work.
    pub fn submit(&self, frame: &Arc<dyn Frame>) -> Result<Pending> {
        let Shared { gpu, plan, .. } = &*self.0;
        let frame = (&**frame as &dyn Any).downcast_ref::<ProResFrame>();
        let frame = frame.filter(|frame| frame.geometry() == plan.geometry);
        let frame = frame.ok_or_else(|| Error::Unsupported("this frame on a GPU".into()))?;
        let (was_mapped, mapped) = sync_channel(plan.slabs.len());
        let (mut downloads, mut last) = (Vec::new(), None);
        for slab in &plan.slabs {
            gpu.check()?;
            let mut words = plan.describe(frame, slab)?;
            let strings = frame.upload(slab.bands.clone(), plan.detail, &mut words)?;
            let was_mapped = was_mapped.clone();
            gpu.catch_loss(|| {
                let input = gpu.upload(bytemuck::cast_slice(&words));
                let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
                let download = gpu.buffer(plan.download_bytes(slab), usage);
                last = gpu.queue.submit([self.record(slab, strings, &input, &download)]);
                download.map_async(wgpu::MapMode::Read, .., move |it| drop(was_mapped.send(it)));
                downloads.push(download);
            })?;
            if last.is_none() {
                return Err(gpu.fail("it takes no more work"));
            }
        }
        Ok(Pending { frame: Finished { decoder: self.clone(), downloads }, last, mapped })
    }

    fn record(
        &self,
        slab: &Slab,
        strings: usize,
        input: &wgpu::Buffer,
        download: &wgpu::Buffer,
    ) -> wgpu::CommandBuffer {
        let Shared { gpu, plan, buffers: [front, back, output], .. } = &*self.0;
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        commands.clear_buffer(front, 0, Some(4 * plan.samples(slab) as u64));
        commands.clear_buffer(output, 0, Some(STATUS_BYTES as u64));
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &gpu.bind([input, front, back, output]), &[]);
        for (stage, threads) in plan.stages(slab, strings) {
            let groups = threads.div_ceil(WORKGROUP_SIZE);
            let (across, down) =
                (groups.min(MOST_GROUPS_ACROSS), groups.div_ceil(MOST_GROUPS_ACROSS));
            pass.set_pipeline(gpu.pipeline(stage));
            pass.dispatch_workgroups(across as u32, down as u32, 1);
        }
        drop(pass);
        commands.copy_buffer_to_buffer(output, 0, download, 0, download.size());
        commands.finish()
    }
}

impl Pending {
    /// Blocks until the frame has come down.
    pub fn wait(self) -> Result<Finished> {
        let gpu = &self.frame.decoder.0.gpu;
        gpu.check()?;
        let wait = PollType::Wait { submission_index: self.last, timeout: Some(PATIENCE) };
        gpu.catch_loss(|| gpu.device.poll(wait))?.map_err(|error| gpu.fail(error))?;
        for _ in &self.frame.downloads {
            // Another frame's wait may be the one that is reporting ours.
            let outcome = self.mapped.recv_timeout(PATIENCE).map_err(|error| gpu.fail(error))?;
            outcome.map_err(|error| gpu.fail(error))?;
        }
        gpu.check().map(|()| self.frame)
    }
}

impl Finished {
    /// The result of [`GpuOutput::Picture`].
    pub fn into_picture(self) -> Result<Picture> {
        let Shared { plan, pixels, .. } = &*self.decoder.0;
        let format = plan.format.ok_or_else(|| Error::Gpu("it made a mosaic".into()))?;
        self.each_slab(|slab, content| {
            let mut bytes = pixels.take(content.len());
            bytes.copy_from_slice(content);
            Strip { format, width: plan.scale.size.0, rows: slab.rows.len(), bytes }
        })
    }

    /// The result of [`GpuOutput::Mosaic`].
    pub fn into_sensor(self) -> Result<Sensor> {
        let Shared { plan, samples, .. } = &*self.decoder.0;
        plan.format.map_or(Ok(()), |_| Err(Error::Gpu("it made a picture".into())))?;
        let bands = self.each_slab(|_, content| {
            let mut samples = samples.take(content.len() / 2);
            bytemuck::cast_slice_mut(&mut samples).copy_from_slice(content);
            Band { samples, stride: plan.scale.size.0 }
        })?;
        Ok(Sensor::new(plan.geometry, Detail::Full, bands))
    }

    fn each_slab<T, C: FromIterator<T>>(&self, copy: impl Fn(&Slab, &[u8]) -> T) -> Result<C> {
        let Shared { gpu, plan, .. } = &*self.decoder.0;
        let take = |(slab, download)| {
            gpu.view(download, |bytes| match bytes.split_at(STATUS_BYTES) {
                ([0, 0, 0, 0], content) => Ok(copy(slab, &content[..plan.output_bytes(slab)])),
                _ => Err(OVERLONG),
            })?
        };
        plan.slabs.iter().zip(&self.downloads).map(take).collect()
    }
}
