//! The GL half: programs, fixed-function state and draws.

mod capabilities;
mod device;
mod encoder;
mod program;
mod state;
mod uniforms;
mod vertices;

pub use device::{Device, DeviceDescriptor, RenderPipeline};
pub use encoder::{BufferRange, DrawError, Encoder};

use super::Unsupported;
use crate::gl::Limit;

/// glow passes counts and offsets as `GLint`s.
fn gl_int(value: impl Into<u64>) -> Result<i32, Unsupported> {
    let value = value.into();
    Limit { name: "the largest GLint", value: i32::MAX.cast_unsigned() }.admit(value)?;
    Ok(value.try_into().unwrap_or(i32::MAX))
}
