//! What WebGPU says: formats, states, textures, views, copies, groups, passes and pipelines, each with
//! its rules.
//!
//! Nothing here calls GL, so a layer can make and check all of these on any thread.

#![forbid(unsafe_code)]
// Copies need only a part of what is known of formats and features.
#![cfg_attr(not(feature = "pipeline"), allow(dead_code))]

#[cfg(feature = "pipeline")]
mod color_copy;
pub mod copy;
mod depth_stencil;
#[cfg(feature = "pipeline")]
pub mod descriptor;
#[cfg(feature = "pipeline")]
mod error;
pub mod formats;
#[cfg(feature = "pipeline")]
mod group;
#[cfg(feature = "pipeline")]
pub mod layout;
mod limits;
#[cfg(feature = "pipeline")]
mod pass;
#[cfg(feature = "pipeline")]
mod resources;
#[cfg(feature = "pipeline")]
pub mod states;
mod storage;
mod texture;
mod unsupported;
#[cfg(feature = "pipeline")]
pub mod validate;
#[cfg(feature = "pipeline")]
mod view;

pub use depth_stencil::{
    CompareFunction, DepthStencilFormat, DepthStencilState, StencilFaceState, StencilOperation,
    StencilState,
};
pub use formats::{ColorFormat, ScalarKind};
pub use limits::Features;
pub use storage::{Aspect, Storage};
pub use texture::{
    HostTexture, ResourceError, TextureDescriptor, TextureFormat, TextureUsages,
    TextureViewDimension,
};
pub use unsupported::Unsupported;

#[cfg(feature = "pipeline")]
pub use {
    color_copy::{ColorCopy, TexelCopyTexture},
    descriptor::*,
    error::{BindGroupError, ColorCopyError, PassError, PipelineError},
    formats::VertexFormat,
    group::{BindGroup, BindGroupEntry, BindGroupLayout, BindingResource, UniqueId},
    layout::*,
    limits::Limits,
    pass::{
        ColorAttachment, DepthStencilAttachment, LoadOp, Operations, PassLayout, RenderPass,
        RenderPassDescriptor, StoreOp,
    },
    resources::{
        AddressMode, BufferRange, BufferUsages, FilterMode, HostBuffer, HostSampler,
        SamplerDescriptor,
    },
    states::*,
    validate::ValidationError,
    view::{TextureView, TextureViewDescriptor},
};

/// Returns `$error` unless `$rule` holds.
macro_rules! require {
    ($rule:expr, $error:expr) => {
        let holds: bool = $rule;
        if !holds {
            return Err($error);
        }
    };
}
pub(crate) use require;
