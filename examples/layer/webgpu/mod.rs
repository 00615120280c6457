//! A small WebGPU on OpenGL ES. It leaves depth/stencil copies, pipelines, bind groups and draws to
//! `stencilblit`, and keeps what differs from layer to layer: ownership, passes and the queue.
//!
//! A [`CommandEncoder`] validates and records with no context, on any thread. [`Queue::submit`]
//! replays on the device's context. In between stand the two things that every real layer has:
//! a cache of GL state, and textures that are zeroed only when their contents could be seen.

mod device;
mod encoder;
mod pass;
mod queue;
mod replay;
mod resources;
mod state;
mod texels;

pub use device::{Device, DeviceDescriptor, Resource};
pub use encoder::{CommandBuffer, CommandEncoder};
pub use pass::{ColorAttachment, DepthStencilAttachment, RenderPass};
pub use queue::Queue;
pub use resources::{BindGroup, Buffer, RenderPipeline, Sampler, Texture, TextureView};
