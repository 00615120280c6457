//! What the probed context offers to pipelines.

use crate::gl::{Driver, ProbeError};
use crate::pipeline::support::{
    BLEND_FUNC_EXTENDED, CLIP_CONTROL, Capabilities, SHADER_EXTENSIONS, TEXTURE_VIEW, Unsupported,
};

impl From<ProbeError> for Unsupported {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::ContextLost => Self::ContextLost,
            ProbeError::TooOld(_) => Self::Missing {
                what: "a render pipeline".into(),
                needs: "OpenGL ES 3.0 or OpenGL 3.3",
            },
        }
    }
}

/// Desktop GL gets its own GLSL, in which it has without extensions much that ES has with them.
pub fn of(
    gl: &glow::Context,
    driver: &Driver,
    portable: bool,
) -> Result<Capabilities, Unsupported> {
    let Driver {
        platform, mut glsl, mut faults, limits, mut extensions, version, is_desktop, ..
    } = if portable { driver.portable() } else { driver.clone() };
    faults.coarse_derivatives |= portable;
    extensions.retain(|name| *name != CLIP_CONTROL || !faults.bad_clip_control);
    // Which textures are views is the host's choice, in portable mode too.
    extensions.extend(driver.has(TEXTURE_VIEW).then_some(TEXTURE_VIEW));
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
    Ok(Capabilities { glsl, desktop_glsl, faults, extensions, limits })
}
