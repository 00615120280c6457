//! A hand-written WebGPU-on-GLES layer, and a scene that it draws through an uploaded stencil mask.

pub mod scene;
pub mod webgpu;
