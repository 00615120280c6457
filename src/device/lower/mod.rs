//! What a pipeline becomes: a `translator` makes a `pipeline` out of a shared `program` and the
//! parts that a draw needs.

pub mod groups;
pub mod pipeline;
pub mod program;
pub mod programs;
pub mod sources;
pub mod spans;
pub mod state;

pub mod translator;
pub mod uniforms;
pub mod vertices;
