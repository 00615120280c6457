//! What the probed context offers to pipelines.

use crate::gl::{Driver, ProbeError};
use crate::pipeline::support::{Capabilities, SHADER_EXTENSIONS, Unsupported};

impl From<ProbeError> for Unsupported {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::ContextLost => Self::ContextLost,
            ProbeError::TooOld(_) => Self::Missing {
                what: "a render pipeline".into(),
                needs: "OpenGL ES 3.0 or OpenGL 4.3",
            },
        }
    }
}

/// Desktop GL runs the same GLSL ES, and has much in its core that ES has as extensions.
pub fn of(
    gl: &glow::Context,
    driver: &Driver,
    portable: bool,
) -> Result<Capabilities, Unsupported> {
    if driver.is_desktop && driver.version < (4, 3) {
        return Err(ProbeError::TooOld(driver.version).into());
    }
    let Driver { platform, glsl, faults, limits, mut extensions, .. } =
        if portable { driver.portable() } else { driver.clone() };
    // A shader can ask only for an extension that the context has under that very name.
    extensions.retain(|name| {
        *name == crate::gl::extensions::BLEND_FUNC_EXTENDED || !SHADER_EXTENSIONS.contains(name)
    });
    extensions.retain(|name| *name != crate::gl::extensions::CLIP_CONTROL);
    extensions.extend(
        SHADER_EXTENSIONS
            .into_iter()
            .filter(|name| !portable && platform.has_shader_extension(gl, name)),
    );
    Ok(Capabilities { glsl, faults, extensions, limits })
}
