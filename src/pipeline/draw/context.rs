//! What the probed context offers to pipelines.

use crate::gl::Driver;
use crate::pipeline::support::{
    BLEND_FUNC_EXTENDED, CLIP_CONTROL, Capabilities, RENDER_SNORM, SHADER_EXTENSIONS, TEXTURE_VIEW,
};
use crate::pipeline::{Features, Limits};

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
    pub capabilities: Capabilities,
}

/// A context, with what is known of it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub gl: &'a glow::Context,
    pub driver: &'a Driver,
    pub capabilities: &'a Capabilities,
}

impl<'a> Context<'a> {
    pub fn new(gl: &'a glow::Context, driver: &'a Driver, abilities: &'a Abilities) -> Self {
        Self { gl, driver, capabilities: &abilities.capabilities }
    }
}

/// Desktop GL gets its own GLSL, in which it has without extensions much that ES has with them.
pub fn capabilities(gl: &glow::Context, driver: &Driver, portable: bool) -> Capabilities {
    let Driver { platform, mut glsl, faults, limits, mut extensions, version, is_desktop, .. } =
        if portable { driver.portable() } else { driver.clone() };
    let broken = [
        (CLIP_CONTROL, faults.bad_clip_control),
        (RENDER_SNORM, faults.bad_snorm_targets),
        (TEXTURE_VIEW, faults.bad_texture_views),
    ];
    extensions.retain(|name| !broken.contains(&(name, true)));
    let desktop_glsl = (is_desktop && !portable).then(|| match version {
        (..4, _) => 330,
        (4, minor @ ..5) => 400 + 10 * u16::try_from(minor).unwrap_or(0),
        _ => 450,
    });
    // A shader can ask only for an extension that the context has under that very name.
    let names = SHADER_EXTENSIONS.map(|(name, ..)| name);
    extensions.retain(|name| *name == BLEND_FUNC_EXTENDED || !names.contains(name));
    extensions
        .extend(names.iter().filter(|name| !portable && platform.has_shader_extension(gl, name)));
    if let Some(version) = desktop_glsl {
        glsl = if version >= 430 { 320 } else { 300 };
        extensions.push(BLEND_FUNC_EXTENDED);
    }
    Capabilities { glsl, desktop_glsl, faults, extensions, limits }
}
