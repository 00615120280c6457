//! What WebGPU has and GL lacks, or a driver gets wrong.

pub mod binder;
pub mod helper;
pub mod measure;
pub mod rotation;
pub mod scratch;
pub mod stand_ins;
pub mod texel_copy;
