//! Frames of many passes and draws, to time and to count calls in. A [`Scene`] is plain data, so that
//! wgpu can draw it too.

mod player;
mod scene;

pub use player::Player;
pub use scene::*;

/// The shaders of every scene.
pub const WGSL: &str = include_str!("quads.wgsl");
