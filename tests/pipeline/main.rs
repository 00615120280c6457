//! Render pipelines through the public API, on a real driver.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod async_creation;
mod bound_buffers;
mod bound_textures;
mod boundaries;
mod device;
mod draws;
mod fixed_function;
mod group_rules;
mod host;
mod indirect;
mod interface;
mod operations;
mod portable_method;
mod resources;
mod shaders;
mod validation;
mod wgsl_limits;
