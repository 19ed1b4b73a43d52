//! Finding a GPU, building the shaders for it, and noticing when it has gone.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use wgpu::{Backend, Backends, DeviceType};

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
        let (backends, flags) = (Backends::VULKAN | Backends::METAL, wgpu::InstanceFlags::empty());
        let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..defaults });
        let adapters = pollster::block_on(instance.enumerate_adapters(backends)).into_iter();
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
        let gpu =
            Self { name: adapter.get_info().name.into(), device, queue, layout, pipelines, fault };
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
        self.device.destroy();
    }

    pub(super) fn fail(&self, cause: impl Display) -> Error {
        Error::Gpu(self.fault.get_or_init(|| cause.to_string()).clone())
    }

    pub(super) fn pipeline(&self, stage: Stage) -> &wgpu::ComputePipeline {
        &self.pipelines[stage as usize]
    }

    pub(super) fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (label, size) = (None, bytes as u64);
        let buffer = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&buffer)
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
