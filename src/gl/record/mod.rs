//! Issues the GL commands that copies and passes are made of. The remedy for a driver's fault in
//! attaching, clearing, blitting, invalidating or transferring lives here.
//!
//! Every function takes the [`Recorder`], and claims from it each group of state that it changes. In
//! order, each module using only those before it: `slot` and `budget` size scratch; `scratch`,
//! `programs` and `fixtures` are what the `context` keeps between calls; `attach`, `allocate` and
//! `reuse` provide images; `buffers`, `transfer`, `draw` and `capture` move texels.

pub mod allocate;
pub mod attach;
mod budget;
pub mod buffers;
pub mod capture;
pub mod clear;
mod context;
pub mod draw;
mod failure;
mod fixtures;
mod linear;
pub mod mutable;
mod programs;
mod recorder;
pub mod reuse;
mod scratch;
mod slot;
pub mod transfer;
pub mod window;
#[cfg(feature = "pipeline")]
pub mod workgroup_counts;

pub use budget::{Budget, LEAST_BYTES, Slots};
pub use context::Context;
pub use failure::{Failure, Result};
pub use linear::{Sink, Source};
pub use programs::Program;
pub use recorder::Recorder;
pub use scratch::Image;
pub use slot::{STRIP, Slot};
