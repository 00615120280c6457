//! The context, and the making and deleting of objects on it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Error, Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{
    self, Adapter, BindGroupEntry, BindGroupLayout, BindGroupLayoutEntry, BindingResource,
    BufferUsages, ComputePipelineDescriptor, HostBuffer, Limits, RenderPipelineDescriptor,
    SamplerDescriptor, ShaderModule, TextureDescriptor, Translator,
};
use stencilblit::{Capabilities, Options, egl};

use super::resources::{Bindings, DeviceId, Garbage, Owner};
use super::shadows::Shadows;

use super::{
    BindGroup, Buffer, CommandEncoder, ComputePipeline, Queue, RenderPipeline, Sampler, Texture,
    TextureView,
};

/// `maxBufferSize`, as WebGPU has it by default.
pub const MAX_BUFFER_SIZE: u64 = 1 << 28;

/// `GPUDeviceDescriptor`
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceDescriptor {
    /// `requiredLimits`. Where the adapter's are lower, only what really passes them is refused.
    pub limits: Limits,
    /// Use only what core ES 3.0 has, as the plainest phone would.
    pub portable: bool,
    /// Fill new textures with ones, so that a test sees any that miss their lazy clear.
    pub poison_new_textures: bool,
}

/// `GPUBindingResource`
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    /// A whole buffer.
    Buffer(&'a Buffer),
    /// A buffer, an offset and a size.
    BufferRange(&'a Buffer, u64, u64),
    /// A sampler.
    Sampler(&'a Sampler),
    /// A texture.
    View(&'a TextureView),
}

/// `GPUDevice`, which stays on the thread that made it.
///
/// A thread may have several. So each public method that reaches GL first makes this device's
/// context current, and checks that its arguments are this device's. Those two steps are the safety
/// condition of the layer's GL calls.
pub struct Device {
    pub(super) id: DeviceId,
    pub(super) inner: pipeline::Device,
    pub(super) translator: Translator,
    poisons_new_textures: bool,
    adapter: Adapter,
    capabilities: Arc<Capabilities>,
    garbage: (Sender<Garbage>, Receiver<Garbage>),
    pub(super) shadows: Shadows,
    pub(super) context: egl::Context,
}

impl Device {
    /// Opens a headless context, with every feature that it can keep.
    pub fn new(descriptor: DeviceDescriptor) -> Result<Self> {
        let DeviceDescriptor { limits, portable, poison_new_textures } = descriptor;
        let context = egl::Context::new()?;
        let (gl, platform) = (context.gl(), context.platform());
        let adapter = unsafe { Adapter::new(gl, platform, portable) }?;
        let asked = pipeline::DeviceDescriptor { features: adapter.features, limits, portable };
        // The layer has no GL state to keep. One that caches some would ask `take_changed_state`.
        let options = Options { restore_state: false, ..Options::default() };
        let mut inner = unsafe { pipeline::Device::with_options(gl, platform, asked, options) }?;
        Ok(Self {
            id: DeviceId::unique(),
            translator: inner.translator(),
            capabilities: Arc::new(inner.blitter().capabilities().clone()),
            poisons_new_textures: poison_new_textures,
            garbage: channel(),
            shadows: Shadows::default(),
            adapter,
            inner,
            context,
        })
    }

    /// What to advertise as `features`, `limits` and `wgslLanguageFeatures`.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// `queue`
    pub fn queue(&mut self) -> Queue<'_> {
        Queue(self)
    }

    /// `createCommandEncoder`
    pub fn create_command_encoder(&self) -> CommandEncoder {
        CommandEncoder::new(self.id, self.capabilities.clone(), self.translator.clone())
    }

    /// `createBuffer`, mapped at creation and filled with `contents`.
    pub fn create_buffer(&mut self, usage: BufferUsages, contents: &[u8]) -> Result<Buffer> {
        let size = contents.len() as u64;
        ensure!(size <= MAX_BUFFER_SIZE, "a buffer of {size} bytes is too large");
        // Uniform blocks and buffer textures have units of 16 bytes, and the crate would copy a last, partial one.
        let (gl, allocated) = (self.current()?, size.next_multiple_of(16));
        let raw = unsafe { gl.create_buffer() }.map_err(Error::msg)?;
        // llvmpipe makes a write wait for the fragments that read a storage buffer only if it was
        // allocated as one.
        let is_storage = usage.contains(BufferUsages::STORAGE)
            && self.adapter.limits.max_storage_buffers_in_fragment_stage > 0;
        let target = if is_storage { glow::SHADER_STORAGE_BUFFER } else { glow::COPY_WRITE_BUFFER };
        unsafe {
            gl.bind_buffer(target, Some(raw));
            gl.buffer_data_size(target, allocated.try_into()?, glow::DYNAMIC_DRAW);
            gl.buffer_sub_data_u8_slice(target, 0, contents);
            gl.bind_buffer(target, None);
        }
        let host = HostBuffer { allocated, ..HostBuffer::new(raw, size, usage) };
        let owner = self.own(Garbage::Buffer(raw))?;
        self.shadows.add(&host, contents);
        Ok(Buffer { host, owner })
    }

    /// `createTexture`. Nothing is cleared yet.
    pub fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<Texture> {
        let host = unsafe { self.inner.create_texture(self.current()?, &descriptor) }?;
        let owner = self.own(Garbage::Image(host.raw))?;
        let texture = Texture { host, uninitialised: Arc::default(), owner };
        let whole = texture.view();
        texture.uninitialised().extend(whole.subresources());
        if self.poisons_new_textures {
            whole.subresources().try_for_each(|each| self.fill(&texture, each, 0xFF))?;
        }
        Ok(texture)
    }

    /// `createSampler`
    pub fn create_sampler(&mut self, descriptor: SamplerDescriptor) -> Result<Sampler> {
        let host = unsafe { self.inner.create_sampler(self.current()?, &descriptor) }?;
        Ok(Sampler { host, owner: self.own(Garbage::Sampler(host.raw))? })
    }

    /// `createShaderModule`
    pub fn create_shader_module(&self, wgsl: &str) -> Result<ShaderModule> {
        Ok(self.translator.create_shader_module(wgsl)?)
    }

    /// `createBindGroupLayout`
    pub fn create_bind_group_layout(&self, of: &[BindGroupLayoutEntry]) -> Result<BindGroupLayout> {
        Ok(self.translator.create_bind_group_layout(of)?)
    }

    /// `createBindGroup`, from each binding's number and resource.
    pub fn create_bind_group(
        &self,
        layout: &BindGroupLayout,
        resources: &[(u32, Resource<'_>)],
    ) -> Result<BindGroup> {
        let (mut entries, mut views, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for &(binding, resource) in resources {
            let (resource, owner) = match resource {
                Resource::Buffer(buffer) => (buffer.host.into(), &buffer.owner),
                Resource::BufferRange(Buffer { host, owner }, offset, size) => {
                    (BindingResource::Buffer { buffer: *host, offset, size }, owner)
                }
                Resource::Sampler(sampler) => (sampler.host.into(), &sampler.owner),
                Resource::View(view) => {
                    views.push(view.clone());
                    (view.inner.clone().into(), &view.texture.owner)
                }
            };
            owner.device.check(self.id)?;
            owners.push(owner.clone());
            entries.push(BindGroupEntry { binding, resource });
        }
        let inner = pipeline::BindGroup::new(layout, &entries)?;
        Ok(BindGroup(Arc::new(Bindings { inner, views, device: self.id, _owners: owners })))
    }

    /// `createRenderPipeline`
    pub fn create_render_pipeline(
        &mut self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<RenderPipeline> {
        self.current()?;
        let inner = unsafe { self.inner.create_render_pipeline(self.context.gl(), descriptor) }?;
        Ok(RenderPipeline(inner))
    }

    /// `createComputePipeline`
    pub fn create_compute_pipeline(
        &mut self,
        descriptor: &ComputePipelineDescriptor<'_>,
    ) -> Result<ComputePipeline> {
        self.current()?;
        let inner = unsafe { self.inner.create_compute_pipeline(self.context.gl(), descriptor) }?;
        Ok(ComputePipeline(inner))
    }

    /// Makes the context current, in case another device has been used since.
    pub(super) fn current(&self) -> Result<&glow::Context> {
        self.context.make_current()?;
        Ok(self.context.gl())
    }

    /// Takes charge of a new object, which is deleted again if GL refused its storage.
    fn own(&mut self, object: Garbage) -> Result<Arc<Owner>> {
        let owner = Arc::new(Owner { object, bin: self.garbage.0.clone(), device: self.id });
        self.check_errors().map(|()| owner)
    }

    /// `popErrorScope`, for GL's own errors.
    pub fn pop_error(&mut self) -> Result<()> {
        self.current()?;
        self.check_errors()
    }

    /// A copy sets aside any error that was pending before it, so there are two places to look.
    pub(super) fn check_errors(&mut self) -> Result<()> {
        let error = self.inner.blitter().take_host_error();
        let error = error.unwrap_or_else(|| unsafe { self.context.gl().get_error() });
        ensure!(error == glow::NO_ERROR, "GL error {error:#x}");
        Ok(())
    }

    pub(super) fn collect_garbage(&mut self) {
        use stencilblit::Texture::{Renderbuffer, Texture};
        let gl = self.context.gl();
        for garbage in self.garbage.1.try_iter() {
            match garbage {
                Garbage::Buffer(raw) => {
                    self.shadows.forget(raw);
                    unsafe { gl.delete_buffer(raw) }
                }
                Garbage::Image(Texture(raw)) => unsafe { gl.delete_texture(raw) },
                Garbage::Image(Renderbuffer(raw)) => unsafe { gl.delete_renderbuffer(raw) },
                Garbage::Sampler(raw) => unsafe { gl.delete_sampler(raw) },
            }
        }
    }
}
