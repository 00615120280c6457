//! Creates pipelines from WebGPU's JSON spelling, draws with them and reads the pixels back.

pub mod canvas;
pub mod json;
mod rig;

pub use rig::*;
