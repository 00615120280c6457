//! The GL half: programs, fixed-function state, bindings and draws.
//!
//! | Step | Without GL | With GL |
//! |---|---|---|
//! | Creating a pipeline | `translator`, `pipeline` | `device`, `programs`, `program` |
//! | Recording commands | `encoder`, `groups` | |
//! | Checking a draw | `draws`, `sources` | |
//! | Sending what changed | | `state`, `vertices`, `binder`, `uniforms`, `scratch` |

mod binder;
mod capabilities;
mod device;
mod draws;
mod encoder;
mod error;
mod groups;
mod objects;
mod pipeline;
mod program;
mod programs;
mod scratch;
mod sources;
mod state;
mod texel;
mod translator;
mod uniforms;
mod vertices;

pub use device::{Device, DeviceDescriptor, PendingPipeline};
pub use encoder::Encoder;
pub use error::DrawError;
pub use pipeline::RenderPipeline;
pub use translator::{TranslatedPipeline, Translator};

use super::Unsupported;
use crate::gl::Limit;

/// glow passes counts and offsets as `GLint`s.
fn gl_int(value: impl Into<u64>) -> Result<i32, Unsupported> {
    let value = value.into();
    Limit { name: "the largest GLint", value: i32::MAX.cast_unsigned() }.admit(value)?;
    Ok(value.try_into().unwrap_or(i32::MAX))
}
