//! The WGSL, and the GLSL ES 3.00 that the build script made of it.

#[macro_use]
pub mod wgsl;

#[cfg(test)]
mod level_check;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translate;

/// One translated entry point.
pub struct Shader {
    pub name: &'static str,
    pub glsl: &'static str,
    /// The GL name of its `uvec4` of arguments.
    pub args: Option<&'static str>,
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
