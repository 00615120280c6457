//! WebGPU's render and compute pipelines, and the draws and dispatches that use them.
//!
//! A descriptor moves in a line, and only the last step calls GL:
//!
//! 1. [`validate`] applies core WebGPU's rules, or gives a [`ValidationError`].
//! 2. The context's capabilities admit it, or give an [`Unsupported`].
//! 3. naga translates the shaders, unless the [`Device`] has their program already.
//! 4. The driver links them, or gives a [`ShaderError`](crate::ShaderError).
//!
//! A [`Translator`] takes the first three steps on any thread, for `createRenderPipelineAsync`.
//!
//! Resources stay the host's, and reach the shaders in [`BindGroup`]s. A [`RenderPassEncoder`] draws
//! into the attachments of a [`RenderPass`]. A host with framebuffers of its own draws through an
//! [`Encoder`] instead, and can also fill the pipeline's [`Slot`]s itself. An [`Adapter`] says what to
//! advertise.
//!
//! A [`ComputePipeline`] takes the same steps, from [`validate_compute`] on, and runs in a
//! [`ComputePassEncoder`]. It needs OpenGL ES 3.1 or OpenGL 4.3.
//!
//! ```no_run
//! use stencilblit::pipeline::{
//!     self, ColorFormat, ColorTargetState, Device, DeviceDescriptor, FragmentState,
//!     RenderPipelineDescriptor, ShaderModule, VertexState,
//! };
//! # fn frame(gl: &stencilblit::glow::Context, platform: &stencilblit::Platform, wgsl: &str)
//! # -> Result<(), Box<dyn std::error::Error>> {
//! let mut device = unsafe { Device::new(gl, platform, DeviceDescriptor::default()) }?;
//! let module = ShaderModule::new(wgsl, pipeline::Features::empty())?;
//! let targets = [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
//! let descriptor = RenderPipelineDescriptor {
//!     fragment: Some(FragmentState::new(&module, &targets)),
//!     ..RenderPipelineDescriptor::new(VertexState::new(&module, &[]))
//! };
//! let pipeline = unsafe { device.create_render_pipeline(gl, &descriptor) }?;
//!
//! let mut encoder = unsafe { device.begin(gl) }?;
//! encoder.set_pipeline(&pipeline);
//! unsafe { encoder.draw(3, 1, 0, 0) }?;
//! unsafe { encoder.finish() };
//! # Ok(()) }
//! ```

pub use crate::device::{
    Adapter, ComputePassEncoder, ComputePipeline, Device, DeviceDescriptor, DrawError, Encoder,
    PendingComputePipeline, PendingPipeline, RenderPassEncoder, RenderPipeline,
    TranslatedComputePipeline, TranslatedPipeline, Translator,
};
pub use crate::shader::{ShaderModule, WgslError};
pub use crate::webgpu::descriptor::*;
pub use crate::webgpu::layout::*;
pub use crate::webgpu::states::*;
pub use crate::webgpu::validate::{validate, validate_compute};
pub use crate::webgpu::{
    AddressMode, BindGroup, BindGroupEntry, BindGroupError, BindGroupLayout, BindingResource,
    BufferRange, BufferUsages, ColorAttachment, ColorCopy, ColorCopyError, ColorFormat,
    DepthStencilAttachment, Features, FilterMode, HostBuffer, HostSampler, HostTexture, Limits,
    LoadOp, Operations, PassError, PipelineError as Error, RenderPass, RenderPassDescriptor,
    ResourceError, SamplerDescriptor, ScalarKind, StoreOp, TexelCopyTexture, TextureDescriptor,
    TextureFormat, TextureUsages, TextureView, TextureViewDescriptor, TextureViewDimension,
    Unsupported, ValidationError, VertexFormat,
};
