//! The WGSL, and the GLSL that the build script made of it.

#[macro_use]
pub mod wgsl;

#[cfg(test)]
mod level_check;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod translate;

/// The GLSL of one program: a fragment entry point and its module's vertex one, or a compute one.
pub struct Shader {
    pub name: &'static str,
    /// Each with its GL shader type.
    pub stages: &'static [(u32, &'static str)],
    /// The GL names of the stages' uniforms, in order. Each is a `uvec4`, or an array of them.
    pub uniforms: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
