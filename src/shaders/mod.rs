//! The WGSL, and the GLSL that the build script made of it.

// Only pipelines use some of the programs.
#![cfg_attr(not(feature = "pipeline"), allow(dead_code))]

#[macro_use]
pub mod wgsl;

#[cfg(any(test, feature = "pipeline"))]
mod level_check;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "pipeline"))]
#[allow(dead_code, reason = "most of it is for the build script")]
pub mod translate;

/// The GLSL of one program: a fragment entry point and its module's vertex one, a compute one, or a
/// vertex one that is captured.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub name: &'a str,
    /// Each with its GL shader type.
    pub stages: &'a [(u32, &'a str)],
    /// The GL names of the stages' uniforms, in order. Each is a `uvec4`, or an array of them.
    pub uniforms: &'a [&'a str],
    /// The varyings that go to transform feedback.
    pub captured: &'a [&'a str],
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
