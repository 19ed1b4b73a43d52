//! Finding a GPU, building the shaders for it, and noticing when it has gone.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock, RwLock};

use wgpu::{Backend, Backends, BufferUsages, DeviceType};

use crate::{Error, Result};

/// As in the shaders.
pub(super) const WORKGROUP_SIZE: usize = 64;
const SHADERS: &str =
    concat!(include_str!("job.wgsl"), include_str!("prores.wgsl"), include_str!("develop.wgsl"));

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Strings,
    Rows,
    Columns,
    Weave,
    Develop,
    Scale,
    Pack,
}

const ENTRY_POINTS: [&str; 7] = ["strings", "rows", "columns", "weave", "develop", "scale", "pack"];

const BACKENDS: Backends = Backends::VULKAN.union(Backends::METAL);

/// Never dropped. That would unload the drivers, which crashes a process that is running their exit
/// handlers on another thread.
static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    #[cfg(target_os = "linux")]
    super::wayland::silence_if_absent();
    let (backends, flags) = (BACKENDS, wgpu::InstanceFlags::empty());
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..defaults })
});

/// An open GPU. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    name: Arc<str>,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; 7],
    /// Its first failure, after which it is not used again.
    fault: Arc<OnceLock<String>>,
    /// Read while a buffer is viewed, as wgpu's `destroy` panics then. A real loss waits for the view.
    pub(super) views: Arc<RwLock<()>>,
}

impl Gpu {
    /// Opens the best Vulkan or Metal device, be it only a software driver.
    pub fn open_any() -> Result<Self> {
        Self::open(|_| true)
    }

    /// Opens a GPU that can be expected to beat the processor: a card of its own, or Apple's.
    pub fn open_fast() -> Result<Self> {
        Self::open(|it| it.device_type == DeviceType::DiscreteGpu || it.backend == Backend::Metal)
    }

    fn open(will_do: impl Fn(&wgpu::AdapterInfo) -> bool) -> Result<Self> {
        let adapters = pollster::block_on(INSTANCE.enumerate_adapters(BACKENDS)).into_iter();
        let adapter = adapters.filter(|it| will_do(&it.get_info())).min_by_key(|adapter| {
            let kind = adapter.get_info().device_type;
            (kind != DeviceType::DiscreteGpu, kind == DeviceType::Cpu)
        });
        let adapter = adapter.ok_or_else(|| Error::Gpu("none was found".into()))?;
        let wanted = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| Error::Gpu(error.to_string()))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |it: wgpu::Error| {
            drop(on_error.set(it.to_string()))
        }));
        device
            .set_device_lost_callback(move |_, it| drop(on_loss.set(format!("it was lost. {it}"))));
        let (layout, pipelines) = build_pipelines(&device);
        let (name, views) = (adapter.get_info().name.into(), Arc::default());
        let gpu = Self { name, device, queue, layout, pipelines, fault, views };
        gpu.check().map(|()| gpu)
    }

    /// What its driver calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Fails once the device has.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
    }

    /// Lets go of the device. Work in flight then fails as it does when a driver is reset.
    pub fn destroy(&self) {
        let _no_views = self.views.write();
        self.device.destroy();
    }

    pub(super) fn fail(&self, cause: impl Display) -> Error {
        Error::Gpu(self.fault.get_or_init(|| cause.to_string()).clone())
    }

    /// Runs calls into wgpu that can panic on a lost device. `poll` has no other way to report a
    /// driver's reset, and `map_async` can trip over a buffer that the loss has just released.
    pub(super) fn catch_loss<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        // What the calls leave half done is never used, as the device is not used after a fault.
        catch_unwind(AssertUnwindSafe(calls)).map_err(|panic| {
            self.fail(panic.downcast_ref::<String>().map_or("wgpu panicked", String::as_str))
        })
    }

    pub(super) fn pipeline(&self, stage: Stage) -> &wgpu::ComputePipeline {
        &self.pipelines[stage as usize]
    }

    pub(super) fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        let (label, size) = (None, bytes as u64);
        let buffer = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&buffer)
    }

    /// Goes through the queue, as `create_buffer_init` panics if the device is lost.
    pub(super) fn upload(&self, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.buffer(bytes.len(), BufferUsages::STORAGE | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// Views a buffer that has been mapped.
    pub(super) fn view<T>(
        &self,
        buffer: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let _viewing = self.views.read();
        let bytes = buffer.get_mapped_range(..).map_err(|error| self.fail(error))?;
        Ok(read(&bytes))
    }

    pub(super) fn bind(&self, buffers: [&wgpu::Buffer; 4]) -> wgpu::BindGroup {
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        let group =
            wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        self.device.create_bind_group(&group)
    }
}

fn build_pipelines(device: &wgpu::Device) -> (wgpu::BindGroupLayout, [wgpu::ComputePipeline; 7]) {
    let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: binding == 0 },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&bindings)],
        ..Default::default()
    });
    let source = wgpu::ShaderSource::Wgsl(SHADERS.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipelines = ENTRY_POINTS.map(|name| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(name),
            compilation_options: Default::default(),
            cache: None,
        })
    });
    (bindings, pipelines)
}
