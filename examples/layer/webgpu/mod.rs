//! A small WebGPU on OpenGL ES. It leaves texture copies, pipelines, views, bind groups and render
//! passes to `stencilblit`, and keeps what differs from layer to layer: ownership, buffers, colour
//! transfers and the queue.
//!
//! A [`CommandEncoder`] validates and records with no context, on any thread. [`Queue::submit`]
//! replays on the device's context. In between stand the two things that every real layer has:
//! a cache of GL state, and textures that are zeroed only when their contents could be seen.

mod channels;
mod device;
mod encoder;
mod pass;
mod queue;
mod resources;
mod state;
mod texels;
mod transfer;
mod zeroing;

pub use device::{Device, DeviceDescriptor, MAX_BUFFER_SIZE, Resource};
pub use encoder::{CommandBuffer, CommandEncoder};
pub use pass::{ColorAttachment, DepthStencilAttachment, RenderPass};
pub use queue::Queue;
pub use resources::{BindGroup, Buffer, RenderPipeline, Sampler, Texture, TextureView};
