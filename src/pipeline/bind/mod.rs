//! The host's buffers, textures and samplers, and the bind groups that gather them.
//!
//! Nothing here calls GL, so a layer can make and check bind groups on any thread.

#![forbid(unsafe_code)]

mod error;
mod group;
mod resources;
mod texture;

pub use error::{BindGroupError, ResourceError};
pub(super) use group::PipelineId;
pub use group::{BindGroup, BindGroupEntry, BindGroupLayout, BindingResource};
pub use resources::{
    AddressMode, BufferRange, BufferUsages, FilterMode, HostBuffer, HostSampler, SamplerDescriptor,
};
pub use texture::{
    HostTexture, TextureDescriptor, TextureFormat, TextureUsages, TextureView,
    TextureViewDescriptor,
};
