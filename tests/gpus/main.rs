//! What Mesa's drivers for real GPUs make of our commands. `ci/gpus` runs this over a kernel that
//! does nothing, so there are counts, errors and crashes to see, but no pixels and no times.

mod accepted;
#[path = "../layer/archive.rs"]
mod archive;
mod color;
mod compute;
mod copies;
mod events;
mod passes;
mod storage;
mod uniforms;
