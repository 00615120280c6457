//! The host's buffers, textures and samplers, and WebGPU's rules for the views, bind groups, render
//! passes and copies that use them.
//!
//! Nothing here calls GL, so a layer can make and check all of these on any thread.

#![forbid(unsafe_code)]

mod copy;
mod error;
mod group;
mod pass;
mod resources;
mod texture;
mod view;

pub use copy::{ColorCopy, TexelCopyTexture};
pub use error::{BindGroupError, ColorCopyError, PassError, ResourceError};
pub(super) use group::PipelineId;
pub use group::{BindGroup, BindGroupEntry, BindGroupLayout, BindingResource};
pub(super) use pass::PassLayout;
pub use pass::{
    ColorAttachment, DepthStencilAttachment, LoadOp, Operations, RenderPass, RenderPassDescriptor,
    StoreOp,
};
pub use resources::{
    AddressMode, BufferRange, BufferUsages, FilterMode, HostBuffer, HostSampler, SamplerDescriptor,
};
pub use texture::{HostTexture, TextureDescriptor, TextureFormat, TextureUsages};
pub use view::{TextureView, TextureViewDescriptor};
