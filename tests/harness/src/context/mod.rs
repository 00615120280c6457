//! A context of the driver or browser under test.

mod debug;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(not(target_family = "wasm"))]
mod turn;
#[cfg(target_family = "wasm")]
mod web;

pub use debug::errors_during;
#[cfg(not(target_family = "wasm"))]
pub use native::Context;
#[cfg(target_family = "wasm")]
pub use web::Context;
