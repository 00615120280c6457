//! Render pipelines through the public API, on a real driver.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod adapter;
mod async_creation;
#[cfg(not(target_family = "wasm"))]
mod barriers;
mod bound_buffers;
mod bound_textures;
mod boundaries;
mod color_copies;
mod compute;
#[cfg(not(target_family = "wasm"))]
mod core_only;
#[cfg(not(target_family = "wasm"))]
mod costs;
mod device;
mod draws;
mod dropped_encoders;
mod first_vertex;
mod fixed_function;
mod group_rules;
mod host;
mod indirect;
mod interface;
mod layers;
mod leftovers;
mod mutable_textures;
mod operations;
mod pass_rules;
mod passes;
mod portable_method;
mod resources;
mod samples;
mod shaders;
#[cfg(not(target_family = "wasm"))]
mod spied;
mod storage;
mod validation;
mod views;
mod wgsl_limits;
