//! The GL half: programs, fixed-function state, bindings, passes and draws.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `context`, `adapter` | What the context offers, and what a layer can therefore advertise |
//! | `lower` | Turns a pipeline into a program, GL state, attribute pointers and slots |
//! | `emulate` | What WebGPU has and GL lacks: bind groups, views, copies and the first vertex |
//! | `device`, `objects` | Owns the shared GL objects, and creates pipelines, textures and samplers |
//! | `encode` | Checks each command, and sends GL what has changed |

mod adapter;
mod context;
mod device;
mod emulate;
mod encode;
mod error;
mod lower;
mod objects;
mod support;

pub use adapter::Adapter;
pub use context::DeviceDescriptor;
pub use device::{Device, PendingPipeline};
pub use encode::{Encoder, RenderPassEncoder};
pub use error::DrawError;
pub use lower::pipeline::RenderPipeline;
pub use lower::translator::{TranslatedPipeline, Translator};

use crate::gl::Limit;
use crate::webgpu::Unsupported;

/// glow passes counts and offsets as `GLint`s.
fn gl_int(value: impl Into<u64>) -> Result<i32, Unsupported> {
    let value = value.into();
    Limit { name: "the largest GLint", value: i32::MAX.cast_unsigned() }.admit(value)?;
    Ok(value.try_into().unwrap_or(i32::MAX))
}
