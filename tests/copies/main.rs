//! Every copy on every route, format and target, against a CPU model.

#[cfg(target_family = "wasm")]
#[macro_use(test)]
extern crate harness;

mod aspects;
mod bad_input;
mod color;
mod culling;
mod figures;
mod multisample;
mod parts;
mod reported;
mod routes;
mod textures;
