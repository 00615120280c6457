//! A host's WGSL: `wgsl` parses it within the stated limits, and `translate` makes GLSL of it by passes
//! over naga's IR. Nothing here calls GL.

#![forbid(unsafe_code)]

mod counting;
mod declare;
pub mod translate;
mod walk;
pub mod wgsl;

pub use wgsl::{ShaderModule, WgslError};
