//! A small WebGPU on OpenGL ES. It leaves texture copies, pipelines, views, bind groups and render
//! passes to `stencilblit`, and keeps what differs from layer to layer: ownership, buffers and the queue.
//!
//! A [`CommandEncoder`] validates and records with no context, on any thread. [`Queue::submit`]
//! replays on the device's context, and zeroes a texture only when its contents could be seen.

mod buffers;
mod device;
mod encoder;
mod pass;
mod queue;
mod resources;
mod zeroing;

pub use device::{Device, DeviceDescriptor, MAX_BUFFER_SIZE, Resource};
pub use encoder::{CommandBuffer, CommandEncoder};
pub use pass::{ColorAttachment, DepthStencilAttachment, RenderPass};
pub use queue::Queue;
pub use resources::{BindGroup, Buffer, RenderPipeline, Sampler, Texture, TextureView};
