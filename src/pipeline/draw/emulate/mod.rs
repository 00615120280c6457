//! What WebGPU has and GL lacks.

pub mod binder;
pub mod helper;
pub mod rotation;
pub mod scratch;
pub mod stand_ins;
pub mod texel_copy;
