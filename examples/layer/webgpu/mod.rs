//! A small WebGPU on OpenGL ES. It leaves texture copies, pipelines, views, bind groups and
//! passes to `stencilblit`, and keeps what differs from layer to layer: ownership, buffers and the queue.
//!
//! A [`CommandEncoder`] validates and records with no context, on any thread. [`Queue::submit`]
//! replays on the device's context, and zeroes a texture only when its contents could be seen.

mod buffers;
mod compute_pass;
mod device;
mod encoder;
mod pass;
mod queue;
mod resources;
mod shadows;
mod zeroing;

pub use compute_pass::ComputePass;
pub use device::{Device, DeviceDescriptor, MAX_BUFFER_SIZE, Resource};
pub use encoder::{CommandBuffer, CommandEncoder};
pub use pass::{ColorAttachment, DepthStencilAttachment, RenderPass};
pub use queue::Queue;
pub use resources::{
    BindGroup, Buffer, ComputePipeline, RenderPipeline, Sampler, Texture, TextureView,
};
