//! The WGSL, and the GLSL that the build script made of it.

#[macro_use]
pub mod wgsl;

#[cfg(test)]
mod level_check;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translate;

/// One translated fragment entry point.
pub struct Shader {
    pub name: &'static str,
    pub glsl: &'static str,
    /// The GLSL of its module's vertex entry point.
    pub vertex: &'static str,
    /// The GL name of its `uvec4` of arguments, which one of the two stages may have.
    pub args: Option<&'static str>,
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
