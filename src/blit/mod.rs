//! The portable method: write a stencil aspect with nothing but render pipelines.
//!
//! This module is for a layer that prefers to draw through its own pipelines. It makes no GL call.
//!
//! 1. Copy the stencil bytes into an `r8uint` texture of the copy's size, and view it with the
//!    dimension from [`ViewDimension::for_layers`].
//! 2. Get the nine [`Pipelines`] for the [`Key`] from a [`Cache`], building them from
//!    [`shader_source`], [`VERTEX_ENTRY_POINT`] and each [`Stage`].
//! 3. For each layer, open a render pass that loads and stores both aspects, bind the source at
//!    [`SOURCE_BINDING`] and the layer's [`Params`] at [`PARAMS_BINDING`], and call
//!    [`record_layer`].
//!
//! The first draw zeroes the stencil. Each of the next eight may write one bit, and discards the
//! fragments whose source byte lacks it. Depth is neither tested nor written.

#![forbid(unsafe_code)]

mod cache;

mod pipelines;
mod plan;
mod record;

pub use cache::{Cache, CacheError, Key};
pub use pipelines::*;
pub(crate) use plan::Variation;
pub use plan::{Plan, Plane};
pub use record::{Pass, record_layer};
