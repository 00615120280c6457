//! What the tests, the demo and the benchmarks share: a context, the rigs that run copies and
//! pipelines on it, the CTS's sizes, and real Dawn. Results are read back by code that has nothing
//! in common with the crate.
//!
//! Every function here expects its context to be current and to have default GL state, and leaves
//! it so. That is the safety condition of each `unsafe` block.

#[cfg(target_family = "wasm")]
pub mod calls;
pub mod cases;
pub mod color;
mod context;
mod copies;
pub mod cts;
#[cfg(not(target_family = "wasm"))]
pub mod dawn;
pub mod frames;
mod gl_objects;
pub mod host_times;
pub mod pipeline;
#[cfg(not(target_family = "wasm"))]
pub mod spy;

pub use context::{Context, errors_during};
pub use copies::*;
pub use gl_objects::{attach, buffer, delete, int, link, program, read_buffer, storage_buffer};
/// With `#[macro_use(test)] extern crate harness`, every `#[test]` of a suite runs in the browser.
#[cfg(target_family = "wasm")]
pub use wasm_bindgen_test::wasm_bindgen_test as test;

/// The format that WebGPU spells `name`.
pub fn format(name: &str) -> stencilblit::DepthStencilFormat {
    let mut formats = stencilblit::DepthStencilFormat::ALL.into_iter();
    formats.find(|format| format.name() == name).unwrap_or_else(|| panic!("no format {name}"))
}

/// `length` seeded random bytes.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// A texel of a mask: a disc of 255 on 0, in the middle of an image.
pub fn disc([x, y]: [u32; 2], [width, height]: [u32; 2]) -> u8 {
    let squared = x.abs_diff(width / 2).pow(2) + y.abs_diff(height / 2).pow(2);
    if squared < height * height / 5 { 255 } else { 0 }
}

/// The middle sample.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
