//! Issues the GL commands that routes are made of.
//!
//! Every function here takes the [`Recorder`], and claims from it each group of state that it
//! changes. In order, each module using only those before it: `slot` and `budget` size scratch;
//! `scratch` and `programs` hold what lasts between copies; `attach`, `allocate` and `reuse` provide
//! images; `buffers`, `transfer`, `direct` and `draw` move texels; `inspect` checks the host's
//! objects; `run` wraps a whole copy.

pub mod allocate;
pub mod attach;
mod budget;
pub mod buffers;
pub mod direct;
pub mod draw;
mod inspect;
mod programs;
mod recorder;
pub mod reuse;
pub mod run;
mod scratch;
mod slot;
pub mod transfer;

pub use budget::{Budget, Slots};
pub use programs::Program;
pub use recorder::{Device, Recorder};
pub use scratch::Image;
pub use slot::Slot;
