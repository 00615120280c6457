//! A hand-written WebGPU-on-GLES layer, and some ordinary programs that run on it.

pub mod scenes;
pub mod webgpu;
