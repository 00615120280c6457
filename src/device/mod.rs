//! Programs, bindings, stand-ins and passes, on a blitter and its recorder.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `adapter`, `support` | What a layer can advertise on a context, and whether a pipeline fits it |
//! | `lower` | Turns a pipeline into a program, GL state, attribute pointers and slots |
//! | `emulate` | What WebGPU has and GL lacks: bind groups, views, viewports and the first vertex |
//! | `object`, `pipelines`, `textures` | The device, which creates pipelines, textures and samplers |
//! | `encode` | Checks each command, and sends GL what has changed |

mod adapter;
mod emulate;
mod encode;
mod error;
mod lower;
mod object;
mod pipelines;
mod support;
mod textures;

pub use adapter::Adapter;
pub use encode::{ComputePassEncoder, Encoder, RenderPassEncoder};
pub use error::DrawError;
pub use lower::pipeline::{ComputePipeline, RenderPipeline};
pub use lower::translator::{
    DeviceDescriptor, TranslatedComputePipeline, TranslatedPipeline, Translator,
};
pub use object::Device;
pub use pipelines::{PendingComputePipeline, PendingPipeline};

use crate::gl::Limit;
use crate::webgpu::Unsupported;

/// glow passes counts and offsets as `GLint`s.
fn gl_int(value: impl Into<u64>) -> Result<i32, Unsupported> {
    let value = value.into();
    Limit { name: "the largest GLint", value: i32::MAX.cast_unsigned() }.admit(value)?;
    Ok(value.try_into().unwrap_or(i32::MAX))
}
