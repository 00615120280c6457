//! A GL context: one probe, one table of driver faults, one list of state, and the recorder, which is
//! the only way to GL. Each fact has one owner here.

// Some extensions, limits and faults matter only to pipelines, and some only to native GL.
#![cfg_attr(any(web, not(feature = "pipeline")), allow(dead_code, unused_imports))]

pub mod constants;
pub mod extensions;
mod faults;
pub mod fetched_buffers;
mod fixed_function;
pub mod formats;
mod limits;
mod link;
mod platform;
mod probe;
pub mod record;
mod require;
mod saved_state;
mod state_item;
mod state_list;

pub use faults::{Compilers, Family, Faults};
pub use fixed_function::{apply_stencil, set_enabled};
pub use limits::{Limit, Limits, StageLimits};
pub use link::{Link, ShaderError};
pub use platform::{BindPoint, Object, Platform, Texture};
pub use probe::{Driver, Features, ProbeError};
pub use state_list::State;

/// Whether the context is WebGL2, reached directly or through Emscripten.
pub const IS_WEBGL: bool = cfg!(target_family = "wasm");

/// A size or offset as GL wants it. Validation keeps each far below the limit; one that slipped
/// through would become -1, which GL refuses.
pub fn int(value: impl TryInto<i32>) -> i32 {
    value.try_into().unwrap_or(-1)
}
