//! What the probed context offers to pipelines.

use crate::gl::Driver;
use crate::webgpu::{Features, Limits};

/// The WebGPU device that the host presents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceDescriptor {
    /// The features that were requested.
    pub features: Features,
    /// The limits that were requested.
    pub limits: Limits,
    /// Uses only the calls and the GLSL of core ES 3.0. The driver's limits stay as they are.
    pub portable: bool,
}

/// What the WebGPU device offers, and what the context can do. Any thread can hold it.
#[derive(Debug)]
pub struct Abilities {
    pub descriptor: DeviceDescriptor,
    pub capabilities: Driver,
}

/// A context, with what is known of it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub gl: &'a glow::Context,
    pub driver: &'a crate::gl::Probed,
    pub capabilities: &'a Driver,
}

impl<'a> Context<'a> {
    pub fn new(
        gl: &'a glow::Context,
        driver: &'a crate::gl::Probed,
        abilities: &'a Abilities,
    ) -> Self {
        Self { gl, driver, capabilities: &abilities.capabilities }
    }
}

pub fn capabilities(_: &glow::Context, driver: &Driver, portable: bool) -> Driver {
    if portable { driver.clone().portable() } else { driver.clone() }
}
