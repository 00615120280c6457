//! Refuses what WebGPU allows and the context cannot do.

use super::extensions::*;
use super::{Driver, Limit, ProbeError};
use crate::webgpu::formats::{Encoding, Shape};
use crate::webgpu::{ColorFormat, Features, ScalarKind, Unsupported, require};

impl Driver {
    pub fn require(&self, what: &str, needs: &'static str) -> Result<(), Unsupported> {
        require!(self.has(needs), Unsupported::Missing { what: what.to_owned(), needs });
        Ok(())
    }

    pub fn require_es31(&self, what: &str) -> Result<(), Unsupported> {
        let needs = "OpenGL ES 3.1";
        require!(self.glsl >= 310, Unsupported::Missing { what: what.to_owned(), needs });
        Ok(())
    }

    /// For what desktop GLSL has had since `version`, earlier than the rest of ES 3.1.
    pub fn require_es31_or_desktop(&self, what: &str, version: u16) -> Result<(), Unsupported> {
        if self.desktop_glsl >= Some(version) { Ok(()) } else { self.require_es31(what) }
    }

    /// Whether storage textures have only the formats of core ES.
    pub fn lacks_image_formats(&self) -> bool {
        self.desktop_glsl.is_none() && !self.shader_extensions.contains(&"GL_NV_image_formats")
    }

    /// The format in which a translated shader reaches a storage texture of `format`.
    pub fn image_format(&self, format: ColorFormat) -> ColorFormat {
        let is_packed = matches!(format.shape(), Shape { components: 2, bits: 32, .. });
        if is_packed && self.lacks_image_formats() { ColorFormat::Rgba16Uint } else { format }
    }

    pub fn can_attach(&self, format: ColorFormat) -> bool {
        format.is_renderable(Features::all()) && self.check_attachment(format, 1).is_ok()
    }

    /// Whether a framebuffer can have this format.
    pub fn check_attachment(&self, format: ColorFormat, samples: u32) -> Result<(), Unsupported> {
        let (name, Shape { bits, encoding, .. }) = (format.name(), format.shape());
        match encoding {
            Encoding::Float if bits == 16 && self.has(COLOR_BUFFER_HALF_FLOAT) => {}
            Encoding::Float => self.require(name, COLOR_BUFFER_FLOAT)?,
            Encoding::Snorm => self.require(name, RENDER_SNORM)?,
            _ => {}
        }
        if format.is_norm16() {
            self.require(name, NORM16)?;
        }
        if samples > 1 && format.kind() != ScalarKind::Float {
            self.require_es31("a multisampled integer target")?;
            self.limits.integer_samples.admit(samples)?;
        }
        Ok(())
    }
}

impl Limit {
    pub fn admit(self, needed: impl TryInto<u64>) -> Result<(), Unsupported> {
        let (needed, available) = (needed.try_into().unwrap_or(u64::MAX), self.value.into());
        let excess = Unsupported::Limit { name: self.name, needed, available };
        if needed <= available { Ok(()) } else { Err(excess) }
    }
}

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
